// The parts of a verdict that several kinds of event share: reasons, claims and an answer's account.

import { el, eventLink, folded, recorded, table, worded } from "./dom.js";
import { textBlock } from "./values.js";
import { badge, wordFor } from "./words.js";

const SECTIONS = {
  rules: "Rules",
  done: "What was done",
  checked: "What was checked",
  not_checked: "What was not checked",
  found: "What was found",
  opinions: "Second opinions",
};
const WHOSE = {
  code: "by code",
  tool: "a tool's word",
  model: "the model's word",
  person: "a person's word",
};

function links(run, indexes = []) {
  return indexes.slice(0, 12).map((index) => [" ", el("span.fine", eventLink(run, index))]);
}

export function receiptLink(run, receipt) {
  return eventLink(run, Number(/^r(\d+)-/.exec(receipt)?.[1]), recorded(receipt, 40));
}

// The label is from the verdict's own code. The sentence only spells it out.
export function reasonList({ run }, verdict, remarks) {
  const items = (name, tone) =>
    (verdict?.[name] ?? []).map((reason, at) =>
      el(
        `li.${tone}`,
        el("strong", name === "notes" && "Note: ", wordFor("reason", reason.code).label, ". "),
        worded(remarks[name]?.[at]),
        links(
          run,
          reason.events?.filter((index) => index !== verdict.of),
        ),
      ),
    );
  const unchecked = (verdict?.unreachable ?? []).map((check) =>
    el("li.idle", `It could not be checked whether ${wordFor("check", check).label}.`),
  );
  const all = [...items("reasons", "bad"), ...items("notes", "plain"), ...unchecked];
  return all.length > 0 && el("ul.found", all);
}

// As submitted: a list of claims, one claim, or an object with the list under "claims".
function sentencesIn(text) {
  try {
    const given = JSON.parse(text);
    return [given?.claims ?? given]
      .flat()
      .map((claim) => typeof claim?.sentence === "string" && claim.sentence);
  } catch {
    return [];
  }
}

// `submissions` each have a `receipt` and the `claims` about it, and `rulings` are on them all, in order.
export function claimTable({ run }, submissions, rulings, remarks) {
  if (!rulings?.length) return null;
  const sentences = submissions.flatMap(({ claims }) => sentencesIn(claims));
  const rows = rulings.map((ruling, at) => {
    const { formula, left, right, remedy } = remarks.claims?.[at] ?? {};
    const sentence = sentences.length === rulings.length && sentences[at];
    const side = (name, span) => el("div", el("span.fine", name), " ", worded(span));
    return [
      [
        el("code", worded(formula) || `Claim ${at + 1}`),
        sentence && el("div.fine", "Put in words, which no verdict reads: ", textBlock(sentence, "q", 600)),
      ],
      [badge("claims", ruling.verdict), ruling.wrong_shape && el("div.fine", "Only its shape is wrong")],
      left ? [side("Left", left), side("Right", right)] : "–",
      worded(remedy) || "–",
    ];
  });
  const submitted = () =>
    submissions.map(({ receipt, claims }) => [
      el("p.fine", "About ", receiptLink(run, receipt)),
      textBlock(claims),
    ]);
  return el(
    "div.claims",
    table(["Claim", "Verdict", "Interval", "Remedy"], rows),
    folded("As submitted", submitted),
  );
}

export function account({ run, commentary }, told) {
  if (!told) return null;
  const line = (content, whose, events) =>
    el("li", content, " ", el("span.whose", WHOSE[whose]), links(run, events));
  const section = (title, lines) => lines.length > 0 && [el("h4", title), el("ul", lines)];
  const statement = (place) => {
    const [text, whose, events] = commentary.statements[place];
    return line(worded(text), whose, events);
  };
  const asked = (index) => line(recorded(run.byIndex.get(index)?.body?.text ?? "", 600), "person", [index]);
  return folded(
    "Account of this answer",
    () => [
      section("What was asked", told.asked.map(asked)),
      Object.entries(SECTIONS).map(([name, title]) => section(title, told[name].map(statement))),
    ],
    ".account",
  );
}
