// What each run comes to, worked out from its events. `flagged` agrees with the ADVERSE of `claimledger runs`.

import { KINDS, wordFor } from "./words.js";

const TONES = ["bad", "warn"];

// For each kind of verdict: its outcomes, and whether a person should look at it.
const READINGS = {
  answer: (v) => [
    [v.standing],
    ["ask", "not-sure"].includes(v.standing) || (v.action ?? "deliver") !== "deliver" || Boolean(v.would),
  ],
  call: (v) => [[v.action], v.action !== "run" || Boolean(v.reasons)],
  result: (v) => [[v.held_back ? "hold-back" : "serve"], Boolean(v.held_back || v.reasons)],
  claims: (v) => [
    v.claims.length ? v.claims.map((ruling) => ruling.verdict) : ["vacuous"],
    !v.claims.length || v.claims.some((ruling) => ruling.verdict !== "entailed"),
  ],
  quote: (v) => [[v.verdict], ["unsupported", "unreachable"].includes(v.verdict)],
  status: (v) => [[v.status], !["verified", "resolved"].includes(v.status)],
  attest: (v) => [[v.status], v.status !== "supported"],
  judge: (v) => [[v.disposition], v.disposition === "checked-fail"],
  rules: (v) => [[v.applies], false],
  find: () => [["not_evaluated"], false],
};

// One that cannot be read is flagged.
export function readVerdict(verdict) {
  try {
    const [outcomes, flagged] = READINGS[verdict.kind](verdict);
    const codes = [
      ...(verdict.reasons ?? []).map((r) => r.code),
      ...(verdict.deviations ?? []).map((d) => d.type),
    ];
    if (verdict.kind === "claims" && flagged) codes.push("claim-not-entailed");
    for (const { status } of verdict.kind === "quote" ? (verdict.values ?? []) : []) {
      if (["unsupported", "contradicted"].includes(status)) codes.push(`value-${status}`);
    }
    const attached = verdict.kind === "answer" ? (verdict.claims ?? []).map((ruling) => ruling.verdict) : [];
    return { kind: verdict.kind, outcomes, attached, flagged, reasons: [...new Set(codes)] };
  } catch {
    return { kind: "unreadable", outcomes: [], attached: [], flagged: true, reasons: [] };
  }
}

// A flagged verdict's reasons or, where it has none, what it found.
export function whyFlagged({ kind, outcomes, reasons }) {
  if (reasons.length) return reasons.map((code) => wordFor("reason", code).label);
  const { label } = wordFor(kind, outcomes[0] ?? "unreadable");
  return [Object.hasOwn(KINDS, kind) ? `${KINDS[kind]}: ${label.toLowerCase()}` : label];
}

export function tally(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

export function commonest(counts) {
  return [...counts].sort((a, b) => b[1] - a[1]);
}

export function summarise(run, differences) {
  const opened = run.events[0].type === "run.opened" ? run.events[0].body : null;
  const summary = {
    name: opened?.name == null ? `${run.part ? "Part of run" : "Run"} ${run.id.slice(0, 8)}` : String(opened.name),
    answers: [],
    standings: new Map(),
    // The standings of sub-agents' answers, which are not among those above.
    delegated: new Map(),
    rulings: new Map(),
    // The latest status of each sourced claim.
    statuses: new Map(),
    reasons: new Map(),
    // In words, and with the flagged verdicts that give no reason.
    why: new Map(),
    // As "kind:outcome" and "reason:code".
    verdicts: new Set(),
    tools: new Set(),
    days: new Set(),
    labels: new Map(),
    flagged: 0,
    gravity: 0,
    marks: new Set(),
  };
  for (const event of run.events) {
    summary.days.add(event.time.slice(0, 10));
    for (const label of event.type === "run.labelled" ? [event.body?.labels ?? []].flat() : [])
      summary.labels.set(label?.key, [...(summary.labels.get(label?.key) ?? []), String(label?.value)]);
    if (typeof event.body?.tool === "string") summary.tools.add(event.body.tool);
    if (event.type === "statement.submitted" && event.body)
      summary.statuses.set(event.body.claim, "unverified");
    if (event.type === "verdict.issued" && event.stored !== null) addVerdict(summary, event, run);
    if (event.body?.imported) summary.marks.add("imported");
  }
  // By its source's own clock, where it has one.
  const given = summary.labels.get("happened")?.[0] ?? run.events.find((e) => e.body?.source_time)?.body.source_time;
  summary.began = /^\d{4}-\d\d-\d\d/.test(given) ? given : run.events[0].time;
  summary.days.add(summary.began.slice(0, 10));
  if (run.erasure) summary.marks.add("erased");
  else if (run.events[0].stored === null) summary.marks.add("withheld");
  if (run.orders.at(-1)?.type === "hold.placed") summary.marks.add("held");
  if (differences.some((difference) => difference.run === run.id)) summary.marks.add("differs");
  for (const status of summary.statuses.values()) {
    summary.verdicts.add(`status:${status}`);
    weigh(summary, "status", status);
  }
  return summary;
}

function addVerdict(summary, { body, time }, run) {
  const { kind: recorded, outcomes, attached, flagged, reasons } = readVerdict(body);
  const delegated = recorded === "answer" && run.byIndex.get(body.of)?.body?.scope != null;
  const kind = delegated ? "delegated" : recorded;
  for (const outcome of outcomes) {
    if (delegated) tally(summary.delegated, outcome);
    if (kind === "answer") {
      tally(summary.standings, outcome);
      summary.answers.push({ time, standing: outcome, flagged, asserted: Boolean(body.asserted) });
    } else summary.verdicts.add(`${kind}:${outcome}`);
    if (kind === "status") summary.statuses.set(body.claim, outcome);
    else weigh(summary, kind, outcome);
  }
  for (const outcome of kind === "claims" ? outcomes : attached) {
    summary.verdicts.add(`claims:${outcome}`);
    tally(summary.rulings, outcome);
  }
  for (const code of reasons) {
    tally(summary.reasons, code);
    summary.verdicts.add(`reason:${code}`);
  }
  if (flagged) for (const why of whyFlagged({ kind, outcomes, reasons })) tally(summary.why, why);
  summary.flagged += flagged;
  if (body?.asserted) summary.marks.add("asserted");
}

function weigh(summary, kind, outcome) {
  const place = TONES.indexOf(wordFor(kind, outcome).tone);
  if (place >= 0) summary.gravity = Math.max(summary.gravity, TONES.length - place);
}

// Runs that fail a check, then by the gravest outcome and the number flagged. The unassessed precede the passed.
export function worstFirst(a, b) {
  const weights = ({ summary }) => [
    summary.marks.has("altered"),
    summary.marks.has("differs"),
    summary.gravity,
    summary.flagged,
    !summary.standings.has("consistent") && !summary.standings.has("known"),
  ];
  const [left, right] = [weights(a), weights(b)];
  return (
    left.reduce((order, weight, at) => order || right[at] - weight, 0) ||
    b.events[0].index - a.events[0].index
  );
}
