"""Recording what an agent was told and was served."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ledger.api.content import as_content, as_name, as_parsed, as_text
from ledger.api.journal import Journal
from ledger.errors import InputError, NotFoundError
from projections.events.conversation import MessageRecorded, ResultServed, Role, receipt_id, receipt_index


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


def record(journal: Journal, *results: ResultServed) -> list[Receipt]:
    receipts = []
    for recorded in journal.commit(*results):
        event = recorded.event
        assert isinstance(event.body, ResultServed)
        held_back = recorded.verdict is not None and recorded.verdict.body.outcome == "hold-back"
        receipts.append(
            Receipt(receipt_id(recorded.run, event.index), event.index, event.body.tool, held_back)
        )
    return receipts


def id_of(receipt: Receipt | str) -> str:
    """A receipt's id, checked for its form only."""
    text = receipt.id if isinstance(receipt, Receipt) else as_text(receipt, "receipt").strip()
    if receipt_index(text) is None:
        raise NotFoundError(
            f"{text[:80]!r} is not a receipt id. They look like r12-3fa9, and `record` gives them."
        )
    return text


def index_or_receipt(event: str) -> int | str:
    return int(event) if re.fullmatch("[0-9]{1,30}", event) else event


def result_served(
    tool: str,
    arguments: object,
    result: object,
    *,
    failed: bool = False,
    declare: object = None,
    marks: object = None,
    call: int | None = None,
    scope: str | None = None,
    from_scope: str | None = None,
    read_only: bool | None = None,
) -> ResultServed:
    """`from_scope` is a name within `scope`."""
    if not isinstance(read_only, bool | None):
        raise InputError("read_only is true, false or None.")
    return ResultServed(
        tool=as_name(tool, "tool's name"),
        arguments="{}" if arguments is None else as_content(arguments, "arguments"),
        result=as_content(result, "result"),
        failed=bool(failed),
        declare=None if declare is None else _declaration(declare),
        marks=None if marks is None else _marks(marks),
        call=call,
        scope=scope,
        from_scope=None if from_scope is None else scope_within(scope, from_scope),
        read_only=read_only,
    )


def scope_within(outer: str | None, name: str) -> str:
    name = as_name(name, "scope")
    if not all(part.strip() for part in name.split("/")):
        raise InputError(f'The scope {name[:80]!r} has an empty part. Write it as in "researcher/reader".')
    return name if outer is None else as_name(f"{outer}/{name}", "scope")


def results_served(triples: Iterable[Sequence[object]], scope: str | None) -> list[ResultServed]:
    bodies = []
    for number, triple in enumerate(triples, 1):
        try:
            if not isinstance(triple, tuple | list) or len(triple) != 3:
                raise InputError("Give a (tool, arguments, result) triple.")
            bodies.append(result_served(*triple, scope=scope))
        except InputError as error:
            raise type(error)(f"Result {number}: {error}") from None
    return bodies


def message_recorded(role: Role | str, text: str | bytes, scope: str | None) -> MessageRecorded:
    try:
        speaker = Role.SYSTEM if role == "developer" else Role(role)
    except ValueError:
        raise InputError(f"{role!r} is not a role. Use user, system or assistant.") from None
    return MessageRecorded(role=speaker, text=as_text(text, "message"), scope=scope)


def _declaration(declare: object) -> str:
    from projections.entailment.v1 import parse_declaration

    return as_parsed(declare, "declaration", parse_declaration)


def _marks(marks: object) -> str:
    from projections.standing.v1 import parse_marks

    return as_parsed(marks, "marks", parse_marks)
