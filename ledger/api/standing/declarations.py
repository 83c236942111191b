"""The rules that a run is held to."""

from dataclasses import dataclass
from typing import cast

from ledger.api.journal import Journal
from ledger.rules.rules_file import rulebook, rules_text
from ledger.store.history import StoredHistory
from ledger.store.tables import Session
from ledger.store.views import Views
from projections.events.conversation import MessageRecorded, Role
from projections.events.standing import CORRECTION, Applies, RulesDeclared, RulesVerdict
from projections.standing.v1 import NO_RULES, Rulebook, Standing


@dataclass(frozen=True, slots=True)
class Declaration:
    index: int
    applies: Applies


def declare(journal: Journal, rules: object) -> Declaration:
    verdict = journal.verdict_on(RulesDeclared(rules=rules_text(rules)), RulesVerdict)
    return Declaration(verdict.of, verdict.applies)


def rules_in_force(journal: Journal) -> Rulebook:
    """Read without the write lock, so they may change before the commit that they were wanted for.

    That is safe: an outcome names its schema, and the fold takes one for another schema as no outcome.
    """
    book = journal.connection.read(lambda session: _as_recorded(journal, session))
    return book or journal.state(lambda fold: cast(Standing, fold.rule_set("standing")).state.book)


def _as_recorded(journal: Journal, session: Session) -> Rulebook | None:
    """The latest rules that applied at once, or after which a turn began. It spares folding the whole run.

    None if that rests on a message which may not have begun a turn, since only the fold can tell.
    """
    row = journal.row(session)
    if row is None or row.erased is not None:
        return NO_RULES
    history, until = StoredHistory(row, lambda: session), row.last + 1
    for index in reversed(Views(session).indexes(row, [RulesDeclared.TYPE])):
        declared, verdict = (event and event.body for event in map(history.event, (index, index + 1)))
        if not isinstance(declared, RulesDeclared) or not isinstance(verdict, RulesVerdict):
            return None
        if verdict.applies is Applies.NOW:
            return rulebook(declared.rules)
        doubtful = False
        for event in history.events([MessageRecorded.TYPE], index, until):
            if (
                isinstance(said := event.body, MessageRecorded)
                and said.role is Role.USER
                and said.scope is None
            ):
                if not said.text.startswith(CORRECTION):
                    return rulebook(declared.rules)
                doubtful = True
        if doubtful:
            return None
        until = index
    return NO_RULES
