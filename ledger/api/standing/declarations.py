"""Declaring the rules that a run is held to."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from ledger.api.run_base import RunBase
from ledger.store.tables import Session
from ledger.store.views import Views
from projections.events.standing import Applies, RulesDeclared, RulesVerdict

if TYPE_CHECKING:
    from ledger.store.transaction import Transaction
    from projections.standing.v1 import Rulebook, Standing


@dataclass(frozen=True, slots=True)
class Declaration:
    index: int
    applies: Applies


class Declaring(RunBase):
    def declare(self, rules: object) -> Declaration:
        """Hold the run to rules: the path of a JSON or TOML file, JSON text, or a dict.

        Rules that come before anything has been done apply at once. A change applies from the user's next
        message. Declaring the same rules again changes nothing.
        """
        from ledger.rules.rules_file import rules_text

        (recorded,) = self._commit(RulesDeclared(rules=rules_text(rules)))
        assert recorded.verdict and isinstance(recorded.verdict.body, RulesVerdict)
        return Declaration(recorded.event.index, recorded.verdict.body.applies)

    def _rules(self) -> "Rulebook":
        """The rules in force, from the writer's own fold, which is kept between commits.

        Schemas and callbacks are applied outside the write lock, so the rules may change before the commit.
        An outcome names its schema, and the fold takes one for another schema as no outcome.
        """
        from projections.standing.v1 import NO_RULES

        def ruled(session: Session) -> bool:
            self._id = self._id or self._find(session)
            row = Views(session).run(self._id) if self._id else None
            return row is not None and Views(session).latest(row, RulesDeclared.TYPE) is not None

        def in_force(transaction: "Transaction") -> "Rulebook":
            return cast("Standing", transaction.fold(self.id).rule_set("standing")).state.book

        return self._connection.commit(in_force) if self._connection.read(ruled) else NO_RULES
