// The desk's queue, with its totals and filters. The server has chosen and ordered the items.

import { add, byId, counted, el, figure, fill, minuteOf, recorded } from "./dom.js";
import { badge, wordFor } from "./words.js";

const KINDS = {
  call: ["Calls waiting", "not yet decided", "warn"],
  answer: ["Flagged answers", "not yet reviewed", "bad"],
  claim: ["Deviated claims", "at odds with their source", "bad"],
};

function row({ address, kind, outcome, reasons, text, run_name: name, time }) {
  const standing = badge({ call: "call", answer: "answer", claim: "status" }[kind], outcome);
  return el(
    "tr",
    el("th", { scope: "row" }, el("a", { href: address }, recorded(text || "(empty)", 160))),
    el("td", standing),
    el("td.why", reasons.map((code) => el("div", wordFor("reason", code).label))),
    el("td", recorded(name, 60), el("div.when", minuteOf(time))),
  );
}

function hit({ run, run_name: name, events, excerpt }, text) {
  const href = `/desk/runs/${run}#${new URLSearchParams({ event: events[0], find: text })}`;
  return el("li", el("a", { href }, recorded(name, 80)), " ", el("span.fine", recorded(excerpt)));
}

export function drawQueue({ totals, reasons, items, matching, chosen, more, hits, runs_found: found }) {
  fill(
    byId("totals"),
    Object.entries(KINDS).map(([kind, [title, note, tone]]) =>
      el(
        `div.card.${totals[kind] ? tone : "plain"}`,
        el("dt", title),
        el("dd.total", figure(totals[kind] ?? 0)),
        el("dd.fine", note),
      ),
    ),
  );
  const form = byId("filters");
  const option = ([code, count]) => el("option", { value: code }, `${wordFor("reason", code).label} (${count})`);
  add(form.elements.reason, Object.entries(reasons).map(option));
  for (const [name, value] of Object.entries(chosen)) form.elements[name].value = value;
  form.addEventListener("change", ({ target }) => target.matches("select") && form.requestSubmit());
  const narrowed = Object.values(chosen).some(Boolean);
  const none = narrowed ? "Nothing in the queue matches." : "Nothing is waiting for a person.";
  fill(byId("rows"), items.length ? items.map(row) : el("tr", el("td.empty", { colspan: 4 }, none)));
  fill(byId("matches"), `${counted(matching, "item")}, gravest first.`);
  fill(byId("start"), items.length > 0 && el("a.start", { href: items[0].address }, "Start reviewing →"));
  fill(byId("more"), more && el("a", { href: more, rel: "next" }, "Further items →"));
  byId("found").hidden = !chosen.text;
  fill(
    byId("hits"),
    el("p.lead", `${counted(found, "run")}, flagged or not.`, found > hits.length && ` The first ${hits.length}:`),
    el("ul.hits", hits.map((each) => hit(each, chosen.text))),
  );
}
