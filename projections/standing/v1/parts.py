"""The parts of the standing rules that a version chooses. `projections.versions` puts them together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from projections.events.base import Event
from projections.events.claims import Ruling
from projections.events.conversation import ResultServed, Role
from projections.events.quotes import Finding
from projections.exactjson import Json
from projections.ruleset import RunContext
from projections.standing.v1.rulebook import Rulebook

if TYPE_CHECKING:
    from projections.standing.v1.table import Check


class Values(Protocol):
    """What a run has been shown, as a version of the values rules keeps it."""

    @property
    def complete(self) -> bool:
        """False once a budget has left part of the record unread."""

    def add_message(self, index: int, role: Role, text: str) -> None: ...

    def add_result(self, index: int, body: ResultServed) -> None: ...

    def add_model_words(self, index: int, text: str) -> None: ...

    def check_answer(self, index: int, text: str) -> tuple[Finding, ...]: ...

    def identifiers(self, arguments: str) -> tuple[str, ...]: ...

    def unseen_identifiers(self, arguments: str) -> tuple[str, ...]: ...


class ResultJudge(Protocol):
    def rule(self, claim: Json) -> Ruling: ...


class Claims(Protocol):
    """The entry module of a version of the entailment rules."""

    MAX_CLAIMS: int

    def submitted_claims(self, text: str) -> list[Json]: ...

    def judge_for(self, result: Event[ResultServed], context: RunContext) -> ResultJudge: ...

    def judge_document(self, claim: Json, document: Json, context: RunContext | None = None) -> Ruling: ...


@dataclass(frozen=True, slots=True)
class Parts:
    # What its verdicts are signed as, such as "standing/1".
    version: str
    checks: Sequence["Check"]
    parse_rules: Callable[[str], Rulebook]
    # Empty, and for this run alone.
    values: Values
    claims: Claims
