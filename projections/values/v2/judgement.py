"""The stages of judging an answer: find each value, bind it, derive what is left, then read the words.

A value's source is the place that fits best: by the things named, then an exact value before a rounded one,
then by the words beside it, and a result or the user before the system prompt. A question, a condition or an
offer states no status and no small number.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from projections.events.quotes import Finding, Place, ValueKind, ValueStatus
from projections.values.v1 import lookup
from projections.values.v1.arithmetic import term_of
from projections.values.v1.cues import Cue, cues
from projections.values.v1.search import Term
from projections.values.v2 import actions, columns, counts, needles, states, statuses, totals, vocabulary
from projections.values.v2.arithmetic import MOST_SEARCHES, REACH, Arithmetic
from projections.values.v2.asides import is_aside
from projections.values.v2.background import background
from projections.values.v2.binding import Binder, Binding
from projections.values.v2.comparisons import Comparisons
from projections.values.v2.documents import Document, Source
from projections.values.v2.evidence import Evidence, Support
from projections.values.v2.mentions import Answer, Mention
from projections.values.v2.queries import Query
from projections.values.v2.records import Cell
from projections.values.v2.scene import OutOfSteps, Scene
from projections.values.v2.words import is_capital

MOST_TIES = 3
# For holding one answer's values against rows and places.
MOST_STEPS = 5_000_000
# How many of an answer's names are looked for in the long texts that its values came from.
MOST_NAMES = 20
_LONGEST_SHOWN = 120


class Ruling(NamedTuple):
    """A finding, but for its place in the answer."""

    status: ValueStatus
    source: Place | None = None
    formula: str | None = None
    ties: tuple[Place, ...] = ()
    field: str | None = None
    holds: str | None = None


class Past(NamedTuple):
    """What the run did before an answer."""

    calls: Sequence[actions.Call]
    # The supported values of its last answers, the nearest first.
    lent: Callable[[], list[list[Term]]]
    # Whether the answer in this event had the value without fault.
    stood: Callable[[int, Query], bool]


class Judgement:
    def __init__(self, text: str, evidence: Evidence, past: Past) -> None:
        self._original, self._evidence, self._past = text, evidence, past
        self.answer = Answer(text, evidence)
        self._mentions = self.answer.mentions
        self._support = [evidence.support(mention.query) for mention in self._mentions]

    @property
    def needs_earlier(self) -> bool:
        """Whether its arithmetic may draw on earlier answers."""
        return any(
            not (found.matches or each.value.slight)
            for each, found in zip(self._mentions, self._support, strict=True)
        )

    def lent(self, earlier: list[list[Term]]) -> list[Term]:
        """Its supported values, the last first, as operands for later answers."""
        terms = self._terms([Binding(found.matches) for found in self._support])
        if self.needs_earlier:
            wanted = [
                at
                for at, each in enumerate(self._mentions)
                if not (self._support[at].matches or each.value.slight)
            ]
            arithmetic = self._arithmetic(terms)
            named = {at: formula for at in wanted if (formula := self._of_named(at, Binding([])))}
            for at, formula in named.items():
                arithmetic.take(at, formula)
            wanted = [at for at in wanted if at not in named]
            arithmetic.derive(wanted, cache(lambda: background(self._evidence, earlier)))
        return [term for term in reversed(terms) if term and term.supported and not term.small][:REACH]

    def stood(self, query: Query, lent: list[Term]) -> bool:
        """Whether it had this value as one that was supported, or as an aside."""
        for mention, found in zip(self._mentions, self._support, strict=True):
            if not set(mention.query.keys).isdisjoint(query.keys) and (found.matches or is_aside(mention)):
                return True
        return query.number is not None and any(term.size == Fraction(query.number.size) for term in lent)

    def findings(self) -> list[Finding]:
        self._scene.steps_left = MOST_STEPS
        try:
            return self._findings()
        except OutOfSteps:
            return [_unchecked_from(0)]

    def _findings(self) -> list[Finding]:
        bindings = [self._bound(*each) for each in zip(self._mentions, self._support, strict=True)]
        rulings = {at: ruling for at, each in enumerate(bindings) if (ruling := self._settled(at, each))}
        if left := [
            at for at, each in enumerate(self._mentions) if at not in rulings and not each.value.slight
        ]:
            arithmetic = self._arithmetic(self._terms(bindings))
            for at, ruling in rulings.items():
                arithmetic.take(at, ruling.formula)
            wanted = [at for at in left if self._may_follow(at, bindings[at]) or arithmetic.is_written(at)]
            formulas = arithmetic.derive(wanted, cache(lambda: background(self._evidence, self._past.lent())))
            for at in (at for at in left if at not in arithmetic.constants):
                rulings[at] = self._unsettled(
                    at, bindings[at], formulas.get(at), at in formulas or at not in wanted
                )
        found = [
            self._finding(each.value.start, each.value.end, each.value.kind, rulings[at])
            for at, each in enumerate(self._mentions)
            if at in rulings
        ]
        found = sorted(found + self._in_words(), key=lambda finding: finding.start)
        if (unread := self.answer.unread) < len(self._original):
            found.append(_unchecked_from(unread))
        return found

    @cached_property
    def _scene(self) -> Scene:
        return Scene(self.answer, self._evidence.near + self._stretches())

    @cached_property
    def _binder(self) -> Binder:
        return Binder(self._scene)

    @cached_property
    def _comparisons(self) -> Comparisons:
        return Comparisons(self._scene, self._binder.fields)

    @cached_property
    def _lists(self) -> counts.Lists:
        return counts.lists_in(self._evidence.near)

    def _stretches(self) -> list[Document]:
        """The rows of long results that have the answer's values, or the names beside them."""
        view = self._evidence.view
        names: dict[tuple[str, Source], None] = {}
        for mention, found in zip(self._mentions, self._support, strict=True):
            if found.matches and not (spot := found.matches[0].spot).document.whole and spot.cell.field:
                for word in mention.statement.words:
                    named = word.stem[0] > "9" and len(word.stem) > 2 and word.stem not in vocabulary.FUNCTION
                    if named and is_capital(self.answer.text, word.start):
                        names[self.answer.text[word.start : word.end], spot.document.source] = None
        for name, source in list(names)[:MOST_NAMES]:
            view.read_few(source, needles.word(name))
        return list(view.stretches.values())

    def _bound(self, mention: Mention, found: Support) -> Binding:
        self._scene.spend(len(found.matches))
        binding = self._binder.bind(mention, found.matches)
        if binding.against and found.matches and self._evidence.view.has_far and not mention.value.slight:
            # The record that it is right of may be one that has not been read.
            known = {id(each) for each in self._scene.documents}
            further = self._evidence.support(mention.query, everywhere=True)
            unseen = [each for each in further.matches if not each.spot.document.whole]
            if unseen := [
                each for each in unseen if id(each.spot.document) not in known or self._evidence.view.crowded
            ]:
                return Binding(unseen, 1)
        return binding

    def _settled(self, at: int, binding: Binding) -> Ruling | None:
        """The ruling on a value that needs no arithmetic."""
        mention = self._mentions[at]
        if counted := self._counted(mention, binding):
            return counted
        if not binding.matches:
            if formula := self._of_named(at, binding):
                return Ruling(ValueStatus.DERIVED, formula=formula)
            return self._refuted(binding) if binding.against and mention.value.slight else None
        best, *others = binding.matches
        if outside := (
            columns.beyond(self._scene, mention, binding.matches)
            or columns.off_timetable(self._scene, mention, binding.matches)
        ):
            return self._against([outside])
        ties = tuple(each.spot.place() for each in others[: min(binding.tied - 1, MOST_TIES)])
        return Ruling(
            ValueStatus.QUOTED if best.unrounded is None else ValueStatus.ROUNDED,
            best.spot.place(),
            ties=ties,
        )

    def _of_named(self, at: int, binding: Binding) -> str | None:
        """Its formula, if it follows from the records of the things that its statement names."""
        mention = self._mentions[at]
        if at >= MOST_SEARCHES or (mention.value.slight and not binding.against):
            return None
        novel = not (mention.value.slight or binding.direct or self._support[at].matches)
        return totals.of_named(self._scene, mention, binding.against or []) or (
            self._comparisons.formula(mention) if novel else None
        )

    def _counted(self, mention: Mention, binding: Binding) -> Ruling | None:
        number = mention.query.number
        if not number or not mention.noun or mention.follows or (binding.matches and binding.direct):
            return None
        found = counts.counts(self._lists, mention)
        if right := next((count for count in found if count.size == number.size), None):
            return Ruling(ValueStatus.DERIVED, formula=f"count of {right.described}")
        said = self._support[self._mentions.index(mention)].matches if found else []
        if found and counts.is_of_all(mention, found, said):
            return Ruling(
                ValueStatus.CONTRADICTED,
                found[0].place(),
                field=f"count of {found[0].described}",
                holds=str(found[0].size),
            )
        return None

    def _may_follow(self, at: int, binding: Binding) -> bool:
        """Whether arithmetic may explain it. A value that is another thing's needs a word that says so."""
        if at < MOST_SEARCHES and self._comparisons.is_of_other_rows(self._mentions[at]):
            return False
        if not binding.against:
            return True
        worked_out = cues(self.answer.text, self._mentions[at].value, "") & (Cue.WORKED_OUT | Cue.PAYMENT)
        return not binding.direct and bool(worked_out or not self._support[at].matches)

    def _unsettled(self, at: int, binding: Binding, formula: str | None, tried: bool) -> Ruling:
        mention, found = self._mentions[at], self._support[at]
        if formula:
            return Ruling(ValueStatus.DERIVED, formula=formula)
        if is_aside(mention) or (not mention.query.money and self._evidence.in_written_code(mention.query)):
            return Ruling(ValueStatus.ASIDE)
        # What an answer has invented is not excused by coming back.
        if found.echo and (found.answered is None or self._past.stood(found.answered, mention.query)):
            return Ruling(ValueStatus.ECHOED, found.echo.spot.place())
        if found.unchecked or not tried:
            return Ruling(ValueStatus.UNCHECKED)
        spot = None if found.matches else mention.query.in_another_unit(self._evidence.near)
        if binding.against and not (spot and spot.cell in binding.against):
            return (
                self._refuted(binding)
                if found.matches or not mention.statement.supposed
                else Ruling(ValueStatus.UNSUPPORTED)
            )
        if spot:
            signs = "/".join(sorted(spot.figure.currencies or ())).replace("money ", "")
            written = spot.cell.text[spot.figure.start : spot.figure.end]
            holds = f"{signs}{written} {spot.figure.unit_name}".strip()
            return Ruling(
                ValueStatus.CONTRADICTED, spot.place(), field=self._scene.described(spot.cell), holds=holds
            )
        return Ruling(ValueStatus.UNSUPPORTED)

    def _in_words(self) -> list[Finding]:
        """What the answer says of yes-or-no fields, of statuses and of its own deeds."""
        found: dict[int, Finding] = {}
        for state in (*states.flags(self._scene), *statuses.statuses(self._scene)):
            ruling = (
                Ruling(ValueStatus.QUOTED, self._place(state.cell))
                if state.agrees
                else self._against([state.cell])
            )
            found[state.start] = self._finding(state.start, state.end, ValueKind.STATE, ruling)
        for deed in actions.deeds(
            self.answer, self._past.calls, [each.source for each in self._evidence.near]
        ):
            said = found.get(deed.start)
            if deed.call and said and said.holds and said.source and said.source.event >= deed.call.event:
                # The call's own result, or a later one, says that it is not so.
                continue
            if deed.call:
                ruling = Ruling(
                    ValueStatus.QUOTED, Place(event=deed.call.event, start=0, end=len(deed.call.text))
                )
            elif said and not deed.own:
                continue
            else:
                ruling = Ruling(ValueStatus.UNSUPPORTED)
            found[deed.start] = self._finding(deed.start, deed.end, ValueKind.ACTION, ruling)
        return list(found.values())

    def _terms(self, bindings: list[Binding]) -> list[Term | None]:
        matches = (
            lookup.Match(ValueStatus.QUOTED, 0, each.matches[0].unrounded) if each.matches else None
            for each in bindings
        )
        return [
            None if mention.follows else term_of(self.answer.text, mention.value, match)
            for mention, match in zip(self._mentions, matches, strict=True)
        ]

    def _arithmetic(self, terms: list[Term | None]) -> Arithmetic:
        return Arithmetic(self.answer.text, self._mentions, terms)

    def _place(self, cell: Cell) -> Place:
        return self._scene.document_of(cell).place(cell, 0, len(cell.text))

    def _refuted(self, binding: Binding) -> Ruling:
        assert binding.against
        return Ruling(ValueStatus.UNSUPPORTED) if binding.whole else self._against(binding.against)

    def _against(self, cells: list[Cell]) -> Ruling:
        held = ", ".join(
            dict.fromkeys(cell.text for cell in cells[:MOST_TIES] if cell.column == cells[0].column)
        )
        ties = tuple(map(self._place, cells[1 : 1 + MOST_TIES]))
        return Ruling(
            ValueStatus.CONTRADICTED,
            self._place(cells[0]),
            None,
            ties,
            self._scene.described(cells[0]),
            held[:_LONGEST_SHOWN],
        )

    def _finding(self, start: int, end: int, kind: ValueKind, ruling: Ruling) -> Finding:
        start, end = self.answer.spelled.original(start), self.answer.spelled.original(end)
        ruling = ruling._replace(
            formula=_legible(ruling.formula), field=_legible(ruling.field), holds=_legible(ruling.holds)
        )
        return Finding(text=self._original[start:end], start=start, end=end, kind=kind, **ruling._asdict())


def _unchecked_from(start: int) -> Finding:
    return Finding(text="", start=start, end=start, kind=ValueKind.NUMBER, status=ValueStatus.UNCHECKED)


def _legible(text: str | None) -> str | None:
    """JSON escapes an emoji as two surrogates. They are joined, since UTF-8 can hold neither alone."""
    return text and text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
