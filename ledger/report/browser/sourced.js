// How sources, and the claims that cite them, are shown. An address is text here, and never a link.

import { citedPassage } from "./citation.js";
import { counted, el, eventLink, facts, recorded, worded } from "./dom.js";
import { attribution } from "./reviews.js";
import { textBlock } from "./values.js";
import { badge, plainly, wordFor } from "./words.js";

const prose = (text) => text && textBlock(String(text), "div.said", 1500);
const excerpt = (text) => text && textBlock(String(text), "blockquote", 1500);
const address = (url) => url && el("code", recorded(url, 2000));

function blockOf(run, capture, number) {
  const block = run.byIndex.get(capture - 1)?.body?.blocks?.[number];
  return (
    block && [
      excerpt(block.text),
      el("p.fine", recorded(block.place), " of ", eventLink(run, capture, "the source")),
    ]
  );
}

// The fields of a cogni-claims record, any of which may be missing or of another type.
function importedFields(body) {
  try {
    return JSON.parse(body.record) ?? {};
  } catch {
    return {};
  }
}

function eventsOn(run, claim) {
  run.claims ??= Map.groupBy(
    run.events.filter(({ body }) => body),
    ({ body }) => body.claim,
  );
  return run.claims.get(claim) ?? [];
}

// The claim as it was worded just before this event.
function statementBefore(run, { index, body }) {
  let statement = "";
  for (const earlier of eventsOn(run, body.claim).filter((event) => event.index < index)) {
    const { statement: first, corrected_statement: corrected, record } = earlier.body;
    const imported = record ? importedFields(earlier.body) : {};
    statement =
      corrected ?? first ?? imported.resolution?.corrected_statement ?? imported.statement ?? statement;
  }
  return statement;
}

// A reader who comes on a deviation should see there what became of it.
function laterStatus(run, { index, body }) {
  const last = eventsOn(run, body.claim).findLast(
    (event) => event.type === "verdict.issued" && event.body.of > index,
  );
  if (!last) return null;
  const by = run.byIndex.get(last.body.of)?.body?.resolved_by;
  return el(
    "p.fine",
    "Later: ",
    badge("status", last.body.status),
    last.body.asserted && [" ", badge("mark", "asserted")],
    by && [" by ", recorded(by)],
    ", ",
    eventLink(run, last.body.of),
  );
}

function deviation(type, severity, explanation, quoted, by) {
  const heading = el(
    "strong",
    wordFor("reason", type ?? "deviation").label,
    severity && ` (${severity})`,
    ". ",
  );
  return el(
    "li.bad",
    heading,
    explanation,
    excerpt(quoted),
    by && el("span.fine", "The source's words. Found by ", by, "."),
  );
}

function resolution(fields) {
  return facts([
    ["Decision", plainly(fields.action)],
    ["Resolved by", fields.resolved_by && recorded(fields.resolved_by)],
    ["Rationale", prose(fields.rationale)],
    ["Corrected to", prose(fields.corrected_statement)],
    ["New source", address(fields.alternative_source_url)],
  ]);
}

// An excerpt between its neighbouring sentences, which are in brackets.
const inContext = ({ before, text, after }) =>
  [before && `[${before}]`, text, after && `[${after}]`].filter(Boolean).join("\n");

function assessed({ event, body, verdict, remarks, view: { run } }) {
  const who = (assessor) =>
    ({ person: recorded(body.person?.by), model: ["the model ", recorded(body.exchange?.model)] })[
      assessor
    ] ?? "the built-in assessor";
  const deviations = (verdict?.deviations ?? []).map((found, at) => {
    const explanation = found.explanation
      ? recorded(found.explanation, 2000)
      : worded(remarks.deviations?.[at]);
    const by = found.by ? recorded(found.by) : who(found.assessor);
    return deviation(found.type, found.severity, explanation, inContext(found.excerpt), by);
  });
  return {
    title: ["Claim compared with ", eventLink(run, verdict?.source, "its source")],
    badges: verdict && badge("status", verdict.status),
    content: [
      prose(statementBefore(run, event)),
      deviations.length > 0 && el("ul.found", deviations),
      excerpt(verdict?.support && inContext(verdict.support)),
      remarks.line && el("p.fine", worded(remarks.line)),
      laterStatus(run, event),
    ],
    look: "answer",
  };
}

function imported({ event, body, verdict, view: { run } }) {
  const fields = importedFields(body);
  const deviations = (Array.isArray(fields.deviations) ? fields.deviations : []).map((found) =>
    deviation(found?.type, found?.severity, recorded(found?.explanation ?? "", 2000), found?.source_excerpt),
  );
  return {
    title: "Claim, with the status that it came with",
    badges: [verdict && badge("status", verdict.status), badge("mark", "imported")],
    content: [
      prose(fields.statement),
      facts([["Cites", address(fields.source_url)]]),
      deviations.length > 0 ? el("ul.found", deviations) : excerpt(fields.source_excerpt),
      fields.resolution?.action && resolution(fields.resolution),
      laterStatus(run, event),
    ],
    look: "answer",
  };
}

export const SOURCED = {
  "statement.submitted": ({ event, body, view }) => ({
    title: ["Claim submitted by ", recorded(body.submitted_by)],
    badges: !laterStatus(view.run, event) && !view.run.part && badge("status", "unverified"),
    content: [
      prose(body.statement),
      facts([["Cites", address(body.source_url)]]),
      view.run.part?.citation &&
        el("p.fine", "Whoever made this citation put the claim beside the passage. No verdict here ties them."),
      laterStatus(view.run, event),
    ],
  }),
  "statement.assessed": assessed,
  "statement.imported": imported,
  "statement.resolved": ({ event, body, verdict, view }) => ({
    title: "A person decided about a claim",
    badges: [verdict && badge("status", verdict.status), attribution(body)],
    content: [prose(statementBefore(view.run, event)), resolution(body)],
    look: "user",
  }),
  "report.submitted": ({ body }) => ({
    title: ["Report submitted: ", address(body.name)],
    content: [
      facts([
        ["By", recorded(body.submitted_by)],
        ["Cited", counted(body.claims?.length ?? 0, "claim")],
        ["Not checked", counted(body.unchecked?.length ?? 0, "passage")],
      ]),
      prose(body.text),
    ],
    minor: true,
  }),
  "file.imported": ({ body }) => ({ title: ["File imported: ", address(body.path)], minor: true }),
  "source.blocks": ({ body: { blocks } }) => ({
    title: `The text of a source, in ${counted(blocks.length, "block")}`,
    content: blocks.length > 0 && textBlock(blocks.map((block) => block.text).join("\n\n"), "blockquote"),
    minor: true,
  }),
  "source.captured": ({ event, body, view: { run } }) => ({
    title: [`Source ${body.failure ? "not " : ""}captured: `, address(body.url ?? body.name ?? body.via)],
    badges: body.failure
      ? el("span.badge.warn", plainly(body.failure))
      : !body.complete && el("span.badge.idle", "Only in part"),
    content: [
      facts([
        ["Read from", body.via !== "url" && `A supplied ${body.via}. Nothing was fetched.`],
        ["Ended at", body.final_url !== body.url && address(body.final_url)],
        ["Lost", body.losses?.map(plainly).join(", ")],
        ["Error", prose(body.error)],
      ]),
      run.part?.citation && run.part.event === event.index && citedPassage(run.part.citation),
    ],
    minor: !run.part,
  }),
  "source.searched": ({ body, verdict, view }) => ({
    title: ["Searched ", eventLink(view.run, body.capture, "a source")],
    badges: badge("find", "not_evaluated"),
    content: [
      prose(body.claim),
      verdict?.matches.map((match) => blockOf(view.run, body.capture, match.block)),
      verdict?.matches.length === 0 &&
        el(
          "p.fine",
          verdict.proven ? "Nothing was found." : "Nothing was found, but the search was not complete.",
        ),
    ],
  }),
  "source.queried": ({ body, verdict, view }) => ({
    title: ["Does ", eventLink(view.run, body.capture, "the source"), " state this?"],
    badges: verdict && [badge("attest", verdict.status), el("span.fine", `Basis: ${plainly(verdict.basis)}`)],
    content: [prose(body.claim), blockOf(view.run, body.capture, verdict?.block)],
    look: "answer",
  }),
  "source.cited": ({ body, view }) => ({
    title: "A passage was cited",
    content: blockOf(view.run, body.capture, body.block),
  }),
};
