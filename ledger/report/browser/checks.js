// What the browser checks, with WebCrypto: the steps of "What a verifier checks" in docs/reference/proof-files.md.

import { fromBase64, sha256, toBase64, utf8 } from "./bytes.js";
import { citationHolds } from "./citation.js";
import { parseKey, signedBy, textOf } from "./notes.js";
import { buildTree } from "./tree.js";

const NO_HASH = toBase64(new Uint8Array(32));
const LOG_RUN = "0".repeat(32);
const BATCH = 128;
// The first key of RFC 8032, section 7.1.
const ANY_KEY = "11qYAYKxCrfVS/7TyWQHOg7hcvPapiMlrwIaaPcHURo=";

export async function canCheck() {
  try {
    return Boolean(await crypto.subtle.importKey("raw", fromBase64(ANY_KEY), "Ed25519", false, ["verify"]));
  } catch {
    return false;
  }
}

// Gives the chain of keys, the tree, and the problems: each a `message`, with the `event` to blame if any.
export async function checkRecord(record) {
  const found = { keys: [], tree: null, problems: [] };
  const blame = (event, message) => found.problems.push({ event, message });
  try {
    found.keys = await readKeys(record);
    const inForce = (index) => found.keys.findLast((key) => key.index < index) ?? found.keys[0];
    await inBatches(record.events, (event) => checkEvent(record, event, inForce(event.index), blame));
    const { note, size, root } = record.checkpoint;
    for (const key of new Set([inForce(size), inForce(size - 1)])) {
      if (!(await signedBy(note, key))) blame(null, "The checkpoint is not signed by the log's key.");
    }
    await inBatches(record.runs, (run) => checkRun(record, run, inForce(size), blame));
    checkOrders(record, blame);
    checkSequence(record, blame);
    found.tree = await buildTree(size, record.events, record.gaps);
    if (toBase64(found.tree.hash) !== root) {
      blame(null, "The events here are not those that the checkpoint covers.");
    }
  } catch (error) {
    blame(null, `The signed record is damaged: ${error.message}.`);
  }
  // An event comes first, since it can explain why the whole does not add up.
  found.problems.sort((a, b) => (a.event?.index ?? Number.MAX_VALUE) - (b.event?.index ?? Number.MAX_VALUE));
  return found;
}

// WebCrypto may answer without ever yielding, so the browser is given a turn between batches.
async function inBatches(items, check) {
  for (let at = 0; at < items.length; at += BATCH) {
    await nextTask();
    await Promise.all(items.slice(at, at + BATCH).map(check));
  }
}

// A timer would be slowed to one a second in a tab that is out of sight.
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

// Each key event is signed by the key before it, and entry 0 by its own. `checkEvent` sees to that.
async function readKeys({ keys, checkpoint }) {
  const chain = [];
  for (const event of keys) {
    const expected = chain.length
      ? event.type === "key.rotated" && event.index > chain.at(-1).index
      : event.type === "log.opened" && event.index === 0;
    if (!expected || event.run !== LOG_RUN) throw new Error("the key events are out of order");
    const key = await parseKey(event.key);
    if (key.name !== checkpoint.origin) throw new Error("a key is of another log");
    chain.push({ ...key, index: event.index });
  }
  if (!chain.length) throw new Error("it names no key");
  return chain;
}

async function checkEvent(record, event, key, blame) {
  const [leaf, signed, bodyHash] = await Promise.all([
    sha256([0], utf8(event.entry)),
    signedBy(event.entry, key).catch(() => false),
    event.stored === null ? null : sha256(utf8(event.stored)),
  ]);
  event.leaf = leaf;
  if (!signed || event.origin !== record.checkpoint.origin) blame(event, "Its signature is not a good one.");
  // Half a surrogate pair would be hashed as U+FFFD, and shown as something else.
  if (bodyHash && (toBase64(bodyHash) !== event.bodyHash || !event.stored.isWellFormed())) {
    blame(event, "Its content is not what was signed.");
  }
}

async function checkRun(record, run, key, blame) {
  let last = NO_HASH;
  for (const event of run.events) {
    if (event.run !== run.id || event.run === LOG_RUN || (event.runPrev !== last && !run.part)) {
      blame(event, "The event before it in its run is missing or out of order.");
    }
    if (event.stored === null && record.hasBodies && !(run.erasure?.index > event.index)) {
      blame(event, "Its content is missing, and no erasure covers it.");
    }
    if (event.index > run.erasure?.index) blame(event, "It comes after the erasure of its run.");
    last = toBase64(event.leaf);
  }
  if (run.orders[run.orders.indexOf(run.erasure) - 1]?.type === "hold.placed") {
    blame(run.erasure, "It erases a run that was on hold.");
  }
  if (run.part?.citation && !(await citationHolds(run))) {
    blame(run.byIndex.get(run.part.event), "The cited passage is not in the source that was signed.");
  }
  if (run.manifest === null) return;
  const { origin, size, root } = record.checkpoint;
  const expected =
    `claimledger/manifest/v1\norigin ${origin}\nsize ${size}\nroot ${root}\n` +
    `run ${run.id}\ncount ${run.events.length}\nlast ${last}\n`;
  if (textOf(run.manifest) !== expected || !(await signedBy(run.manifest, key))) {
    blame(run.events.at(-1), "The operator's signed word on where its run ends does not match.");
  }
}

// What must hold between events of different runs, as far as the page has them.
function checkSequence({ events }, blame) {
  const opened = new Set();
  events.forEach((event, at) => {
    const before = events[at - 1];
    const prev = before ? before.index === event.index - 1 && toBase64(before.leaf) : NO_HASH;
    if (prev && event.prev !== prev) blame(event, "It does not follow the event before it in the log.");
    if (event.time < before?.time) blame(event, "It is dated before an earlier event.");
    // The views find a run by its id, so a second beginning would hide the first.
    if (event.runPrev === NO_HASH && opened.has(event.run)) blame(event, "Its run had already begun.");
    opened.add(event.run);
  });
}

function checkOrders({ orders, hasBodies, events }, blame) {
  for (const order of orders) {
    if (order.run !== LOG_RUN || !order.target)
      blame(order, "It is listed as a hold or an erasure, and is not one.");
    if (hasBodies && order.stored === null) blame(order, "Its content is missing.");
  }
  if (!hasBodies && events.some((event) => event.stored !== null)) {
    blame(null, "The page says that it has no content, and it has some.");
  }
}
