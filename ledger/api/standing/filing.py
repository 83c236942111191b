"""What is filed beside calls and answers: steps, the model's findings, and a classifier's views."""

from collections.abc import Iterable, MutableMapping
from typing import Any

from ledger.api.content import as_content, as_name, as_text
from ledger.api.receipts import Receipt, id_of
from ledger.api.run_base import RunBase
from ledger.api.standing.step_tracking import Step
from ledger.errors import InputError
from projections import exactjson
from projections.events.standing import FindingFiled, ResultJudged, StepRecorded

Receipts = Iterable[Receipt | str] | Receipt | str


class Filing(RunBase):
    def step(self, name: str, state: MutableMapping[str, Any] | None = None) -> Step:
        """For `with` or `async with`, which gives a view of `state` that notes what is read and written.

        The step is recorded when the block ends. If the block raises, the step does not count as done.
        """
        name = as_name(name, "step's name")
        return Step(
            {} if state is None else state,
            lambda read, wrote, failed: self.record_step(name, read=read, wrote=wrote, failed=failed),
        )

    def record_step(
        self, name: str, *, read: object = None, wrote: object = None, failed: bool = False
    ) -> int:
        """Record a step that was done elsewhere, and give the event's index."""
        body = StepRecorded(
            name=as_name(name, "step's name"),
            read=_state(read, "read"),
            wrote=_state(wrote, "written"),
            failed=bool(failed),
        )
        return self._commit(body)[0].event.index

    def finding(self, text: str, *, relies_on: Receipts = (), sets_aside: Receipts = ()) -> int:
        """File what the model says it found, with the results that it relies on or rules out.

        That is the model's claim, and never supports an answer.
        """
        body = FindingFiled(
            text=as_text(text, "finding"), relies_on=_ids(relies_on), sets_aside=_ids(sets_aside)
        )
        return self._commit(body)[0].event.index

    def judge(self, receipt: Receipt | str, *, by: str, passed: bool | None, note: str = "") -> int:
        """File a classifier's view of a result, or None if it had none. It never moves a standing."""
        if not isinstance(passed, bool | None):
            raise InputError("A classifier's view is true, false or None.")
        body = ResultJudged(
            receipt=id_of(receipt),
            by=as_name(by, "classifier's name"),
            passed=passed,
            note=as_text(note, "note"),
        )
        return self._commit(body)[0].event.index


def _ids(receipts: Receipts) -> tuple[str, ...]:
    return tuple(
        map(
            id_of,
            receipts if isinstance(receipts, Iterable) and not isinstance(receipts, str) else [receipts],
        )
    )


def _state(value: object, what: str) -> str:
    text = "{}" if value is None else as_content(value, f"state {what}", lenient=True)
    if not isinstance(exactjson.read(text), dict):
        raise InputError(f"The state {what} must be a JSON object.")
    return text
