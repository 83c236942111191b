// A run's bundle, as docs/reference/proof-files.md lays it out, made from the bytes that the page shows.

import { pathOf } from "./tree.js";

export function bundleName(run) {
  return `run-${run.id.slice(0, 8)}.json`;
}

export function downloadBundle(record, run, tree) {
  const checkpoint = record.checkpoint.note;
  const proof = ({ index }) =>
    ["c2sp.org/tlog-proof@v1", `index ${index}`, ...pathOf(tree, index), "", checkpoint].join("\n");
  const bundle = {
    format: "claimledger/bundle/v1",
    checkpoint,
    keys: record.keys.map((event) => ({ entry: event.entry, proof: proof(event) })),
    witnessed: run.witnessed,
    events: run.events.map((event) => ({ entry: event.entry, body: event.stored, proof: proof(event) })),
    manifest: run.manifest ?? undefined,
  };
  // ASCII, so that it survives any editor or mail program.
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = JSON.stringify(bundle, null, 1).replace(/[\x7f-\uffff]/g, escaped);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
  link.download = bundleName(run);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
