// The totals and the two charts. Each figure that a bar stands for is also there as text.

import { button, byId, counted, el, figure, fill, folded, minuteOf, table } from "./dom.js";
import { commonest } from "./summary.js";
import { WORDS, wordFor } from "./words.js";

const STANDINGS = Object.keys(WORDS.answer);
const MOST_BARS = 31;
const MOST_REASONS = 6;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const A_MONDAY = 4 * DAY;

function every(name, span, length, origin = 0) {
  return {
    name,
    slot: (time) => Math.floor((Date.parse(time) - origin) / span),
    label: (slot) => minuteOf(new Date(slot * span + origin).toISOString()).slice(0, length),
  };
}

const PERIODS = [
  every("minute", MINUTE, 16),
  every("ten minutes", 10 * MINUTE, 16),
  every("hour", 60 * MINUTE, 16),
  every("day", DAY, 10),
  every("week", 7 * DAY, 10, A_MONDAY),
  {
    name: "month",
    slot: (time) => time.slice(0, 4) * 12 + (time.slice(5, 7) - 1),
    label: (slot) => `${Math.floor(slot / 12)}-${String((slot % 12) + 1).padStart(2, "0")}`,
  },
  { name: "year", slot: (time) => Number(time.slice(0, 4)), label: String },
];

export function drawCharts(runs, chooseReason) {
  const answers = runs
    .flatMap((run) => run.summary.answers)
    .sort((a, b) => (a.time > b.time) - (a.time < b.time));
  const count = (...standings) => answers.filter((answer) => standings.includes(answer.standing)).length;
  const flagged = runs.filter((run) => run.summary.flagged).length;
  const erased = runs.filter((run) => run.erasure).length;
  const passed = answers.filter(({ standing }) => ["consistent", "known"].includes(standing));
  const asserted = passed.filter((answer) => answer.asserted).length;
  const also = (number, words) => (number ? `, ${figure(number)}\xa0${words}` : "");
  const totals = [
    ["Runs", runs.length, `${figure(flagged)} with something flagged${also(erased, "erased and unread")}`],
    ["Answers in doubt", count("ask", "not-sure"), "not sure, or waiting", "bad"],
    ["Answers not assessed", count("not-assessed"), "nothing could be confirmed", "idle"],
    [
      "Answers that passed",
      passed.length,
      `of ${figure(answers.length)} in all${also(asserted, "only as asserted")}`,
      "good",
    ],
  ];
  const delegated = runs.flatMap((run) => [...run.summary.delegated]);
  const sum = (counts) => counts.reduce((total, [, each]) => total + each, 0);
  const doubted = sum(delegated.filter(([standing]) => standing === "not-sure"));
  if (delegated.length)
    totals.push(["Sub-agents' answers", sum(delegated), `${figure(doubted)} in doubt, counted apart`]);
  const statuses = runs.flatMap((run) => [...run.summary.statuses.values()]);
  const byStatus = Map.groupBy(statuses, (status) => status);
  const parts = Object.keys(WORDS.status)
    .filter((status) => byStatus.has(status))
    .map((status) => [figure(byStatus.get(status).length), wordFor("status", status).label.toLowerCase()])
    .map((part) => part.join("\xa0"));
  if (statuses.length) totals.push(["Sourced claims", statuses.length, parts.join(", ")]);
  fill(
    byId("totals"),
    totals.map(([name, total, remark, tone = "plain"]) =>
      el(
        `div.card.${total ? tone : "plain"}`,
        el("dt", name),
        el("dd.total", figure(total)),
        el("dd.fine", remark),
      ),
    ),
  );
  fill(
    byId("standings"),
    answers.length ? standingsChart(answers) : el("p.empty", "These runs have no answers."),
  );
  fill(byId("reasons"), reasonsChart(runs, chooseReason));
}

// An import records its answers within moments, so those are charted in their order.
function barsOf(answers) {
  const [first, last] = [answers[0].time, answers.at(-1).time];
  if (!(Date.parse(last) - Date.parse(first) >= 5 * MINUTE)) {
    const each = Math.ceil(answers.length / 24);
    const bars = Array.from({ length: Math.ceil(answers.length / each) }, (_, at) => {
      const within = answers.slice(at * each, (at + 1) * each);
      const [from, to] = [at * each + 1, at * each + within.length];
      return { label: from === to ? `Answer ${from}` : `Answers ${from}–${to}`, answers: within };
    });
    return { caption: "In order, as all were recorded within five minutes.", bars };
  }
  const period = PERIODS.find(({ slot }) => slot(last) - slot(first) < MOST_BARS) ?? PERIODS.at(-1);
  const [start, slots] = [period.slot(first), Map.groupBy(answers, (answer) => period.slot(answer.time))];
  const bars = Array.from({ length: period.slot(last) - start + 1 }, (_, at) => ({
    label: period.label(start + at),
    answers: slots.get(start + at) ?? [],
  }));
  return { caption: `Answers recorded each ${period.name}.`, bars };
}

function standingsChart(answers) {
  const { caption, bars } = barsOf(answers);
  const present = STANDINGS.filter((standing) => answers.some((answer) => answer.standing === standing));
  const labels = present.map((standing) => wordFor("answer", standing).label);
  const swatch = (standing) => el(`span.swatch.${wordFor("answer", standing).tone}`);
  const rows = bars.map((bar) =>
    present.map((each) => bar.answers.filter((a) => a.standing === each).length),
  );
  const tallest = Math.max(...bars.map((bar) => bar.answers.length));
  const columns = rows.map((counts, at) => {
    const parts = counts.map((count, place) => {
      const part = count > 0 && swatch(present[place]);
      if (part) part.style.height = `${(100 * count) / tallest}%`;
      return part;
    });
    const title = `${bars[at].label}: ${counts.map((count, place) => `${count} ${labels[place].toLowerCase()}`).join(", ")}`;
    return el("div.bar", { title }, parts);
  });
  return [
    el("p.fine", caption),
    el(
      "div.plot",
      { role: "img", "aria-label": `Standings of ${counted(answers.length, "answer")}. The figures follow.` },
      el("div.scale", el("span", figure(tallest)), el("span", "0")),
      el("div.bars", columns),
      el("div.axis", el("span", bars[0].label), bars.length > 1 && el("span", bars.at(-1).label)),
    ),
    el(
      "ul.legend",
      present.map((standing, at) => el("li", swatch(standing), labels[at])),
    ),
    folded(
      "The figures",
      () =>
        table(
          ["When", ...labels],
          rows.map((counts, at) => [bars[at].label, ...counts]),
        ),
      ".screen",
    ),
  ];
}

function reasonsChart(runs, choose) {
  const counts = new Map();
  for (const run of runs) {
    for (const [code, count] of run.summary.reasons) counts.set(code, (counts.get(code) ?? 0) + count);
  }
  const ranked = commonest(counts);
  if (!ranked.length) return el("p.empty", "No check gave a reason.");
  const list = (reasons) =>
    el(
      "ol.reasons",
      reasons.map(([code, count]) => {
        const bar = el("span.length");
        bar.style.width = `${(100 * count) / ranked[0][1]}%`;
        const name = button(".link", wordFor("reason", code).label, () => choose(code));
        return el("li", name, el("span.number", figure(count)), bar);
      }),
    );
  const rest = ranked.slice(MOST_REASONS);
  return [
    el(
      "p.fine",
      "The number of verdicts that give each reason. ",
      el("span.screen", "Choose one to list its runs."),
    ),
    list(ranked.slice(0, MOST_REASONS)),
    rest.length > 0 && folded(counted(rest.length, "other reason"), () => list(rest)),
  ];
}
