"""What a tool says of its own findings: facts, what is absent, coverage and the period held."""

from dataclasses import dataclass

from projections import exactjson
from projections.exactjson import Json
from projections.standing.v1.periods import Span, span_of
from projections.standing.v1.place import Place


@dataclass(frozen=True, slots=True)
class Fact:
    entity: str
    field: str
    value: Json
    provenance: str


@dataclass(frozen=True, slots=True)
class Coverage:
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    cannot_cover: tuple[str, ...] = ()

    @property
    def gaps(self) -> tuple[str, ...]:
        return self.not_checked + self.cannot_cover

    def __bool__(self) -> bool:
        return bool(self.checked or self.gaps)


@dataclass(frozen=True, slots=True)
class Marks:
    facts: tuple[Fact, ...] = ()
    absent: tuple[str, ...] = ()
    coverage: Coverage = Coverage()
    held: Span | None = None
    # The period asked for, as the tool understood an argument such as "last week".
    asked: Span | None = None
    grain: str = ""
    # Where the result as a whole came from. It stands for each fact that names no source of its own.
    provenance: str = ""


NO_MARKS = Marks()


def parse_marks(value: Json) -> Marks:
    """Raises ValueError, naming the place."""
    marks = Place(value).only("facts", "absent", "coverage", "period", "provenance").readable()
    coverage = marks["coverage"].only("checked", "not_checked", "cannot_cover")
    provenance = marks["provenance"].text("")
    period = marks["period"]
    detailed = isinstance(period.value, dict) and period.only("from", "to", "grain", "asked")
    bounded = period["from"].given or period["to"].given if detailed else period.given
    return Marks(
        facts=tuple(_fact(fact, provenance) for fact in marks["facts"].elements()),
        absent=marks["absent"].texts(),
        coverage=Coverage(*(coverage[key].texts() for key in ("checked", "not_checked", "cannot_cover"))),
        held=_span(period) if bounded else None,
        asked=_span(period["asked"]) if detailed and period["asked"].given else None,
        grain=period["grain"].text("") if detailed else "",
        provenance=provenance,
    )


def read_marks(text: str | None) -> Marks | None:
    """The marks of a recorded result. None if they cannot be read."""
    try:
        return NO_MARKS if text is None else parse_marks(exactjson.loads(text))
    except ValueError:
        return None


def _fact(fact: Place, provenance: str) -> Fact:
    fact.only("entity", "field", "value", "provenance")
    if not isinstance(fact.value, dict) or "value" not in fact.value:
        raise fact.wrong("needs an entity, a field and a value.")
    return Fact(
        fact["entity"].name(), fact["field"].text(), fact["value"].value, fact["provenance"].text(provenance)
    )


def _span(period: Place) -> Span:
    span = span_of(period.value)
    if span is None:
        raise period.wrong('must be ISO 8601 and in order, as in {"from": "2031-01-01", "to": "2031-03-31"}.')
    return span
