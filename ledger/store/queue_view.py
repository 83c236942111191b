"""What waits for a person: calls, flagged answers and deviated claims. It holds no content."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256

from ledger.store.history import EventRecord
from ledger.store.tables import Session
from ledger.store.views import Views
from projections.events.base import VERDICT
from projections.events.conversation import MessageRecorded, ResultServed, Role
from projections.events.encoding import bytes_of
from projections.events.lifecycle import ClaimStatus, Severity, StatusGiven
from projections.events.reviews import ReviewRecorded
from projections.events.standing import AnswerVerdict, CallAction, CallVerdict, Code

NAME = "queue"
TABLES = ("queue",)

_GRAVEST = {Code.VALUE_CONTRADICTED, Code.FACT_CONTRADICTED, Code.CALL_RAN_ANYWAY}
_GRAVE = {Code.VALUE_UNSUPPORTED, Code.ARGUMENT_MADE_UP, Code.CLAIM_NOT_ENTAILED, Code.RULE_FAILED}


@dataclass(frozen=True)
class Queued:
    # The index of the verdict.
    index: int
    kind: str
    # 0 is a call that waits, and then from 1, the gravest, to 4.
    gravity: int
    reasons: list[str]


@dataclass(frozen=True)
class Filter:
    kind: str = ""
    reason: str = ""
    # By their first index.
    runs: Collection[int] | None = None


def topics() -> list[str]:
    return [VERDICT, ReviewRecorded.TYPE, MessageRecorded.TYPE, ResultServed.TYPE]


def schema(session: Session) -> list[str]:
    return [
        "CREATE TABLE queue (idx bigint PRIMARY KEY, run bigint, about TEXT, kind TEXT, "
        " gravity integer, reasons TEXT)",
        "CREATE INDEX queue_by_reason ON queue (kind, reasons)",
        "CREATE INDEX queue_in_order ON queue (gravity, idx)",
        "CREATE INDEX queue_by_run ON queue (run, about)",
    ]


def change(event: EventRecord) -> Callable[[Session, int], None] | None:
    """An item is `about` a call, an answer or a claim, and a later verdict on that takes its place."""
    match body := event.body:
        case CallVerdict(retrospective=False):
            codes = {reason.code for reason in body.reasons}
            waits = body.action is CallAction.WAIT
            return _put(event, f"call {body.call or body.of}", ("call", 0, codes) if waits else None)
        case AnswerVerdict() if body.adverse:
            codes = {reason.code for reason in body.reasons}
            gravity = 1 if codes & _GRAVEST else 2 if codes & _GRAVE else 3
            return _put(event, f"answer {body.of}", ("answer", gravity, codes))
        case StatusGiven():
            gravity = min((list(Severity).index(each.severity) + 1 for each in body.deviations), default=3)
            item = ("claim", gravity, {each.type for each in body.deviations})
            about = sha256(bytes_of(f"{event.run} {body.claim}")).hexdigest()[:32]
            return _put(event, about, item if body.status is ClaimStatus.DEVIATED else None)
        case ReviewRecorded():
            return _remove("idx = ? AND kind != 'call'", body.verdict)
        case ResultServed(call=int()):
            return _remove("about = ?", f"call {body.call}")
        case MessageRecorded(role=Role.USER, scope=None):
            # The user has had their say on any question.
            return _remove("kind = 'call' AND reasons NOT LIKE ?", f"% {Code.APPROVAL_NEEDED} %")
    return None


def _put(
    event: EventRecord, about: str, item: tuple[str, int, Collection[str]] | None
) -> Callable[[Session, int], None]:
    def apply(session: Session, run: int) -> None:
        _remove("about = ?", about)(session, run)
        if item:
            row = (event.index, run, about, item[0], item[1], f" {' '.join(sorted(item[2]))} ")
            session.query("INSERT INTO queue VALUES (?, ?, ?, ?, ?, ?)", row)

    return apply


def _remove(condition: str, value: object) -> Callable[[Session, int], None]:
    def apply(session: Session, run: int) -> None:
        session.query(f"DELETE FROM queue WHERE run = ? AND {condition}", (run, value))

    return apply


def items(session: Session, chosen: Filter, limit: int, after: int) -> list[Queued]:
    """Gravest first, and then oldest. `after` is the `place` of an item, which need not be there any more."""
    index, gravity = divmod(after, 8)
    condition = f"{_among(chosen.runs)} AND kind LIKE ? AND reasons LIKE ? AND (gravity, idx) > (?, ?)"
    parameters = (chosen.kind or "%", f"% {chosen.reason} %" if chosen.reason else "%", gravity, index, limit)
    return _select(session, f"{condition} ORDER BY gravity, idx LIMIT ?", parameters)


def place(item: Queued) -> int:
    return item.index * 8 + item.gravity


def item(session: Session, index: int) -> Queued | None:
    return next(iter(_select(session, "idx = ?", (index,))), None)


def totals(session: Session, runs: Collection[int] | None) -> list[tuple[str, list[str], int]]:
    """How many there are of each kind with each set of reasons."""
    statement = f"SELECT kind, reasons, COUNT(*) FROM queue WHERE {_among(runs)} GROUP BY kind, reasons"
    return [(kind, reasons.split(), count) for kind, reasons, count in session.query(statement)]


def _among(runs: Collection[int] | None) -> str:
    return "TRUE" if runs is None else f"run IN ({', '.join(map(str, [-1, *runs]))})"


def _select(session: Session, condition: str, parameters: Sequence[object]) -> list[Queued]:
    rows = session.query(f"SELECT idx, kind, gravity, reasons FROM queue WHERE {condition}", parameters)
    return [Queued(index, kind, gravity, reasons.split()) for index, kind, gravity, reasons in rows]


def purge(session: Session, run: int) -> None:
    if Views(session).position(NAME):
        session.query("DELETE FROM queue WHERE run = ?", (run,))
