// A report's page: it shows the record that it holds, and checks that against the reader's key.

import { byId } from "./dom.js";
import { Report } from "./report.js";
import { announce, announceFailure, watchKey } from "./status.js";

if (!Map.groupBy) {
  announce(
    "unable",
    "idle",
    "This browser is too old to show or check the runs.",
    "Open the page in a current one.",
  );
} else {
  try {
    const report = new Report(byId("disclosure").textContent, byId("commentary").textContent);
    announce("checking", "idle", "Checking the signatures in this browser…");
    watchKey(report.record, report.check());
  } catch (error) {
    announceFailure(`Its signed record cannot be read: ${error.message}.`);
  }
}
