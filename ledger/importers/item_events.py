"""Turns items into events of a run, and back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import PurePath

from ledger.importers.items import UNKNOWN_TOOL, Answer, Call, Gap, Item, Result, Said, opens_as_error
from ledger.importers.jsonvalues import parsed, written
from ledger.importers.labels import Labels
from ledger.importers.thread import Thread
from ledger.rules.bodies import answer_served, call_requested
from ledger.store.history import StoredHistory, labels_of
from ledger.store.rehearsal import Recorded, Recording
from ledger.store.views import RunRow, Views
from projections.events.base import Input
from projections.events.conversation import GapNoted, MessageRecorded, Missing, ResultServed, Role
from projections.events.encoding import bytes_of
from projections.events.runs import HAPPENED, Imported, Label, RunLabelled, RunOpened
from projections.events.standing import AnswerServed, CallRequested, RulesDeclared

_NO_RESULT = "a tool's result that was not captured"
_NO_ARGUMENTS = "a call's arguments that were not captured"
_LONGEST_NAME = 40


@dataclass
class Written:
    """What became of one conversation or trace. With no `name`, nothing was recorded."""

    name: str | None = None
    opened: bool = False
    erased: bool = False
    # The runs in which release 1.0 holds another reading of it.
    misread: tuple[str, ...] = ()
    events: list[Recorded] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    # The id of the run that holds it, new or not; and how many answers it has, if that run holds more.
    run: str | None = None
    answers: int | None = None
    # Its spans are stored, and may have to be settled.
    has_spans: bool = False


class Appender:
    """Works within one commit. `rules` are declared in each run that it opens, and `system` is its prompt."""

    def __init__(self, transaction: Recording, rules: str | None = None, system: str | None = None) -> None:
        self.transaction = transaction
        self._rules, self._system = rules, system
        # Spacing and the order of keys do not make other rules.
        self._rulebook = sha256(bytes_of(written(parsed(rules), sort=True))).hexdigest()
        if system is not None:
            self._rulebook += " " + sha256(bytes_of(system)).hexdigest()

    def filed(self, tag: str) -> list[tuple[RunRow, int]]:
        """The runs filed under a keyed hash, each with the index of the event that filed it."""
        views = Views(self.transaction.session())
        return [(row, found.index) for found in views.find(tag) if (row := views.run(found.run))]

    def holder(self, tag: str) -> RunRow | None:
        """The first run filed under a keyed hash that is whole and under these rules.

        Thousands may hold the same greeting, so it looks no further than it must.
        """
        views, limit = Views(self.transaction.session()), 1
        while True:
            found = views.find(tag, limit)
            for each in found[limit // 2 :]:
                if (row := views.run(each.run)) and row.erased is None and self.under_these_rules(row):
                    return row
            if len(found) < limit:
                return None
            limit *= 2

    def rules_tag(self, run: str) -> str:
        """To be filed with a new run, so that `under_these_rules` knows it."""
        return self.transaction.tag("import rules", f"{run} {self._rulebook}")

    def under_these_rules(self, run: RunRow) -> bool:
        return bool(Views(self.transaction.session()).find(self.rules_tag(run.id)))

    def open(self, name: str, imported: Imported) -> tuple[str, str]:
        """Gives the run's id and its name, which has a number added if it was taken."""
        free = self.free_name(name)
        run = self.transaction.open_run(free, imported)
        if self._rules is not None:
            self.transaction.append(run, RulesDeclared(rules=self._rules, retrospective=True))
        if self._system is not None:
            self.transaction.append(run, MessageRecorded(role=Role.SYSTEM, text=self._system))
        return run, free

    def free_name(self, name: str) -> str:
        free, number = name, 1
        while self.transaction.run_named(free):
            # Doubling keeps this quick when one name has been used a great many times.
            number = number + 1 if number < 8 else max(number * 2, self.transaction.size)
            free = f"{name}.{number}"
        return free

    def name_of(self, run: RunRow) -> str:
        opened = StoredHistory(run, self.transaction.session).event(run.first)
        return opened.body.name if opened and isinstance(opened.body, RunOpened) else run.id

    def append(self, run: str, items: Sequence[Item], start: int, calls: dict[int, int]) -> list[Recorded]:
        """Record the items from `start` on. `calls` has the event of each earlier call, by position."""
        events: list[Recorded] = []
        calls = dict(calls)
        if start < len(items):
            self.transaction.raise_versions(run)
        for position in range(start, len(items)):
            item = items[position]
            if body := _body(item, items, calls, self._rules):
                events.append(self.transaction.append(run, body))
            if isinstance(item, Call):
                calls[position] = index = events[-1].event.index
                if item.arguments is None:
                    gap = GapNoted(
                        missing=Missing.ARGUMENTS, detail=_NO_ARGUMENTS, tool=item.tool, call=index
                    )
                    events.append(self.transaction.append(run, gap))
        return events

    def label(self, run: str, labels: Labels, *, new: bool = False) -> None:
        """Give the run those of these labels that it lacks. It keeps the first time that it `happened`."""
        row = None if new or not labels else Views(self.transaction.session()).run(run)
        held = labels_of(self.transaction.session(), row) if row else {}
        wanted = [
            Label(key=key, value=value) for key, value in labels if not (key == HAPPENED and key in held)
        ]
        if held:
            stored = self.transaction.redacted(run, RunLabelled(labels=tuple(wanted)))
            assert isinstance(stored, RunLabelled)
            wanted = [each for each in stored.labels if each.value not in held.get(each.key, ())]
        if wanted:
            self.transaction.append(run, RunLabelled(labels=tuple(wanted)))

    def recorded(self, run: RunRow) -> tuple[Thread, dict[int, int]]:
        """The run's conversation as it stands, and the event of each call in it, by position."""
        thread, positions = Thread(), dict[int | None, int]()
        models = (MessageRecorded, AnswerServed, CallRequested, ResultServed, GapNoted)
        for event in StoredHistory(run, self.transaction.session).events([model.TYPE for model in models]):
            match body := event.body:
                case MessageRecorded():
                    thread.add(Said(body.role, body.text, scope=body.scope))
                case AnswerServed():
                    thread.add(Answer(body.text, scope=body.scope))
                case CallRequested():
                    call = Call(body.tool, body.arguments, body.call_id, scope=body.scope)
                    positions[event.index] = thread.add(call)
                case ResultServed():
                    result = Result(body.result, tool=body.tool, scope=body.scope, from_scope=body.from_scope)
                    thread.add(replace(result, call=positions.get(body.call)))
                case GapNoted(detail=detail) if detail == _NO_RESULT:
                    thread.add(Result(None, tool=body.tool, call=positions.get(body.call)))
                case GapNoted():
                    thread.add(Gap(body.missing, body.detail, body.tool))
        return thread, {position: index for index, position in positions.items() if index is not None}


def short_name(text: str) -> str:
    """Fit to be typed as a run's name."""
    kept = "".join([each if each.isalnum() or each in "._" else "-" for each in text[:_LONGEST_NAME]])
    return kept.strip("-.") or "import"


def file_name(path: str) -> str:
    """Without its folders, which say nothing of the conversation and much of the machine."""
    return PurePath(path).name


def _body(item: Item, items: Sequence[Item], calls: dict[int, int], rules: str | None) -> Input | None:
    match item:
        case Said():
            return MessageRecorded(role=item.role, text=item.text, source_time=item.time, scope=item.scope)
        case Answer():
            return _scoped(answer_served(rules, item.text, source_time=item.time), item.scope)
        case Call():
            arguments = "{}" if item.arguments is None else item.arguments
            call = call_requested(rules, item.tool, arguments, call_id=item.id, source_time=item.time)
            return _scoped(call, item.scope)
        case Gap():
            return GapNoted(missing=item.missing, detail=item.detail, tool=item.tool, source_time=item.time)
        case Result():
            made = None if item.call is None else items[item.call]
            return _result(item, made, None if item.call is None else calls.get(item.call))
    return None


def _scoped(body: Input, scope: str | None) -> Input:
    return body if scope is None else body.model_copy(update={"scope": scope})


def _result(result: Result, made: Item | None, call: int | None) -> Input:
    if result.text is None:
        return GapNoted(
            missing=Missing.RESULT, detail=_NO_RESULT, tool=result.tool, call=call, source_time=result.time
        )
    arguments = made.arguments if isinstance(made, Call) else result.arguments
    return ResultServed(
        tool=result.tool or UNKNOWN_TOOL,
        arguments="{}" if arguments is None else arguments,
        result=result.text,
        failed=result.failed or opens_as_error(result.text),
        call=call,
        source_time=result.time,
        scope=result.scope,
        from_scope=result.from_scope,
    )
