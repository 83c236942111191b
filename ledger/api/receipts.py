"""Recording what an agent was told and was served."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ledger.api.content import as_content, as_json, as_name, as_text
from ledger.api.run_base import RunBase
from ledger.errors import InputError, NotFoundError
from projections.events.conversation import MessageRecorded, ResultServed, Role, receipt_id, receipt_index

if TYPE_CHECKING:
    from ledger.store.transaction import Recorded


@dataclass(frozen=True, slots=True)
class Receipt:
    """The handle on a served result."""

    id: str
    index: int
    tool: str
    # Declared rules say that these rows must not be shown to the model.
    held_back: bool = False

    def __str__(self) -> str:
        return self.id

    def __json__(self) -> str:
        """So that it can stand for its id inside a claim or a call's sources."""
        return self.id


def receipt_of(recorded: "Recorded") -> Receipt:
    event = recorded.event
    assert isinstance(event.body, ResultServed)
    held_back = recorded.verdict is not None and recorded.verdict.body.outcome == "hold-back"
    return Receipt(receipt_id(recorded.run, event.index), event.index, event.body.tool, held_back)


def id_of(receipt: Receipt | str) -> str:
    """A receipt's id, checked for its form only."""
    text = receipt.id if isinstance(receipt, Receipt) else as_text(receipt, "receipt").strip()
    if receipt_index(text) is None:
        raise NotFoundError(
            f"{text[:80]!r} is not a receipt id. They look like r12-3fa9, and `record` gives them."
        )
    return text


def result_served(
    tool: str,
    arguments: object,
    result: object,
    *,
    failed: bool = False,
    declare: object = None,
    marks: object = None,
    call: int | None = None,
    lenient: bool = False,
) -> ResultServed:
    return ResultServed(
        tool=as_name(tool, "tool's name"),
        arguments="{}" if arguments is None else as_content(arguments, "arguments", lenient=lenient),
        result=as_content(result, "result", lenient=lenient),
        failed=bool(failed),
        declare=None if declare is None else _declaration(declare),
        marks=None if marks is None else _marks(marks),
        call=call,
    )


def _declaration(declare: object) -> str:
    from projections.entailment.v1 import parse_declaration

    text, value = as_json(declare, "declaration")
    try:
        parse_declaration(value)
    except ValueError as error:
        raise InputError(f"The declaration: {error}") from None
    return text


def _marks(marks: object) -> str:
    from projections.standing.v1 import parse_marks

    text, value = as_json(marks, "marks")
    try:
        parse_marks(value)
    except ValueError as error:
        raise InputError(f"The marks: {error}") from None
    return text


class Recording(RunBase):
    def message(self, role: Role | str, text: str | bytes) -> int:
        """Record what the user or the system said, and give the event's index.

        A user's message starts a new turn. An `assistant` message is neither evidence nor judged: use
        `answer` for words that should be held to the record.
        """
        try:
            speaker = Role.SYSTEM if role == "developer" else Role(role)
        except ValueError:
            raise InputError(f"{role!r} is not a role. Use user, system or assistant.") from None
        return self._commit(MessageRecorded(role=speaker, text=as_text(text, "message")))[0].event.index

    def record(
        self,
        tool: str,
        arguments: object,
        result: object,
        *,
        failed: bool = False,
        declare: object = None,
        marks: object = None,
    ) -> Receipt:
        """Record a tool's result, exactly as the model was given it.

        The result and the arguments are JSON text, other text, bytes or a Python value. Prefer the text that
        the model saw, since `7.10` and `7.1` license different claims. `declare` says more about the
        result's figures, and `marks` about its facts, coverage and period.
        """
        body = result_served(tool, arguments, result, failed=failed, declare=declare, marks=marks)
        return receipt_of(self._commit(body)[0])

    def record_many(self, triples: Iterable[Sequence[object]]) -> list[Receipt]:
        """Record (tool, arguments, result) triples in one commit: all of them, or none."""
        bodies = []
        for number, triple in enumerate(triples, 1):
            try:
                if not isinstance(triple, tuple | list) or len(triple) != 3:
                    raise InputError("Give a (tool, arguments, result) triple.")
                bodies.append(result_served(*triple))
            except InputError as error:
                raise type(error)(f"Result {number}: {error}") from None
        return [receipt_of(recorded) for recorded in self._commit(*bodies)]
