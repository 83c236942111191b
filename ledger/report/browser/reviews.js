// People's decisions: how each is attributed, and the reviews that a verdict has had.

import { el, eventLink, recorded } from "./dom.js";
import { badge } from "./words.js";

export function attribution({ signed, token }) {
  const key = /^key (\S+)$/m.exec(signed ?? "")?.[1];
  if (!key) return badge("person", token ? "token" : "named");
  return [badge("person", "signed"), " ", el("code.fine", { title: key }, recorded(key.split("+", 2).join("+")))];
}

// By the index of the verdict, the latest last.
export function reviewsIn(run) {
  run.reviews ??= Map.groupBy(
    run.events.filter((event) => event.type === "review.recorded" && event.body),
    (event) => event.body.verdict,
  );
  return run.reviews;
}

// They come later in the run, so the verdict points to them.
export function reviewLines(run, verdict) {
  return (reviewsIn(run).get(verdict) ?? []).map(({ index, body }) =>
    el(
      "p.fine.reviewed",
      [badge("review", body.outcome), " ", eventLink(run, index, "Reviewed"), " by ", recorded(body.by), " "],
      attribution(body),
      body.note && [" ", recorded(body.note)],
    ),
  );
}
