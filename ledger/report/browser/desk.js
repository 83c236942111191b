// The review desk: the queue, one item beside its evidence, or a run.

import { decisionForm } from "./desk-decision.js";
import { keyCard, ownKey } from "./desk-key.js";
import { drawQueue } from "./desk-queue.js";
import { byId, el, fill } from "./dom.js";
import { readRun } from "./record.js";
import { summarise } from "./summary.js";
import { Timeline } from "./timeline.js";

const page = JSON.parse(byId("page").textContent);

function drawRun(key) {
  const run = readRun(page.events);
  run.summary = summarise(run, []);
  const commentary = { ...page.commentary, differences: [] };
  const { item } = page;
  const actions = ([, verdict]) =>
    verdict && verdict.index !== item?.index && el("a.fine", { href: `/desk/items/${verdict.index}` }, "Review");
  const nav = [
    el("a", { href: page.queue }, "← The queue"),
    item && el("a", { href: `/desk/runs/${run.id}` }, "This run's own address"),
    el("a", { href: `/report?run=${run.id}` }, "Check it in a report"),
  ];
  const view = new Timeline(null, commentary, run, null, { nav, actions });
  const follow = () => view.follow(new URLSearchParams(location.hash.slice(1)));
  addEventListener("hashchange", follow);
  if (item) {
    const step = view.steps.find((each) => each.at(-1).index === item.index);
    const asked = run.events.findLast(
      ({ index, body }) => index < item.index && body?.role === "user" && body.scope == null,
    );
    view.root.classList.add("deciding");
    fill(view.root.querySelector("aside"), el("ol.timeline", view.item(step)), decisionForm(page, run, key));
    // The evidence opens at the turn that led to it.
    view.reveal(asked?.index ?? item.index)?.blur();
    scrollTo(0, 0);
  }
  follow();
}

Promise.resolve(page.may_decide ? ownKey(page.name) : null).then((key) => {
  fill(byId("you"), keyCard(page, key));
  if (page.events) drawRun(key);
  else drawQueue(page);
  document.body.dataset.ready = "yes";
});
