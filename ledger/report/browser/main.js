// Reads the record, shows it, checks it, and follows the address between the overview and a run.

import { drawCharts } from "./charts.js";
import { canCheck, checkRecord } from "./checks.js";
import { addressOf, byId, fill, unfold } from "./dom.js";
import { openPoints } from "./extent.js";
import { Listing } from "./listing.js";
import { drawRates } from "./rates.js";
import { readRecord } from "./record.js";
import { announce, announceFailure, watchKey } from "./status.js";
import { summarise } from "./summary.js";
import { Timeline } from "./timeline.js";
import { glossary } from "./words.js";

class Report {
  checked = null;
  timeline = null;

  constructor() {
    this.record = readRecord(byId("disclosure").textContent);
    this.commentary = JSON.parse(byId("commentary").textContent);
    this.runs = new Map(this.record.runs.map((run) => [run.id, run]));
    for (const run of this.record.runs) run.summary = summarise(run, this.commentary.differences);
    this.listing = new Listing([...this.record.runs]);
    drawCharts(this.record.runs, (code) => this.listing.chooseReason(code));
    drawRates(this.record.runs);
    byId("limits").prepend(...openPoints(this.record));
    fill(byId("words"), glossary());
    for (const id of ["runs", "glossary"]) byId(id).hidden = false;
    // Without content every total is zero, which would read as nothing wrong.
    byId("findings").hidden = !this.record.hasBodies;

    addEventListener("hashchange", () => this.follow());
    // A link to the address that is already shown raises no "hashchange".
    addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && this.follow());
    addEventListener("beforeprint", () => this.preparePrint());
    this.follow();

    announce("checking", "idle", "Checking the signatures in this browser…");
    watchKey(this.record, this.check());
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
    const [run, left] = [this.runs.get(address.get("run")), this.timeline?.run];
    byId("overview").hidden = Boolean(run);
    byId("run").hidden = !run;
    byId("no-such-run").hidden = Boolean(run) || !address.has("run");
    if (run) {
      if (run !== left) this.timeline = new Timeline(this.record, this.commentary, run, this.checked);
      if (this.timeline.follow(address)) return;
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

if (!Map.groupBy) {
  announce(
    "unable",
    "idle",
    "This browser is too old to show or check the runs.",
    "Open the page in a current one.",
  );
} else {
  try {
    new Report();
  } catch (error) {
    announceFailure(`Its signed record cannot be read: ${error.message}.`);
  }
}
