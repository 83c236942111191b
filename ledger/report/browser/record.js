// Reads the page's signed bytes into events. The views and the checks are given these same objects.

import { fromBase64, losslessText } from "./bytes.js";
import { parseCheckpoint, parseEntry } from "./notes.js";

export function readRecord(text) {
  const given = JSON.parse(text);
  const orders = given.orders.map(readEvent).sort(inLogOrder);
  const ordersOn = Map.groupBy(orders, (order) => order.target);
  const runs = given.runs.map(({ events, manifest, witnessed }) => ({
    ...readRun(events, ordersOn),
    manifest,
    part: given.part ?? null,
    witnessed: witnessed.map((place) => given.witnessed[place]),
  }));
  const keys = given.keys.map((entry) => readEvent([entry, null]));
  return {
    checkpoint: parseCheckpoint(given.checkpoint),
    hasBodies: given.has_bodies,
    // Set if the one run is not whole. A citation's has the block.
    part: given.part ?? null,
    gaps: given.hashes,
    keys,
    orders,
    runs,
    events: [keys, orders, ...runs.map((run) => run.events)].flat().sort(inLogOrder),
  };
}

export function readRun(pairs, ordersOn = new Map()) {
  const events = pairs.map(readEvent);
  const orders = ordersOn.get(events[0].run) ?? [];
  return {
    id: events[0].run,
    events,
    byIndex: new Map(events.map((event) => [event.index, event])),
    orders,
    erasure: orders.find((order) => order.type === "run.erased"),
  };
}

function inLogOrder(a, b) {
  return a.index - b.index;
}

function readEvent([entry, stored]) {
  const event = parseEntry(entry);
  event.stored = stored;
  event.body = stored === null ? null : readBody(stored);
  return event;
}

// Null if it is not a JSON object. The event is then shown as its bytes.
function readBody(stored) {
  const unwrapped = (_, value) =>
    typeof value?.base64 === "string" ? losslessText(fromBase64(value.base64)) : value;
  try {
    const body = JSON.parse(stored, stored.includes('{"base64":') ? unwrapped : undefined);
    return typeof body === "object" ? body : null;
  } catch {
    return null;
  }
}
