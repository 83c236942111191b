"""What one trace holds. It depends on which spans there are, never on their order."""

from collections.abc import Iterable
from functools import cached_property

from ledger.importers.labels import Labels, label, merged
from ledger.importers.traces.conventions.convention import Kind
from ledger.importers.traces.conventions.table import kind_of, labels_of
from ledger.importers.traces.spans import whole_spans
from ledger.importers.traces.tree import Tree
from projections.events.traces import SpanReceived

# Which conversation it is, and whose. The outermost span says, since a sub-agent may have ids of its own.
_IDENTITY = ("thread", "subject")


class Trace:
    def __init__(self, stored: list[SpanReceived]) -> None:
        self.id = stored[0].trace
        self.stored = stored
        self.spans = whole_spans(stored)
        self.start = min((span.start for span in self.spans if span.start), default=0)

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.spans)

    @cached_property
    def labels(self) -> Labels:
        each = [(span, labels_of(span)) for span in self.spans]
        found = merged(
            pair
            for span, labels in each
            for pair in labels
            if pair[0] != "model" or kind_of(span) is Kind.MODEL
        )
        return tuple(
            (key, value) for key, value in found if key not in _IDENTITY or value == label(found, key)
        )

    @property
    def thread(self) -> str | None:
        return label(self.labels, "thread")

    @property
    def subject(self) -> str | None:
        return label(self.labels, "subject")


def traces_of(spans: Iterable[SpanReceived]) -> list[Trace]:
    """In the order in which they began."""
    grouped: dict[str, list[SpanReceived]] = {}
    for span in spans:
        grouped.setdefault(span.trace, []).append(span)
    return sorted(map(Trace, grouped.values()), key=lambda trace: trace.start)
