// The table of runs, with its search and filters.

import { add, addressOf, byId, counted, el, figure, fill, minuteOf, recorded, shortened } from "./dom.js";
import { bestMatch, phrasesOf } from "./search.js";
import { commonest, tally, worstFirst } from "./summary.js";
import { KINDS, WORDS, badge, wordFor } from "./words.js";

const FIRST_ROWS = 25;
const MORE_ROWS = 250;

export class Listing {
  constructor(runs) {
    this.runs = runs;
    this.form = byId("filters");
    this.fields = this.form.elements;
    this.offerChoices();
    this.form.addEventListener("input", () => this.filter());
    this.form.addEventListener("submit", (event) => event.preventDefault());
    // The fields are cleared only after this event.
    this.form.addEventListener("reset", () => setTimeout(() => this.filter()));
    // Going back, a browser fills the fields in again, and raises no "input".
    addEventListener("pageshow", () => setTimeout(() => this.chosen().length && this.filter()));
    byId("more").addEventListener("click", () => {
      const next = this.shown;
      this.show(next + MORE_ROWS);
      byId("rows").rows[next].querySelector("a").focus();
    });
    this.filter();
  }

  offerChoices() {
    const all = (pick) => [...new Set(this.runs.flatMap((run) => [...pick(run.summary)]))].sort();
    const option = (value, label) => el("option", { value }, label);
    const standings = all((summary) => summary.standings.keys());
    const offered = Object.keys(WORDS.answer).filter((standing) => standings.includes(standing));
    add(
      this.fields.standing,
      offered.map((standing) => option(standing, wordFor("answer", standing).label)),
    );
    add(
      this.fields.tool,
      all((summary) => summary.tools).map((tool) => option(`tool:${tool}`, shortened(tool, 60))),
    );
    const verdicts = Map.groupBy(
      all((summary) => summary.verdicts),
      (verdict) => verdict.split(":")[0],
    );
    for (const [kind, label] of Object.entries(KINDS).filter(([each]) => verdicts.has(each))) {
      const options = verdicts
        .get(kind)
        .map((each) => option(each, wordFor(kind, each.slice(kind.length + 1)).label));
      add(this.fields.verdict, el("optgroup", { label }, options));
    }
  }

  chooseReason(code) {
    this.form.reset();
    this.fields.verdict.value = `reason:${code}`;
    byId("runs-title").focus();
    byId("runs").scrollIntoView();
  }

  filter() {
    const [search, standing, verdict, tool, from, to] = [
      "search",
      "standing",
      "verdict",
      "tool",
      "from",
      "to",
    ].map((name) => this.fields[name].value);
    const phrases = phrasesOf(search);
    this.query = phrases.length ? search : null;
    this.matching = this.runs.sort(worstFirst).filter((run) => {
      const { standings, verdicts, tools, days } = run.summary;
      return (
        (!standing || standings.has(standing)) &&
        (!verdict || verdicts.has(verdict)) &&
        (!tool || tools.has(tool.slice("tool:".length))) &&
        [...days].some((day) => day >= from && (!to || day <= to)) &&
        (!this.query || (run.match = bestMatch(run, phrases)))
      );
    });
    this.show(FIRST_ROWS);
  }

  // On paper the form is left out, so a printed list says how it was narrowed.
  chosen() {
    const given = [...this.fields].filter((field) => field.name && field.value);
    return given.map((field) => `${field.name} ${field.selectedOptions?.[0].text ?? field.value}`);
  }

  show(most) {
    const [matching, all] = [this.matching.length, this.runs.length];
    this.shown = Math.min(most, matching);
    const none = el("tr", el("td.empty", { colspan: 5 }, all ? "No run matches." : "There are no runs."));
    fill(byId("rows"), matching ? this.matching.slice(0, this.shown).map((run) => row(run, this.query)) : none);
    fill(
      byId("matches"),
      matching === all
        ? `${counted(all, "run")}.`
        : `The filters leave ${figure(matching)} of ${counted(all, "run")}.`,
      matching < all && el("span.paper", ` Filters: ${this.chosen().join("; ")}.`),
      this.shown < matching && ` The first ${figure(this.shown)} are listed.`,
    );
    fill(byId("more"), `List ${figure(Math.min(MORE_ROWS, matching - this.shown))} more`).hidden =
      this.shown === matching;
  }
}

export function standingBadges({ standings, delegated, rulings, statuses }) {
  const claims = new Map();
  for (const status of statuses.values()) tally(claims, status);
  const nouns = { answer: ["", ""], delegated: ["sub-agent's answer ", "sub-agents' answers "] };
  const noun = (group, count) => (nouns[group] ?? ["claim ", "claims "])[Number(count !== 1)];
  const groups = { answer: standings, delegated, claims: rulings, status: claims };
  return Object.entries(groups).flatMap(([group, counts]) =>
    Object.keys(WORDS[group])
      .filter((word) => counts.has(word))
      .map((word) => badge(group, word, figure(counts.get(word)), noun(group, counts.get(word)))),
  );
}

export function markBadges({ marks }) {
  return [...marks].map((mark) => badge("mark", mark));
}

function row(run, query) {
  const { name, flagged } = run.summary;
  const why = commonest(run.summary.why).map(([label]) => label);
  const standings = standingBadges(run.summary);
  const link = el("a", { href: addressOf(run) }, recorded(name, 120));
  const found = () =>
    el("a", { href: `${addressOf(run, run.match.index)}&${new URLSearchParams({ find: query })}` }, "Show the match");
  const unread = run.events[0].stored === null;
  return el(
    "tr",
    el("th", { scope: "row" }, el("div.badges", link, markBadges(run.summary)), query && el("div.fine", found())),
    el(
      "td",
      el(
        "div.badges",
        standings.length ? standings : el("span.fine", unread ? "Cannot be read" : "No answers"),
      ),
    ),
    el("td.number", flagged ? el("strong", figure(flagged)) : unread ? "–" : "0"),
    el(
      "td.why",
      why.slice(0, 2).map((each) => el("div", each)),
      why.length > 2 && el("div.fine", `and ${why.length - 2} more`),
    ),
    el("td.when", minuteOf(run.events[0].time)),
  );
}
