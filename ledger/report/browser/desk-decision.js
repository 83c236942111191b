// Takes one decision: a letter chooses, and Enter records it and moves to the next item.

import { signDecision } from "./desk-key.js";
import { el, fill, recorded } from "./dom.js";

// Each choice has its letter, its label, the further fields that it needs, and what it sends.
function reviewChoices({ index, adverse }, name) {
  const choice = (letter, label, outcome) => ({
    letter,
    label,
    request: ({ note }) => ({
      path: `/v1/verdicts/${index}/reviews`,
      body: { outcome, note },
      signs: [index, "review.recorded", [name, outcome, note]],
    }),
  });
  return [
    choice("c", adverse ? "Confirm the flag" : "Confirm that it is right", "confirmed"),
    adverse && choice("f", "False alarm", "false-alarm"),
    choice("m", "It missed an error", "missed-error"),
  ];
}

function typed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function callChoices({ index, asks }, name, run) {
  const request = (verb, outcome) => (given) => {
    const filled = asks.map((ask, at) => [ask, given[`ask${at}`]]).filter(([, text]) => text);
    const answers = filled.length ? Object.fromEntries(filled.map(([ask, text]) => [ask, typed(text)])) : undefined;
    return {
      path: `/v1/runs/${run.id}/calls/${index}/${verb}`,
      body: { note: given.note, answers },
      signs: [index, "decision.recorded", [name, outcome, given.note, JSON.stringify(answers) ?? ""]],
    };
  };
  const fields = Object.fromEntries(asks.map((ask, at) => [`ask${at}`, ask]));
  return [
    { letter: "a", label: asks.length ? "Answer" : "Approve", fields, request: request("approve", "approved") },
    { letter: "d", label: "Decline", request: request("decline", "declined") },
  ];
}

function claimChoices({ id, seen }, name, run) {
  const choice = (letter, label, action, fields) => ({
    letter,
    label,
    fields,
    reasoned: true,
    request: ({ note, ...more }) => {
      const changes = ["statement", "source_url", "source_title"].map((field) => more[field] ?? "");
      return {
        path: `/v1/runs/${run.id}/claims/${encodeURIComponent(id)}/resolve`,
        body: { action, rationale: note, seen, ...more },
        signs: [seen, "statement.resolved", [name, action, note, id, ...changes]],
      };
    },
  });
  return [
    choice("e", "Correct it", "corrected", { statement: "Corrected statement" }),
    choice("s", "Cite another source", "alternative_source", { source_url: "Address", source_title: "Title" }),
    choice("x", "Drop it", "discarded"),
    choice("k", "Keep it", "accepted_override"),
  ];
}

async function send({ path, body, signs: [on, type, fields] }, run, key) {
  const signed = key ? await signDecision(key, run.byIndex.get(on), type, fields) : undefined;
  const reply = await fetch(new URL(path, location.origin), {
    method: "POST",
    headers: { "Content-Type": "application/json", "Claimledger-Desk": "1" },
    body: JSON.stringify({ ...body, signed }),
  });
  if (!reply.ok) throw new Error((await reply.json()).message);
}

export function decisionForm({ item, name, may_decide: mayDecide }, run, key) {
  const reviews = reviewChoices(item, name).filter(Boolean);
  const choices = item.call
    ? callChoices(item.call, name, run)
    : item.claim
      ? [...claimChoices(item.claim, name, run), reviews[1]]
      : reviews;
  const [details, problem] = [el("div.details"), el("p.problem", { role: "alert" })];
  const skip = el("a", { href: item.next }, "Skip ", el("kbd", "N"));
  const record = el("button.primary", "Record ", el("kbd", "Enter"));
  const field = (id, label, required) => el("label", label, el("input", { name: id, required, autocomplete: "off" }));
  let chosen = null;
  const choose = (choice) => {
    chosen = choice;
    buttons.forEach((each, at) => each.setAttribute("aria-pressed", choices[at] === choice));
    const more = Object.entries(choice?.fields ?? {}).map(([id, label]) => field(id, label, choice.reasoned));
    const note = field("note", choice?.reasoned ? "Why" : "Note, if any", choice?.reasoned);
    fill(details, choice && [more, note, record]).querySelector("input")?.focus();
    fill(problem);
  };
  const buttons = (mayDecide ? choices : []).map((choice) => {
    const attributes = { type: "button", "aria-pressed": "false", click: () => choose(choice) };
    return el("button", attributes, choice.label, " ", el("kbd", choice.letter.toUpperCase()));
  });
  const submit = async (event) => {
    event.preventDefault();
    record.disabled = true;
    const given = [...new FormData(form)].map(([id, text]) => [id, text.trim().toWellFormed()]);
    try {
      await send(chosen.request(Object.fromEntries(given)), run, key);
      location.assign(item.next);
    } catch (error) {
      fill(problem, `That did not go through. ${error.message}`);
      record.disabled = false;
    }
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") return choose(null);
    if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    const letter = event.key.toLowerCase();
    const choice = mayDecide && choices.find((each) => each.letter === letter);
    if (letter === "n") skip.click();
    if (!choice) return;
    event.preventDefault();
    choose(choice);
  });
  const asking = item.call ? (item.call.question ?? "May this call run?") : null;
  const heading = asking ?? (item.claim ? "What should become of this claim?" : "Is this verdict right?");
  const form = el("form.card.decision", { submit }, el("header", el("h3", recorded(heading)), skip));
  form.append(el("p.choices", buttons), details, problem);
  return form;
}
