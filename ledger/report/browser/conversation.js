// How each event of a conversation is shown. Each function gives a title, and may give badges and content.

import { counted, el, eventLink, facts, figure, recorded, worded } from "./dom.js";
import { attribution } from "./reviews.js";
import { markedText, objections, textBlock } from "./values.js";
import { account, claimTable, reasonList, receiptLink } from "./verdicts.js";
import { badge, plainly, wordFor } from "./words.js";

const SPEAKERS = {
  user: "User",
  system: "Instructions to the agent",
  assistant: "Agent, not judged as an answer",
};

const SPEAKERS_IN_SCOPE = {
  user: "The agent's prompt, which is not evidence",
  system: "Instructions to the sub-agent",
  assistant: "Sub-agent, not judged as an answer",
};

const named = (text) => el("code", recorded(text, 120));
const prose = (text) => text && textBlock(text, "div.said", 1500);
const code = (text) => text && text !== "{}" && textBlock(text);
const flag = (tone, text) => el(`span.badge.${tone}`, text);

// Under rules that came after the fact, nothing was really stopped.
function actionBadge(group, word, verdict) {
  return verdict.retrospective
    ? [el("span.fine", "would have been"), badge(group, word)]
    : badge(group, word);
}

function extent({ statements, of }) {
  const part = `${figure(statements)} of ${counted(of, "statement")}`;
  return el("p.fine", `${part} had something to compare with the record.`);
}

// They come later in the run, so the answer points to them.
function opinionsOn({ run }, answer) {
  run.opinions ??= Map.groupBy(
    run.events.filter((event) => event.type === "answer.judged" && event.body),
    (event) => event.body.answer,
  );
  const view = (passed) => (passed == null ? "gave no view" : passed ? "has no objection" : "objects");
  return (run.opinions.get(answer) ?? []).map(({ index, body }) =>
    el(
      "p.fine",
      eventLink(run, index, "A second opinion"),
      [" from ", named(body.by), ` ${view(body.passed)}. That does not move the standing.`],
    ),
  );
}

function order(title) {
  return ({ body }) => ({
    title,
    content: facts([
      ["By", recorded(body.by)],
      ["Reason", prose(body.reason)],
    ]),
  });
}

export const CONVERSATION = {
  "run.opened": ({ body }) => ({
    title: "Run opened",
    badges: body.imported && badge("mark", "imported"),
    content:
      body.imported &&
      el("p.fine", "From ", recorded(body.imported.source), " (", recorded(body.imported.format), ")"),
    minor: true,
  }),
  "message.recorded": ({ body }) => ({
    title: (body.scope == null ? SPEAKERS : SPEAKERS_IN_SCOPE)[body.role] ?? plainly(body.role),
    content: prose(body.text),
    look: body.role === "user" && body.scope == null ? "user" : "",
  }),
  "call.requested": ({ body, verdict, remarks, view }) => ({
    title: [body.scope == null ? "The agent called " : "The sub-agent called ", named(body.tool)],
    badges:
      verdict &&
      (verdict.action !== "run" || verdict.under != null) &&
      actionBadge("call", verdict.action, verdict),
    content: [
      code(body.arguments),
      facts([
        ["Its own reason", prose(body.why)],
        ["Filled in", code(verdict?.supplied)],
      ]),
      reasonList(view, verdict, remarks),
    ],
    minor: true,
  }),
  "result.served": ({ body, verdict, remarks, view }) => ({
    title: ["Result of ", named(body.tool)],
    badges: [
      body.failed && flag("warn", "The tool failed"),
      body.read_only && flag("plain", "Read-only"),
      verdict?.held_back && actionBadge("result", "hold-back", verdict),
    ],
    content: [
      body.from_scope != null &&
        el("p.fine", "The reply of the sub-agent ", named(body.from_scope), ", which is not evidence."),
      body.result ? textBlock(body.result) : el("p.fine", "The result is empty."),
      facts([
        ["Asked with", body.call == null && code(body.arguments)],
        ["Notes on its figures", code(body.declare)],
        ["Notes on its findings", code(body.marks)],
      ]),
      reasonList(view, verdict, remarks),
    ],
  }),
  "answer.served": ({ event, body, verdict, remarks, view }) => ({
    title: body.scope == null ? "Answer" : "Answer to the agent",
    badges: [
      verdict ? badge("answer", verdict.standing) : flag("idle", "No verdict"),
      verdict?.action && actionBadge("action", verdict.action, verdict),
      body.streamed && flag("note", "Shown before it was checked"),
      verdict?.would &&
        flag("bad", `Would have been ${wordFor("action", verdict.would).label.toLowerCase()}`),
    ],
    content: [
      markedText(view, body.text, verdict?.values),
      reasonList(view, verdict, remarks),
      claimTable(view, body.claims ?? [], verdict?.claims, remarks),
      !verdict?.reasons && remarks.line && el("p.fine", worded(remarks.line)),
      verdict?.compared && extent(verdict.compared),
      opinionsOn(view, event.index),
      account(view, remarks.account),
    ],
    look: "answer",
  }),
  "claims.submitted": ({ body, verdict, remarks, view }) => ({
    title: ["Claims about the result ", receiptLink(view.run, body.receipt)],
    content: claimTable(view, [body], verdict?.claims, remarks) ?? code(body.claims),
    look: "answer",
  }),
  "quote.submitted": ({ body, verdict, view }) => ({
    title: ["A sentence about the result ", receiptLink(view.run, body.receipt)],
    badges: verdict && badge("quote", verdict.verdict),
    content: markedText(view, body.sentence, verdict?.values),
    look: "answer",
  }),
  "decision.recorded": ({ body, verdict, remarks, view }) => ({
    title: [
      recorded(body.by),
      body.approved ? " approved " : " declined ",
      eventLink(view.run, body.call, "a call"),
    ],
    badges: [verdict && badge("call", verdict.action), attribution(body)],
    content: [
      facts([
        ["Note", prose(body.note)],
        ["Answers", code(body.answers)],
      ]),
      reasonList(view, verdict, remarks),
    ],
    look: "user",
  }),
  "rules.declared": ({ body, verdict }) => ({
    title: "Rules declared",
    badges: body.retrospective
      ? flag("imported", "Applied after the fact")
      : verdict && badge("rules", verdict.applies),
    content: code(body.rules),
    minor: true,
  }),
  "step.recorded": ({ body }) => ({
    title: ["Step ", named(body.name)],
    badges: body.failed && flag("warn", "Failed"),
    content: facts([
      ["Read", code(body.read)],
      ["Wrote", code(body.wrote)],
    ]),
    minor: true,
  }),
  "finding.filed": ({ body, view }) => {
    const receipts = (list) => list?.map((receipt) => [receiptLink(view.run, receipt), " "]);
    return {
      title: "The agent filed a finding, which is not evidence",
      content: [
        prose(body.text),
        facts([
          ["Relies on", receipts(body.relies_on)],
          ["Sets aside", receipts(body.sets_aside)],
        ]),
      ],
    };
  },
  "result.judged": ({ body, verdict, view }) => ({
    title: ["The classifier ", named(body.by), " on ", receiptLink(view.run, body.receipt)],
    badges: verdict && badge("judge", verdict.disposition),
    content: prose(body.note),
  }),
  "answer.judged": ({ body, verdict, view }) => ({
    title: ["A second opinion from ", named(body.by), " on ", eventLink(view.run, body.answer, "an answer")],
    badges: verdict && badge("judge", verdict.disposition),
    content: [objections(view.run.byIndex.get(body.answer)?.body?.text ?? "", body.spans), prose(body.note)],
  }),
  "review.recorded": ({ body, view }) => ({
    title: [recorded(body.by), " reviewed ", eventLink(view.run, body.verdict - 1, "a verdict")],
    badges: [badge("review", body.outcome), attribution(body)],
    content: prose(body.note),
    look: "user",
  }),
  "run.labelled": ({ body }) => ({
    title: "Labels",
    content: facts(body.labels.map(({ key, value }) => [recorded(key), recorded(value)])),
    minor: true,
  }),
  "gap.noted": ({ body }) => ({
    title: [`Not captured: ${body.missing}`, body.tool && [" of ", named(body.tool)]],
    badges: flag("idle", "Could not be checked"),
    content: prose(body.detail),
  }),
  "advice.recorded": ({ body, view }) => ({
    title: ["A model's opinion on ", eventLink(view.run, body.submission, `claim ${body.claim + 1}`)],
    badges: flag("asserted", "Opinion only"),
    content: facts([
      ["Model", recorded(body.exchange.model)],
      ["Reply", prose(body.exchange.reply ?? body.exchange.error)],
    ]),
  }),
  "statement.scored": ({ body, view }) => ({
    title: ["A local model's scores for ", eventLink(view.run, body.assessment, "a claim")],
    badges: flag("asserted", "Opinion only"),
    content: facts([
      ["Model", recorded(body.model)],
      ["Revision", recorded(body.revision)],
    ]),
    minor: true,
  }),
  "versions.raised": ({ body }) => ({
    title: `Judged from here on under ${body.versions.join(", ")}`,
    minor: true,
  }),
  "import.marked": ({ body }) => ({ title: `Imported up to item ${body.items}`, minor: true }),
  "span.received": ({ body }) => ({ title: ["Span received: ", named(body.name ?? "")], minor: true }),
  "trace.settled": () => ({ title: "The trace was read up to here", minor: true }),
  "hold.placed": order("Placed on hold"),
  "hold.released": order("Hold released"),
  "run.erased": (shown) => ({ ...order("Erased")(shown), badges: badge("mark", "erased") }),
};
