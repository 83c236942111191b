// The recorded words, each with a label, a tone and a meaning. Tones differ in sign and border as well as colour.

import { el } from "./dom.js";

export const WORDS = {
  // Worst first.
  answer: {
    ask: ["Waiting", "warn", "The run was waiting for a person to approve or answer something."],
    "not-sure": ["Not sure", "bad", "A check found a reason to doubt the answer."],
    "not-assessed": ["Not assessed", "idle", "Nothing in the answer could be confirmed. This is not a pass."],
    consistent: ["Consistent", "good", "It passed the checks that could be made. This is not verification."],
    known: ["Known", "best", "A structured answer passed every rule that was set for it beforehand."],
  },
  value: {
    quoted: ["Quoted", "good", "It is in a tool's result or in a message."],
    rounded: ["Rounded", "good", "It rounds a figure that is in the record."],
    derived: ["Derived", "good", "It follows by arithmetic from figures in the record."],
    echoed: [
      "Echoed",
      "idle",
      "It is found only where the agent's own words were repeated. That is not support.",
    ],
    aside: ["Aside", "idle", "It is in an example, advice or suggested code, so it is not held to the record."],
    contradicted: ["Contradicted", "bad", "The record gives the thing that is named another value."],
    unsupported: ["Unsupported", "bad", "Nothing that the agent had been shown supports it."],
    unchecked: [
      "Unchecked",
      "idle",
      "Part of the record was missing or too large, so it could not be checked.",
    ],
  },
  // Where a value is words and not a figure, these take the place of its status's label and meaning.
  state: {
    quoted: ["Agrees", "good", "A yes-or-no field or a status in the record says the same."],
  },
  deed: {
    quoted: ["Call found", "good", "A call that could have done it succeeded."],
    unsupported: ["No such call", "bad", "No successful call in the record could have done it."],
  },
  claims: {
    refuted: ["Refuted", "bad", "The result contradicts the claim."],
    not_entailed: ["Not entailed", "warn", "The figures do not settle it."],
    undefined: ["Undefined", "warn", "It names something that the result does not have."],
    invalidated: ["Invalidated", "warn", "Its figure may only repeat what the tool was asked."],
    not_composable: ["Not composable", "warn", "It does arithmetic on a figure that does not allow any."],
    out_of_scope: ["Out of scope", "warn", "The result does not cover what it is about."],
    indeterminate: ["Indeterminate", "warn", "It divides by something that may be zero."],
    vacuous: ["Vacuous", "warn", "It says nothing about the result."],
    unreadable: ["Unreadable", "warn", "It is not written as a claim."],
    entailed: ["Entailed", "good", "The recorded figures settle it."],
  },
  status: {
    deviated: ["Deviated", "bad", "The statement appears to depart from its source."],
    source_unavailable: ["Source unavailable", "warn", "Its source could not be captured."],
    unverified: ["Unverified", "idle", "It was not assessed, or could not be judged."],
    resolved: ["Resolved", "note", "A person has decided about its deviations."],
    verified: ["Verified", "good", "The captured source has words that support it."],
  },
  mark: {
    imported: ["Imported", "imported", "It was signed when it was imported, and not when it happened."],
    asserted: [
      "Asserted",
      "asserted",
      "It rests on a model, a callback or an imported status. Replay cannot redo it.",
    ],
    erased: [
      "Erased",
      "erased",
      "Its content was removed by a signed order. Only its entries can be checked.",
    ],
    withheld: [
      "Content left out",
      "erased",
      "The report was made from an export that has entries and no content.",
    ],
    held: ["On hold", "note", "It cannot be erased until the hold is released."],
    differs: ["Does not reproduce", "bad", "Replay did not give what was recorded."],
    altered: ["Failed check", "bad", "This browser found that it is not what was signed."],
  },
  review: {
    confirmed: ["Confirmed", "note", "A person agreed with the verdict."],
    "false-alarm": ["False alarm", "note", "A person found nothing wrong with what was flagged."],
    "missed-error": ["Missed error", "bad", "A person found an error that the checks did not."],
  },
  person: {
    signed: ["Signed", "plain", "With the key shown. That tells who it was only if you know whose key it is."],
    token: ["By token", "idle", "The server says that it came with that person's token."],
    named: ["Named only", "idle", "Whoever recorded it typed the name."],
  },
  // What each check asks.
  check: {
    schema: ["the tool was called in its required form"],
    permission: ["the action was permitted"],
    "check-in": ["the action needed approval"],
    "ask-or-assume": ["a detail had to be asked for"],
    "argument-source": ["a detail is in its cited source"],
    "made-up-argument": ["the tool was given an invented identifier"],
    "declared-limits": ["a search left something out"],
    "empty-or-failed": ["a tool failed or came back empty"],
    period: ["the data covers the period asked about"],
    columns: ["the result has its expected columns"],
    conflict: ["two results disagree"],
    judge: ["a classifier objected"],
    shape: ["the answer is in its required form"],
    values: ["the answer's figures and names are in the record"],
    claims: ["the attached claims follow from the figures"],
    contradiction: ["the answer contradicts a recorded fact"],
    "did-it-run": ["each required tool ran"],
    "code-shown": ["the code shown is what ran"],
    steps: ["each required step was done"],
    "negative-claim": ["“none found” rests on a full search"],
    "own-rule": ["the answer keeps its own rules"],
  },
  call: {
    reject: ["Rejected", "bad"],
    wait: ["Held for a person", "warn"],
    run: ["Allowed", "plain"],
  },
  result: {
    "hold-back": ["Held back", "bad"],
    serve: ["Passed on", "plain"],
  },
  action: {
    deliver: ["Delivered", "plain"],
    revise: ["Sent back for revision", "warn"],
    refuse: ["Refused", "bad"],
    withhold: ["Withheld", "bad"],
  },
  quote: {
    unsupported: ["Unsupported", "bad"],
    unreachable: ["Could not be checked", "idle"],
    nothing_to_check: ["Nothing to check", "idle"],
    supported: ["Supported", "good"],
  },
  attest: {
    contradicted: ["Contradicted", "bad"],
    unsupported: ["Unsupported", "bad"],
    related: ["Only related", "warn"],
    unknown: ["Unknown", "idle"],
    supported: ["Supported", "good"],
  },
  find: {
    not_evaluated: ["Searched, not judged", "idle"],
  },
  judge: {
    "checked-fail": ["Objected", "warn"],
    unreachable: ["No view", "idle"],
    "not-applicable": ["Not applicable", "idle"],
    "checked-pass": ["No objection", "plain"],
  },
  rules: {
    now: ["In force at once", "plain"],
    "next-turn": ["In force from the next turn", "plain"],
    unchanged: ["Unchanged", "plain"],
  },
  // Other codes read well enough as they are.
  reason: {
    "value-unsupported": ["A value is not in the record"],
    "value-contradicted": ["The record says otherwise"],
    "value-from-earlier-turn": ["A value rests on an earlier turn"],
    "failure-reported": ["A tool failed, and the answer says so"],
    "value-unchecked": ["A value could not be checked"],
    "argument-made-up": ["A tool was given an identifier not in the record"],
    "argument-missing": ["A detail was needed from the user"],
    "argument-unconfirmed": ["A detail needed confirming"],
    "argument-unsourced": ["A detail is not in its cited source"],
    "arguments-invalid": ["A tool was called wrongly"],
    "approval-needed": ["An action needed approval"],
    "call-denied": ["An action was not permitted"],
    "call-declined": ["An action was declined"],
    "call-failed": ["A tool failed"],
    "call-ran-anyway": ["A tool ran against the rules"],
    "call-unfinished": ["A tool never finished"],
    "result-empty": ["A tool came back empty"],
    "declared-absent": ["A search did not find something"],
    "coverage-gap": ["A search left something out"],
    "period-not-held": ["The data covers another period"],
    "facts-conflict": ["Two results disagree"],
    "fact-contradicted": ["An answer contradicts a recorded fact"],
    "claim-not-entailed": ["A claim is not borne out by the figures"],
    "negative-uncovered": ["“None found” rests on a partial search"],
    "shape-invalid": ["An answer is not in the required form"],
    "tool-not-run": ["A required tool did not run"],
    "step-not-done": ["A required step was not done"],
    "rule-failed": ["An answer fails one of its own rules"],
    misquotation: ["A source is misquoted"],
    unsupported_conclusion: ["A conclusion goes beyond its source"],
    selective_omission: ["Part of a source is left out"],
    data_staleness: ["A source is out of date"],
    source_contradiction: ["A source says otherwise"],
  },
};

// A sub-agent's answer has the same standings, and is counted apart.
WORDS.delegated = WORDS.answer;

export const KINDS = {
  delegated: "Sub-agents' answers",
  claims: "Claims",
  status: "Sourced claims",
  call: "Tool calls",
  result: "Tool results",
  quote: "Quoted sentences",
  attest: "Source checks",
  find: "Source searches",
  judge: "Classifiers and second opinions",
  rules: "Rules",
  reason: "Reasons",
};

// A word that this release does not know is shown as it is, and never as a pass.
export function wordFor(group, word) {
  const known = Object.hasOwn(WORDS, group) && Object.hasOwn(WORDS[group], word);
  const [label, tone = "idle", meaning] = known ? WORDS[group][word] : [plainly(word)];
  return { label, tone, meaning };
}

export function plainly(word) {
  const spaced = String(word).replace(/[-_]/g, " ");
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function badge(group, word, count, noun = "") {
  const { label, tone, meaning } = wordFor(group, word);
  return el(
    `span.badge.${tone}`,
    { title: meaning },
    count === undefined ? label : `${count} ${noun}${label.toLowerCase()}`,
  );
}

export function glossary() {
  const groups = {
    answer: "The standing of an answer",
    value: "A value in an answer",
    state: "Words on a yes-or-no field or a status",
    deed: "An action that an answer reports",
    status: "A claim that cites a source",
    mark: "Marks on a run or a verdict",
    claims: "A claim about a tool's result",
    review: "A person's review of a verdict",
    person: "Who made a decision",
  };
  return Object.entries(groups).map(([group, title]) => {
    const terms = Object.keys(WORDS[group]).map((word) => [
      el("dt", badge(group, word)),
      el("dd", wordFor(group, word).meaning),
    ]);
    return el("div.card", el("h3", title), el("dl.facts", terms));
  });
}
