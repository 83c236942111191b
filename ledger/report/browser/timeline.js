// One run as a timeline. A verdict is shown with the event that it is on.

import { bundleName, downloadBundle } from "./bundle.js";
import { CONVERSATION } from "./conversation.js";
import { button, byId, counted, el, eventLink, facts, figure, fill, folded, minuteOf, recorded } from "./dom.js";
import { ending } from "./extent.js";
import { markBadges, standingBadges } from "./listing.js";
import { reviewLines } from "./reviews.js";
import { phrasesOf, placesIn } from "./search.js";
import { SOURCED } from "./sourced.js";
import { readVerdict, whyFlagged } from "./summary.js";
import { textBlock } from "./values.js";
import { badge } from "./words.js";

const SHOWN = new Map(Object.entries({ ...CONVERSATION, ...SOURCED }));
const AT_ONCE = 300;
const MOST_FLAGS = 40;

export class Timeline {
  // `checked` is what the browser found, or null while it is not known. The desk has no `record` to check, and
  // has links of its own: in `nav`, and the `actions` on each step.
  constructor(record, commentary, run, checked, { nav, actions } = {}) {
    Object.assign(this, { record, commentary, run, actions, root: byId("run") });
    this.steps = stepsOf(run);
    this.list = el("ol.timeline");
    this.earlier = button("", "Earlier events", () => this.turn(this.start - AT_ONCE));
    this.later = button("", "Later events", () => this.turn(this.start + AT_ONCE));
    this.end = el("div");
    this.marks = el("p.badges");
    this.proof = el("div.card");
    this.heading = el("h2", { tabindex: -1 }, recorded(run.summary.name));
    const [first, last] = [run.events[0], run.events.at(-1)].map((event) => minuteOf(event.time));
    fill(
      this.root,
      !run.part && el("nav.screen", nav ?? el("a", { href: "#runs" }, "← All runs")),
      this.heading,
      el(
        "p.lead",
        counted(run.events.length, "event"),
        `, recorded ${first}`,
        last !== first && ` to ${last}`,
        " UTC",
      ),
      this.marks,
      el(
        "div.run",
        el("aside", this.flags(), this.echoes(), record && !run.part && this.proof),
        el("div", this.earlier, this.list, this.later, this.end),
      ),
    );
    this.start = 0;
    this.learn(checked);
  }

  learn(checked) {
    this.checked = checked;
    const own = (checked?.problems ?? []).filter(
      ({ event }) => (event?.target ?? event?.run) === this.run.id,
    );
    this.problems = Map.groupBy(own, ({ event }) => event.index);
    fill(this.marks, standingBadges(this.run.summary), markBadges(this.run.summary));
    fill(this.end, checked?.problems.length === 0 && ending(this.record, this.run));
    if (this.record) fill(this.proof, el("h3", "Check this run elsewhere"), this.bundlePart());
    if (!this.items || own.length) this.draw(this.start, AT_ONCE);
  }

  draw(start, count) {
    this.start = Math.max(0, start);
    this.items = new Map(
      this.steps.slice(this.start, this.start + count).map((step) => [step, this.item(step)]),
    );
    fill(this.list, [...this.items.values()]);
    this.earlier.hidden = this.start === 0;
    this.later.hidden = this.start + count >= this.steps.length;
    this.end.hidden = !this.later.hidden;
  }

  turn(start) {
    this.draw(start, AT_ONCE);
    this.list.firstChild.focus();
  }

  drawAll() {
    if (this.items.size < this.steps.length) this.draw(0, this.steps.length);
  }

  // Goes to an event, or to the one that a verdict is on.
  reveal(index) {
    const at = this.steps.findIndex((step) => step.some((event) => event.index === index));
    if (at < 0) return null;
    if (!this.items.has(this.steps[at])) this.draw(at - (at % AT_ONCE), AT_ONCE);
    const item = this.items.get(this.steps[at]);
    item.focus({ preventScroll: true });
    item.scrollIntoView();
    return item;
  }

  // Goes to the `event` of an address, and shows there the words of its `find`, which may be folded away.
  follow(address) {
    const index = Number(address.get("event") ?? NaN);
    const item = this.reveal(index);
    if (!item || !address.has("find")) return item;
    for (const earlier of this.root.querySelectorAll(".matches")) earlier.remove();
    const places = placesIn(this.run.byIndex.get(index), phrasesOf(address.get("find")));
    if (places.length) item.querySelector(".content").prepend(el("div.matches.origin.screen", places));
    return item;
  }

  // An echo flags nothing, but it is no support either.
  echoes() {
    const echoed = this.run.events.flatMap(({ type, body }) => {
      const values = type === "verdict.issued" && Array.isArray(body?.values) ? body.values : [];
      const texts = new Set(values.filter((each) => each?.status === "echoed").map((each) => each.text));
      return texts.size ? [el("li", eventLink(this.run, body.of, recorded([...texts].join(", "), 80)))] : [];
    });
    return (
      echoed.length > 0 &&
      el(
        "div.card",
        el("h3", "Echoed values"),
        el("p.fine", "Found only where the agent's own words were repeated."),
        el("ol.echoes", echoed.slice(0, MOST_FLAGS)),
        echoed.length > MOST_FLAGS && el("p.fine", `And ${figure(echoed.length - MOST_FLAGS)} more.`),
      )
    );
  }

  flags() {
    const flagged = this.run.events
      .filter((event) => event.type === "verdict.issued" && event.stored !== null)
      .map((event) => ({ index: event.body?.of ?? event.index, ...readVerdict(event.body) }))
      .filter((verdict) => verdict.flagged);
    const scoped = ({ index }) => this.run.byIndex.get(index)?.body?.scope != null;
    const label = (verdict) => (scoped(verdict) ? "Sub-agent: " : "") + whyFlagged(verdict).join("; ");
    const links = flagged
      .slice(0, MOST_FLAGS)
      .map((each) =>
        el("li", eventLink(this.run, each.index, label(each)), " ", el("span.when", `event ${each.index}`)),
      );
    const within = this.run.part ? "this part" : "this run";
    const none =
      this.run.events[0].stored === null ? "Its verdicts cannot be read." : `Nothing in ${within} is flagged.`;
    return el(
      "div.card",
      el("h3", "Flagged"),
      links.length ? el("ol.flags", links) : el("p.fine", none),
      flagged.length > MOST_FLAGS && el("p.fine", `And ${figure(flagged.length - MOST_FLAGS)} more.`),
    );
  }

  bundlePart() {
    const { record, run, checked } = this;
    const id = facts([["Run id", el("code", run.id)]]);
    if (run.events[0].stored === null) return [el("p.fine", "Without its content, a run has no bundle."), id];
    const download = () => downloadBundle(record, run, checked.tree);
    const given = `${bundleName(run)} --key YOUR_KEY`;
    return [
      el("p.fine", "Its bundle can be checked and replayed without this page, given the key that you trust."),
      el(
        "p.screen",
        el("button", { type: "button", click: download, disabled: !checked?.tree }, "Download the bundle"),
      ),
      el("pre", `claimledger replay ${given}`),
      el("p.fine", "That checks the bundle, and not this page. To read it in a page of your own making:"),
      el("pre", `claimledger report mine.html ${given}`),
      id,
    ];
  }

  item(step) {
    const [event, judged] = step;
    const verdict = judged?.body;
    const { title, badges, content, look, minor } = this.described(event, verdict);
    const failures = step.flatMap(({ index }) => [
      ...(this.problems.get(index) ?? []).map(({ message }) =>
        failure("altered", `Event ${index}: ${message}`),
      ),
      ...this.commentary.differences.filter((each) => each.index === index).map(difference),
    ]);
    const flagged = verdict && readVerdict(verdict).flagged;
    const scope = typeof event.body?.scope === "string" && event.body.scope;
    const looks = [
      look,
      scope && "delegated",
      minor && "minor",
      verdict?.asserted && "unproven",
      flagged && "flagged",
      failures.length && "failed",
    ].filter(Boolean);
    const given = event.body?.source_time;
    const sameDay = event.time.slice(0, 10) === this.run.events[0].time.slice(0, 10);
    const time = event.time.slice(sameDay ? 11 : 0, 19).replace("T", " ");
    const when = el("span.when", { title: event.time }, `${time} · event ${event.index}`);
    const whose = scope && el("span.badge.note", "Sub-agent ", recorded(scope, 60));
    const bytes = folded("Bytes", () => step.map(signedBytes), ".bytes.screen");
    return el(
      ["li", ...looks].join("."),
      { tabindex: -1, "data-event": event.index },
      el("header", el("h3", title), whose, badges, verdict?.asserted && badge("mark", "asserted"), this.actions?.(step), when),
      failures,
      el("div.content", content, given && el("p.fine", "Its source dates it ", recorded(given, 60), ".")),
      judged && reviewLines(this.run, judged.index),
      bytes,
    );
  }

  described(event, verdict) {
    const { type, body, stored } = event;
    if (stored === null) {
      const mark = this.run.erasure && !event.target ? "erased" : "withheld";
      return { title: el("code", type), badges: badge("mark", mark), look: "absent", minor: true };
    }
    try {
      return SHOWN.get(type)({
        event,
        body,
        verdict,
        remarks: this.commentary.on[event.index] ?? {},
        view: this,
      });
    } catch {
      // It is of a newer release, or no honest writer made it. Replay has said which.
      const badges = el("span.badge.idle", "Not understood");
      return { title: el("code", type), badges, content: textBlock(stored) };
    }
  }
}

// Each step is an event, with the verdict on it if there is one.
function stepsOf(run) {
  const steps = [];
  for (const event of run.events) {
    const last = steps.at(-1);
    if (event.type === "verdict.issued" && last?.length === 1 && event.body?.of === last[0].index)
      last.push(event);
    else steps.push([event]);
  }
  return [...steps, ...run.orders.map((order) => [order])].sort((a, b) => a[0].index - b[0].index);
}

function failure(mark, ...content) {
  return el("div.failure", badge("mark", mark), " ", content);
}

function difference({ message, recorded: was, recomputed }) {
  const encoding = (text) => text && textBlock(text);
  return failure(
    "differs",
    recorded(message, 600),
    facts([
      ["Recorded", encoding(was)],
      ["Recomputed", encoding(recomputed)],
    ]),
  );
}

function signedBytes({ entry, stored }) {
  return [el("pre", entry), stored !== null && textBlock(stored, "pre", 5000)];
}
