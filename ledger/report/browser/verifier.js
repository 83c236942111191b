// The verifier page: it hands the reader's file and key to the audit, and shows what comes back.

import { byId, fill } from "./dom.js";
import { Report } from "./report.js";
import { announce } from "./status.js";

const FIELDS = ["key", "witnesses", "reviewers", "since"];

class Verifier {
  // Replies to any but the latest check are dropped, so that no answer is shown beside another file or key.
  latest = 0;
  waiting = false;
  shown = new AbortController();

  constructor() {
    this.start();
    byId("given").addEventListener("submit", (event) => {
      event.preventDefault();
      this.check();
    });
    byId("file").addEventListener("change", () => this.check());
    for (const id of FIELDS) {
      byId(id).addEventListener("input", ({ inputType }) =>
        inputType === "insertFromPaste" ? this.check() : this.clear("Press Check when you are ready."),
      );
    }
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      const first = new DataTransfer();
      first.items.add(event.dataTransfer.files[0]);
      byId("file").files = first.files;
      this.check();
    });
    this.check();
  }

  // It begins loading at once, so that it is ready by the time that the reader is.
  start() {
    const files = Object.fromEntries(
      Array.from(document.querySelectorAll("[data-file]"), (each) => [each.dataset.file, each.textContent]),
    );
    this.worker = new Worker(`data:text/javascript;base64,${files["worker.js"]}`, { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = ({ message }) => this.hear({ crash: message ?? "the page could not start its audit" });
    this.worker.postMessage({ files });
  }

  clear(why) {
    this.latest += 1;
    this.waiting = false;
    this.shown.abort();
    fill(byId("shown"));
    byId("progress").hidden = true;
    announce("waiting", "idle", "Nothing has been checked.", why);
  }

  check() {
    const [file] = byId("file").files;
    const terms = Object.fromEntries(FIELDS.map((id) => [id, byId(id).value]));
    this.clear(file ? "Paste the log's key." : "Give a file and the log's key.");
    if (!file || !terms.key.trim()) return;
    if (!this.worker) this.start();
    this.waiting = true;
    this.worker.postMessage({ turn: this.latest, file, terms });
    this.advance(this.loading ?? "Reading the file");
  }

  hear({ turn, loading, step, done, total, result, crash }) {
    if (loading !== undefined) this.loading = loading;
    if (crash) {
      this.worker?.terminate();
      this.worker = null;
      this.clear();
      announce("unable", "note", "It could not be checked here.", `That says nothing of the file: ${crash}`);
    } else if (this.waiting && (loading || turn === this.latest)) {
      if (result) this.show(JSON.parse(result));
      else this.advance(loading ?? step, done, total);
    }
  }

  advance(step, done, total) {
    const bar = byId("progress");
    bar.hidden = false;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    announce("checking", "idle", `${step}…`);
  }

  show({ state, tone, heading, detail, html, disclosure, commentary }) {
    this.clear();
    history.replaceState(null, "", "#");
    // It is our own template's, in which recorded text is escaped.
    byId("shown").innerHTML = html;
    this.shown = new AbortController();
    announce(state, tone, heading, detail);
    if (!disclosure) return;
    // The views check what they show for themselves, and hold the runs of a report to one another.
    const { signal } = this.shown;
    new Report(disclosure, commentary, signal).check().then((checked) => {
      const [problem] = checked?.problems ?? [];
      if (problem && !signal.aborted) announce("failed", "bad", "FAILED. Do not rely on this file.", problem.message);
    });
  }
}

if (Map.groupBy && globalThis.WebAssembly) new Verifier();
else announce("unable", "note", "This browser is too old.", "Open the page in a current one.");
