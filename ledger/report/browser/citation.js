// A citation's block: its proof, as docs/reference/sources.md gives it, and how it is shown.

import { fromBase64, sha256, toHex, utf8 } from "./bytes.js";
import { el, recorded } from "./dom.js";
import { textBlock } from "./values.js";

export async function citationHolds({ part: { event, citation }, byIndex }) {
  const { type, body } = byIndex.get(event);
  const holds = async (block) => !block.place.includes("\n") && (await rootOf(block, body.count)) === body.root;
  const blocks = [citation, citation.headings].filter(Boolean);
  return type === "source.captured" && (await Promise.all(blocks.map(holds))).every(Boolean);
}

// RFC 9162, section 2.1.3.2.
async function rootOf({ block, kind, place, text, salt, path }, count) {
  if (fromBase64(salt).length !== 32 || !text.isWellFormed() || !(block >= 0 && block < count)) return null;
  let node = await sha256([0], fromBase64(salt), utf8(`${kind}\n${place}\n${text}`));
  let [at, last] = [block, count - 1];
  for (const sibling of path.map(fromBase64)) {
    if (last === 0) return null;
    const isRight = at % 2 === 1 || at === last;
    node = await (isRight ? sha256([1], sibling, node) : sha256([1], node, sibling));
    while (isRight && at % 2 === 0 && at > 0) [at, last] = [at >> 1, last >> 1];
    [at, last] = [at >> 1, last >> 1];
  }
  return last === 0 ? toHex(node) : null;
}

export function citedPassage({ text, place, headings }) {
  const cells = (row) => row.replace(/^\|\s*|\s*\|$/g, "").split(" | ");
  const row = (tag, line) => el("tr", cells(line).map((cell) => el(tag, el("bdi", cell))));
  const fits = headings && cells(headings.text).length === cells(text).length;
  return [
    fits
      ? el("div.scroller", el("table.cited", el("thead", row("th", headings.text)), el("tbody", row("td", text))))
      : [headings, { text }].map((block) => block && textBlock(block.text, "blockquote", 5000)),
    el(
      "p.fine",
      ["The cited passage, at ", recorded(place), "."],
      headings && [" The headings are at ", recorded(headings.place), ", and were chosen by whoever cited it."],
    ),
  ];
}
