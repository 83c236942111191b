// Shows a record, checks it, and follows the address between the overview and a run.

import { drawCharts } from "./charts.js";
import { canCheck, checkRecord } from "./checks.js";
import { addressOf, byId, fill, unfold } from "./dom.js";
import { openPoints } from "./extent.js";
import { Listing } from "./listing.js";
import { drawRates } from "./rates.js";
import { readRecord } from "./record.js";
import { summarise } from "./summary.js";
import { Timeline } from "./timeline.js";
import { glossary } from "./words.js";

export class Report {
  checked = null;
  timeline = null;

  // Both are JSON text. It listens to the window until `signal` is aborted.
  constructor(disclosure, commentary, signal) {
    this.record = readRecord(disclosure);
    this.commentary = JSON.parse(commentary);
    this.runs = new Map(this.record.runs.map((run) => [run.id, run]));
    for (const run of this.record.runs) run.summary = summarise(run, this.commentary.differences);
    this.listing = new Listing([...this.record.runs]);
    drawCharts(this.record.runs, (code) => this.listing.chooseReason(code));
    drawRates(this.record.runs);
    byId("limits").prepend(...openPoints(this.record));
    fill(byId("words"), glossary());
    byId("glossary").hidden = false;
    byId("runs").hidden = Boolean(this.record.part);
    if (this.record.part) byId("overview").before(byId("run"));
    // Without content every total is zero, which would read as nothing wrong.
    byId("findings").hidden = !this.record.hasBodies || Boolean(this.record.part);

    const on = (name, listener) => addEventListener(name, listener, { signal });
    on("hashchange", () => this.follow());
    // A link to the address that is already shown raises no "hashchange".
    on("click", ({ target }) => target.closest("a")?.href === location.href && this.follow());
    on("beforeprint", () => this.preparePrint());
    this.follow();
  }

  async check() {
    await painted();
    if (!(await canCheck())) return null;
    this.checked = await checkRecord(this.record);
    const blamed = new Set(this.checked.problems.map(({ event }) => event?.target ?? event?.run));
    for (const id of blamed) this.runs.get(id)?.summary.marks.add("altered");
    if (blamed.size) this.listing.filter();
    this.timeline?.learn(this.checked);
    return this.checked;
  }

  follow() {
    const address = new URLSearchParams(location.hash.slice(1));
    // Part of a run is too little for an overview, so it is always open, above the audit's answers.
    const { part, runs } = this.record;
    const [run, left] = [part ? runs[0] : this.runs.get(address.get("run")), this.timeline?.run];
    byId("overview").hidden = Boolean(run) && !part;
    byId("run").hidden = !run;
    byId("no-such-run").hidden = Boolean(run) || !address.has("run");
    if (run) {
      if (run !== left) this.timeline = new Timeline(this.record, this.commentary, run, this.checked);
      if (this.timeline.follow(address)) return;
      if (part) return void (address.has("key") && byId("key").focus());
      this.timeline.heading.focus({ preventScroll: true });
      scrollTo(0, 0);
      return;
    }
    this.timeline = null;
    fill(byId("run"));
    const row = left && [...byId("rows").querySelectorAll("a")].find((link) => link.hash === addressOf(left));
    (address.has("key") ? byId("key") : row || (left && byId("runs-title")))?.focus();
  }

  // Paper cannot be clicked, so all that was folded or left for later is opened, and then put back.
  preparePrint() {
    const { shown } = this.listing;
    if (this.timeline) this.timeline.drawAll();
    else this.listing.show(Infinity);
    // Opening one can make another within it.
    const closed = [];
    for (let found; (found = [...document.querySelectorAll("details:not([open], .screen)")]).length; ) {
      found.forEach(unfold);
      closed.push(...found);
    }
    const restore = () => {
      for (const each of closed) each.open = false;
      this.listing.show(shown);
    };
    addEventListener("afterprint", restore, { once: true });
  }
}

// A tab that is out of sight is never painted, and is checked all the same.
function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 500);
  });
}
