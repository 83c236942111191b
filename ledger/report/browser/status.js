// Says what the browser's checks came to, and holds the log to the key that the reader pastes.

import { addressOf, byId, counted, el, facts, figure, fill, minuteOf } from "./dom.js";
import { extentLine } from "./extent.js";
import { parseKey } from "./notes.js";

const MOST_PROBLEMS = 20;

export function announce(state, tone, heading, ...rest) {
  document.body.dataset.check = state;
  const banner = byId("status");
  banner.className = `banner ${tone}`;
  fill(banner, el("p.column", el("strong", heading), " ", rest));
}

export function announceFailure(why) {
  announce("failed", "bad", "FAILED. Do not rely on this page.", why);
}

function announceUnable() {
  announce(
    "unable",
    "idle",
    "Not checked in this browser.",
    "It cannot check Ed25519 signatures here. Use a current browser, and open the page from disk or over HTTPS.",
  );
}

// `checking` resolves to what `checkRecord` found, or to null if the browser cannot check.
export function watchKey(record, checking) {
  const field = byId("key");
  const asWritten = [...byId("question-signer").children];
  let latest = 0;
  const update = async () => {
    const turn = ++latest;
    const checked = await checking;
    if (!checked) {
      announceUnable();
      return;
    }
    const given = field.value.replace(/\s+/g, "");
    const key = given ? await parseKey(given).catch((error) => error) : null;
    if (turn !== latest) return;
    fill(byId("question-signer"), asWritten);
    conclude(record, checked, key);
  };
  byId("key-form").addEventListener("submit", (event) => {
    event.preventDefault();
    update();
  });
  field.addEventListener("change", update);
  field.addEventListener("paste", () => setTimeout(update));
  checking.then((checked) => checked && describe(record, checked)).then(update);
}

function conclude(record, { keys, problems }, key) {
  const say = (tone, label, ...text) => fill(byId("key-result"), el(`span.badge.${tone}`, label), " ", text);
  const events = counted(record.events.length, "event");
  const place = keys.findIndex(({ vkey }) => vkey === key?.vkey);
  const unreadable = key instanceof Error;
  byId("key").setAttribute("aria-invalid", unreadable);
  fill(byId("key-result"));
  const open = [...byId("limits").children].find((limit) => limit.textContent.startsWith("Who the signer is"));
  if (open) open.hidden = place >= 0 && !problems.length;
  if (unreadable) say("warn", "Not a key", `That could not be read: ${key.message}.`);

  if (problems.length) {
    announceFailure(["It is not what was signed. ", problemText(record, problems[0])]);
  } else if (!key || unreadable) {
    const link = el("a.screen", { href: "#key" }, "Paste your key to confirm the signer.");
    announce(
      "agrees",
      "note",
      "Checked in this browser, signer not confirmed.",
      `The ${events} here match the key that this file names.`,
      extentLine(record),
      " ",
      link,
    );
  } else if (place < 0) {
    say("bad", "Wrong key", "This log was not signed by it. Your key's fingerprint is ", fingerprint(key));
    answerSigner("bad", "No", "It was not signed with the key that you pasted.");
    announceFailure("It was not signed by the key that you gave.");
  } else {
    say(
      "good",
      "Confirmed",
      place === keys.length - 1
        ? "Your key signed this log."
        : "Your key signed this log, then handed over to the key below. Later events rest on that one.",
    );
    const by = place === keys.length - 1 ? "" : ", or one to which it handed over";
    answerSigner("good", "Yes", `It was signed with the key that you pasted${by}.`);
    const tone = document.body.dataset.audit === "passed" ? "good" : "note";
    announce(
      "confirmed",
      tone,
      "Checked in this browser against your key.",
      `The signatures, hashes and proofs of the ${events} here hold.`,
      extentLine(record),
    );
  }
}

// The template answered for the report's author. Once the reader gives a key, the answer is theirs.
function answerSigner(tone, label, meaning) {
  const card = byId("question-signer");
  const answer = el("p", el(`span.badge.large.${tone}`, label));
  fill(
    card,
    card.firstElementChild,
    answer,
    el("p", meaning),
    el("p.fine", "Checked just now, in this browser."),
  );
}

function fingerprint(key) {
  return el(
    "code.grouped",
    key.fingerprint.match(/.{8}/g).map((group) => el("span", group)),
  );
}

function problemText(record, { event, message }) {
  if (!event) return message;
  const run = record.runs.find(({ id }) => id === (event.target ?? event.run));
  const name = `Event ${event.index}`;
  return [run ? el("a", { href: addressOf(run, event.index) }, name) : name, `: ${message}`];
}

// What the template said of the key and the checkpoint is replaced by what the checked bytes say.
function describe(record, { keys, problems }) {
  const { size, root } = record.checkpoint;
  const [current, ...earlier] = keys.toReversed();
  const identity = facts([
    ["Key fingerprint", current && fingerprint(current)],
    ["Earlier keys", earlier.length > 0 && earlier.map((key) => el("div", fingerprint(key)))],
    ["Checkpoint", [counted(size, "entry", "entries"), ", root ", el("code", root)]],
    [
      "In this page",
      record.events.length === size ? "Every entry" : `${figure(record.events.length)} of those entries`,
    ],
    // A page written today can be of a copy that stopped long ago.
    ["Latest of them", record.events.length > 0 && `${minuteOf(record.events.at(-1).time)} UTC`],
  ]);
  fill(byId("origin"), el("bdi", record.checkpoint.origin));
  fill(byId("identity"), [...identity.children]);
  fill(
    byId("problems"),
    problems.slice(0, MOST_PROBLEMS).map((problem) => el("li", problemText(record, problem))),
    problems.length > MOST_PROBLEMS && el("li", `And ${figure(problems.length - MOST_PROBLEMS)} more.`),
  );
}
