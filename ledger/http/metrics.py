"""What `/metrics` tells Prometheus. No label holds a run's name, or anything else that was recorded."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

from ledger.api.ledger import Ledger, connection_of
from ledger.errors import ConflictError
from ledger.http.schedule import Voucher
from projections.events.base import VERDICT
from projections.events.standing import AnswerStanding, AnswerVerdict, CallAction, CallVerdict

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    """Counts are of the whole log, whoever wrote it, and are brought up to date when they are asked for."""

    def __init__(self, log: Ledger, vouchers: Sequence[Voucher] = ()) -> None:
        self._log, self._registry = log, CollectorRegistry()
        own: dict[str, Any] = {"namespace": "claimledger", "registry": self._registry}
        self._answers = Counter("answers", "Answers, by standing.", ["standing"], **own)
        self._calls = Counter("calls", "Verdicts on calls, by action.", ["action"], **own)
        self._reasons = Counter("reasons", "Reasons in those verdicts, by code.", ["code"], **own)
        self._waiting = Gauge("waiting_calls", "Calls that wait for a person.", **own)
        self._events = Gauge("events", "The size of the log.", **own)
        commits = Histogram(
            "commit_seconds", "This server's commits, waiting included.", buckets=_SECONDS, **own
        )
        connection_of(log).timed = commits.observe
        labels = ["kind", "url"]
        working = Gauge("voucher_working", "0 if it failed when last asked.", labels, **own)
        answered = Gauge("voucher_success_timestamp_seconds", "When it last answered.", labels, **own)
        for each in vouchers:
            working.labels(each.kind, each.url).set_function(each.working)
            answered.labels(each.kind, each.url).set_function(partial(getattr, each, "succeeded"))
        for standing in AnswerStanding:
            self._answers.labels(standing.value)
        self._counted = -1
        # For each run in which a call may wait: its size when that was last worked out, and how many did.
        self._waits: dict[str, tuple[int, int]] = {}
        self._counting = threading.Lock()

    def text(self) -> bytes:
        with self._counting:
            for event in self._log.follow(self._counted, types=VERDICT, timeout=0):
                self._count(event.run, event.body)
                self._counted = event.index
            waits = {run: self._waiting_in(run, *known) for run, known in self._waits.items()}
            self._waits = {run: known for run, known in waits.items() if known[1]}
            self._waiting.set(sum(count for _, count in self._waits.values()))
            self._events.set(self._log.size)
            return generate_latest(self._registry)

    def _count(self, run: str, verdict: object) -> None:
        if isinstance(verdict, AnswerVerdict):
            self._answers.labels(verdict.standing.value).inc()
        elif isinstance(verdict, CallVerdict):
            self._calls.labels(verdict.action.value).inc()
            if verdict.action is CallAction.WAIT:
                self._waits[run] = 0, 0
        else:
            return
        for reason in verdict.reasons:
            self._reasons.labels(reason.code.value).inc()

    def _waiting_in(self, run: str, size: int, count: int) -> tuple[int, int]:
        summary = self._log.summary(run)
        # It may be erased at any time.
        with suppress(ConflictError):
            same = summary.events == size and not summary.erased
            return summary.events, count if same else len(self._log.run(run).waiting())
        return size, 0
