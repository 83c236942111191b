// How much of the log the page holds, and what its signatures leave open. All of it is from the signed bytes.

import { counted, el, figure } from "./dom.js";

// Anyone can take events out of a page and put their subtrees' hashes in, and every signature will still hold.
function entriesLeftOut({ checkpoint, events }) {
  return checkpoint.size - events.length;
}

function mayBeCut(record, run) {
  return entriesLeftOut(record) > 0 && run.manifest === null;
}

function cutCount(record) {
  return record.runs.filter((run) => mayBeCut(record, run)).length;
}

// For the line under the title.
export function extentLine(record) {
  if (record.part) return " They are only part of a run, and were not replayed.";
  const [leftOut, cut] = [entriesLeftOut(record), cutCount(record)];
  return [
    leftOut > 0 && ` The page leaves out ${counted(leftOut, "event")} of the log`,
    leftOut > 0 && (cut ? `, and cannot confirm the end of ${counted(cut, "run")}.` : "."),
    !record.hasBodies && " It has none of the events' content.",
  ];
}

// For "What was not established".
export function openPoints(record) {
  const [leftOut, cut] = [entriesLeftOut(record), cutCount(record)];
  const imported = record.runs.filter((run) => run.summary.marks.has("imported")).length;
  const ofRuns = (count) => `${figure(count)} of ${counted(record.runs.length, "run")}`;
  return [
    imported > 0 &&
      `That imported material (in ${ofRuns(imported)}) was unaltered until its import, when it was signed.`,
    leftOut > 0 &&
      `What is in the ${counted(leftOut, "event")} that this page leaves out, such as other runs or a hold.`,
    cut > 0 && !record.part && `That each run is shown to its end. For ${ofRuns(cut)}, no signature here says so.`,
  ]
    .filter(Boolean)
    .map((point) => el("li", point));
}

// For the foot of a run, once the browser's checks have passed.
export function ending(record, run) {
  if (record.part) return el("p.ending.fine", "The rest of the run, before and after, was left out.");
  if (mayBeCut(record, run)) {
    const why = " Nothing signed in this page says that the run ends here. A report of all runs would show it.";
    return el("p.ending", el("span.badge.warn", "End not confirmed"), why);
  }
  return el(
    "p.ending.fine",
    entriesLeftOut(record) > 0
      ? "The operator has signed that the run had no later event at the checkpoint. That is their word."
      : "The run had no later event at the checkpoint: this page holds the whole log.",
  );
}
