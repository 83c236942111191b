// The rate of flagged answers by month and by model, and what reviewers made of the verdicts.

import { byId, counted, el, figure, fill, recorded, table } from "./dom.js";
import { reviewsIn } from "./reviews.js";
import { readVerdict } from "./summary.js";
import { WORDS, badge } from "./words.js";

const Z = 1.959964;

// With Wilson's 95% interval.
function rate(count, of) {
  const [centre, reach] = [count + Z ** 2 / 2, Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)];
  const percent = (share) => `${(100 * Math.max(0, share)).toFixed(1)}%`;
  const [low, high] = [centre - reach, centre + reach].map((end) => percent(end / (of + Z ** 2)));
  return [percent(count / of), el("span.fine", ` (${low} to ${high})`)];
}

function ratesBy(heading, runs, groupOf) {
  const groups = Map.groupBy(runs.filter((run) => run.summary.answers.length), groupOf);
  const rows = [...groups].sort(([a], [b]) => (a > b) - (a < b)).map(([name, members]) => {
    const answers = members.flatMap((run) => run.summary.answers);
    const flagged = answers.filter((answer) => answer.flagged).length;
    return [recorded(name, 60), figure(answers.length), figure(flagged), rate(flagged, answers.length)];
  });
  if (!rows.length) return el("p.fine", "There are no answers.");
  return table([heading, "Answers", "Flagged", "Rate, with its 95% interval"], rows);
}

function reviewTotals(runs) {
  const latest = runs.flatMap((run) => [...reviewsIn(run).values()].map((each) => each.at(-1).body));
  const waiting = runs.flatMap((run) =>
    run.events.filter(
      ({ type, body, index }) =>
        type === "verdict.issued" && body && readVerdict(body).flagged && !reviewsIn(run).has(index),
    ),
  );
  const count = (outcome, ...tests) =>
    figure(latest.filter((body) => body.outcome === outcome && tests.every((test) => test(body))).length);
  const signed = (body) => body.signed;
  const unsigned = (token) => (body) => !body.signed && Boolean(body.token) === token;
  const rows = Object.keys(WORDS.review).map((outcome) => [
    badge("review", outcome),
    count(outcome),
    count(outcome, signed),
    count(outcome, unsigned(true)),
    count(outcome, unsigned(false)),
  ]);
  return [
    latest.length
      ? table(["Latest review", "Verdicts", "Signed", "By token", "Named only"], rows)
      : el("p", "No verdict here has been reviewed."),
    el("p.fine", `${counted(waiting.length, "flagged verdict")} had no review.`),
  ];
}

export function drawRates(runs) {
  const model = ({ summary }) => summary.labels.get("model")?.toSorted().join(" + ") ?? "Not labelled";
  fill(byId("by-month"), ratesBy("Month", runs, ({ summary }) => summary.began.slice(0, 7)));
  fill(byId("by-model"), ratesBy("Model", runs, model));
  fill(byId("reviews"), reviewTotals(runs));
}
