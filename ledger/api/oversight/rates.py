"""How often answers are flagged, by a label or by month, and what people made of those flags."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from ledger.api import records
from ledger.api.connection import Connection
from ledger.api.content import as_name
from ledger.api.oversight import choice
from ledger.explain.periods import Dates, Where
from ledger.explain.rates import Rate, rate_of
from ledger.store.history import labels_of
from ledger.store.tables import Session
from ledger.store.views import RunRow
from projections.events.reviews import ReviewOutcome
from projections.events.standing import AnswerStanding, AnswerVerdict


@dataclass(frozen=True)
class StatsGroup:
    # None for the runs that lack the label.
    name: str | None
    runs: int
    # Without those of sub-agents.
    answers: int
    flagged: Rate | None
    not_assessed: int
    # By each answer's latest review.
    review_counts: dict[str, int]


def stats(connection: Connection, by: str, where: Where) -> list[StatsGroup]:
    key, groups = as_name(by, "label to group by"), defaultdict[str | None, Counter[str]](Counter)
    for row in choice.chosen(connection, where):
        if row.erased is None:
            counts = groups[connection.read(partial(_group_of, row, key, where))]
            counts["runs"] += 1
            for each in records.verdicts(
                connection, [row], lambda verdict: isinstance(verdict, AnswerVerdict)
            ):
                if each.scope is None:
                    counts.update(
                        ["answers", each.outcome, *["flagged"] * each.adverse, *_last(each.reviews)]
                    )
    return [
        StatsGroup(
            name,
            counts["runs"],
            counts["answers"],
            rate_of(counts["flagged"], counts["answers"]),
            counts[AnswerStanding.NOT_ASSESSED],
            {outcome.value: counts[outcome] for outcome in ReviewOutcome},
        )
        for name, counts in sorted(groups.items(), key=lambda pair: (pair[0] is None, pair[0]))
    ]


def _last(reviews: Sequence[records.Review]) -> list[str]:
    return [review.outcome for review in reviews[-1:]]


def _group_of(row: RunRow, key: str, where: Where, session: Session) -> str | None:
    if key == "month":
        period = choice.period_of(session, row)
        return (period.recorded if where.dates == Dates.RECORDED else period.happened)[0][:7]
    return " + ".join(sorted(labels_of(session, row).get(key, ()))) or None
