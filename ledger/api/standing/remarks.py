"""What is filed beside calls and answers: steps, the model's findings, and a classifier's views."""

from collections.abc import Iterable

from ledger.api.content import as_content, as_name, as_text
from ledger.api.receipts import Receipt, id_of
from ledger.errors import InputError
from projections import exactjson
from projections.events.standing import FindingFiled, ResultJudged, StepRecorded

Receipts = Iterable[Receipt | str] | Receipt | str


def step_recorded(name: str, read: object, wrote: object, failed: bool) -> StepRecorded:
    name = as_name(name, "step's name")
    return StepRecorded(
        name=name, read=_state(read, "read"), wrote=_state(wrote, "written"), failed=bool(failed)
    )


def finding_filed(text: str, relies_on: Receipts, sets_aside: Receipts) -> FindingFiled:
    return FindingFiled(text=as_text(text, "finding"), relies_on=_ids(relies_on), sets_aside=_ids(sets_aside))


def result_judged(receipt: Receipt | str, by: str, passed: bool | None, note: str) -> ResultJudged:
    if not isinstance(passed, bool | None):
        raise InputError("A classifier's view is true, false or None.")
    return ResultJudged(
        receipt=id_of(receipt), by=as_name(by, "classifier's name"), passed=passed, note=as_text(note, "note")
    )


def _ids(receipts: Receipts) -> tuple[str, ...]:
    listed = receipts if isinstance(receipts, Iterable) and not isinstance(receipts, str) else [receipts]
    return tuple(map(id_of, listed))


def _state(value: object, what: str) -> str:
    text = "{}" if value is None else as_content(value, f"state {what}", lenient=True)
    if not isinstance(exactjson.read(text), dict):
        raise InputError(f"The state {what} must be a JSON object.")
    return text
