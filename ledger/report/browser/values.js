// Recorded text with its values marked, and the place that each came from.

import { add, button, counted, el, fill, folded, recorded } from "./dom.js";
import { WORDS, badge, wordFor } from "./words.js";

const CONTEXT = 160;
const SHORT = 500;
const LONG = 100_000;
// A verdict lists no more ties than this, so there may be further ones.
const MOST_TIES = 3;
const IN_WORDS = { state: "state", action: "deed" };

// A verdict's offsets count code points, and JavaScript's count UTF-16 units.
function slicer(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (start, end) => text.slice(start, end);
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

// The text that a place points into.
export function evidenceText({ body }) {
  return String(body.result ?? body.text ?? body.answers ?? "");
}

function highlighted(text, { start, end }, context) {
  const slice = slicer(text);
  const from = Math.max(0, start - context);
  return [
    from > 0 && "…",
    slice(from, start),
    el("mark", slice(start, end)),
    slice(end, end + context),
    slice(end + context, end + context + 1) && "…",
  ];
}

// Exactly as recorded. A long text is folded, and a very long one comes a part at a time.
export function textBlock(text, shape = "pre", short = SHORT) {
  if (text.length <= short) return el(shape, { dir: "auto" }, text);
  const whole = () => {
    const block = el(shape, { dir: "auto" });
    let shown = 0;
    const more = button("", null, () => extend());
    const extend = () => {
      const end = shown + LONG + Number(/[\ud800-\udbff]/.test(text.charAt(shown + LONG - 1)));
      add(block, text.slice(shown, end));
      shown = end;
      fill(more, `Show more (${counted(text.length - shown, "character")} left)`).hidden =
        shown >= text.length;
    };
    extend();
    return [block, more];
  };
  const opening = el("span.opening", recorded(text.slice(0, 400).replace(/\s+/g, " "), 200));
  return folded([`All ${counted(text.length, "character")}`, opening], whole, ".long");
}

function groupOf({ kind, status }) {
  return WORDS[IN_WORDS[kind]]?.[status] ? IN_WORDS[kind] : "value";
}

// What a second opinion objects to, each in the words around it.
export function objections(text, spans = []) {
  return spans.map((span) => [
    el("blockquote", { dir: "auto" }, highlighted(text, span, CONTEXT / 2)),
    span.note && el("p.fine", recorded(span.note, 600)),
  ]);
}

export function markedText(view, text, findings = []) {
  const slice = slicer(text);
  const said = el("div.said", { dir: "auto" });
  const panel = el("div.origin", { "aria-live": "polite" });
  const between = (start, end) => {
    const part = slice(start, end);
    return part.length > LONG ? textBlock(part, "div") : part;
  };
  let chosen = null;
  let at = 0;
  for (const finding of findings.toSorted((a, b) => a.start - b.start)) {
    if (finding.start < at) continue;
    const { label, tone } = wordFor(groupOf(finding), finding.status);
    const value = el(
      `button.value.${tone}`,
      { type: "button", "aria-expanded": "false" },
      el("bdi", slice(finding.start, finding.end)),
      el("span.tag", ` ${label.toLowerCase()}`),
    );
    value.addEventListener("click", () => {
      chosen?.setAttribute("aria-expanded", "false");
      chosen = chosen === value ? null : value;
      chosen?.setAttribute("aria-expanded", "true");
      fill(panel, chosen && origin(view, finding));
      if (chosen) panel.scrollIntoView({ block: "nearest" });
    });
    add(said, between(at, finding.start), value);
    at = finding.end;
  }
  return [add(said, between(at)), panel];
}

function origin(view, finding) {
  const { text, status, source, formula, field, holds, ties = [] } = finding;
  const group = groupOf(finding);
  const more = ties.length >= MOST_TIES ? " or more" : "";
  const held = el("strong", recorded(holds || "empty"));
  const against = status === "contradicted";
  return [
    el("p", badge(group, status), " ", el("strong", recorded(text)), " ", wordFor(group, status).meaning),
    against && el("p", "In the record, ", recorded(field ?? "the field"), " is ", held, "."),
    formula && el("pre.formula", `${formula} → ${text}`),
    !against && ties.length > 0 && el("p", `It fits ${ties.length + 1}${more} places equally.`),
    source && [source, ...ties].map((place) => excerpt(view, place)),
  ];
}

function excerpt(view, source) {
  const event = view.run.byIndex.get(source.event);
  if (!event?.body) return view.run.part && el("p.fine", `It is in event ${source.event}, which was left out.`);
  const { tool, role, by } = event.body;
  const whose =
    tool != null
      ? ["the result of ", el("code", recorded(tool))]
      : role
        ? `the ${role}'s message`
        : recorded(by ?? "the record");
  return [
    el("pre", highlighted(evidenceText(event), source, CONTEXT)),
    el(
      "p.fine",
      ["From ", whose, `, event ${event.index}. `],
      button(".link.screen", "Show it there", (click) => showInPlace(view, event, source, click.target)),
    ),
  ];
}

function showInPlace(view, event, place, from) {
  const answer = Number(from.closest("[data-event]").dataset.event);
  // In a long run, going to the place can take the answer off the page.
  const goBack = () => (from.isConnected ? from.focus() : view.reveal(answer));
  const item = view.reveal(event.index);
  for (const earlier of view.root.querySelectorAll(".in-place")) earlier.remove();
  const back = button(".link.screen", "Back to the answer", goBack);
  const shown = el(
    "div.in-place.origin",
    el("pre", highlighted(evidenceText(event), place, LONG / 2)),
    el("p.fine", back),
  );
  item.querySelector(".content").append(shown);
  back.focus({ preventScroll: true });
  shown.querySelector("mark").scrollIntoView({ block: "center" });
}
