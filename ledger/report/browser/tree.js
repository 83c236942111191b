// The log's Merkle tree (RFC 6962), from the leaves that the page holds and a hash for each gap between them.

import { fromBase64, sha256, toBase64 } from "./bytes.js";

function middleOf(low, high) {
  let half = 1;
  while (2 * half < high - low) half *= 2;
  return low + half;
}

// `leaves` have an `index` and a `leaf` hash, and rise. Throws unless each leaf and each gap is used once.
export async function buildTree(size, leaves, gaps) {
  let leaf = 0;
  let gap = 0;
  const shape = (low, high) => {
    if (!(leaves[leaf]?.index < high)) return { hash: fromBase64(gaps[gap++] ?? "") };
    if (high - low === 1) return { hash: leaves[leaf].index === low ? leaves[leaf++].leaf : [] };
    const middle = middleOf(low, high);
    return { middle, left: shape(low, middle), right: shape(middle, high) };
  };
  const hashed = async (node) => {
    if (node.left) {
      const [left, right] = await Promise.all([hashed(node.left), hashed(node.right)]);
      node.hash = await sha256([1], left, right);
    }
    if (node.hash.length !== 32) throw new Error("the proof does not fit the events");
    return node.hash;
  };
  const root = shape(0, size);
  if (leaf !== leaves.length || gap !== gaps.length) throw new Error("the proof does not fit the events");
  await hashed(root);
  return root;
}

// The inclusion path of a leaf that the tree was built with, from the leaf up.
export function pathOf(root, index) {
  const path = [];
  for (let node = root; node.left; node = index < node.middle ? node.left : node.right) {
    path.unshift(toBase64((index < node.middle ? node.right : node.left).hash));
  }
  return path;
}
