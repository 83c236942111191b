"""The gate, for a framework that comes to the same call again each time that it is resumed."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from operator import attrgetter
from typing import cast

from ledger.api.content import MAX_NAME
from ledger.api.run import Run, journal_of
from ledger.api.standing.calls import Call
from ledger.errors import InputError, NotFoundError
from ledger.importers.items import canonical
from ledger.integrations import findings
from ledger.integrations.held import RECENT, held_in
from ledger.integrations.recorder import UngatedError
from ledger.store.history import StoredHistory
from projections.events.conversation import MessageRecorded, Role
from projections.events.standing import CallAction, CallRequested, CallVerdict, RulesDeclared
from projections.fold import Fold
from projections.standing.v1 import Standing, arguments_of

# Who decided, where a framework's approval names nobody.
UNNAMED = "the application"


def declare(run: Run, rules: str | None) -> None:
    """A sub-agent declares none: a run has one set of rules."""
    journal = journal_of(run)
    if rules is None or journal.scope is not None:
        return
    with suppress(NotFoundError):
        last = journal.read(lambda history: next(history.latest([RulesDeclared.TYPE]), None))
        if last and isinstance(last.body, RulesDeclared) and last.body.rules == rules:
            return
    run.declare(rules)


def require_in_force(run: Run, rules: str | None) -> None:
    journal = journal_of(run)
    if rules is None or rules == journal.state(lambda fold: _standing(fold).state.rules.text):
        return
    raise UngatedError(
        f"This agent's rules are not those in force in the run {run.name!r}. "
        + (
            "A change of rules applies from the user's next message. Give the agents of one turn the same "
            "rules, and resume an agent under those that it stopped with."
            if journal.scope is None
            else "A sub-agent is held to the run's rules, so give them to the agent that talks to the user."
        )
    )


def require_unruled(run: Run, function: str | None) -> None:
    """For a function that makes the agent's output, and so meets no gate. None if its name is not known."""
    book, halted = journal_of(run).state(lambda fold: attrgetter("book", "halted")(_standing(fold).state))
    ruled = (rule for rule in book.policy if function is None or rule.covers(function, book.tool(function)))
    if halted or function in book.tools or any(rule.then != "allow" for rule in ruled):
        named = f"The output function {function}" if function else "An output function"
        raise UngatedError(f"{named} would not pass the gate, though the rules cover it. Make it a tool.")


def request(run: Run, tool: str, given: str, call_id: str | None, decision: object) -> Call:
    """A request is recorded once, and once more to take up a person's consent, which is good for one call."""
    arguments, found = findings.split(given)
    if decision is not None and (index := held_in(journal_of(run)).calls.get(call_id)) is not None:
        _decide(run, index, decision)
    earlier = _verdicts(run, tool, arguments, call_id)
    if found and not earlier:
        run.finding(found)
    return (earlier and _resumed(run, earlier[0], arguments)) or run.call(tool, arguments, call_id=call_id)


def times_asked(run: Run, tool: str, given: str, call_id: str | None) -> int:
    """How often in this turn a person has been asked about the call."""
    verdicts = _verdicts(run, tool, findings.split(given)[0], call_id)
    return len({each.call or each.of for each in verdicts if each.action is CallAction.WAIT})


def _verdicts(run: Run, tool: str, arguments: str, call_id: str | None) -> list[CallVerdict]:
    """Those on the requests for this very call since the user last spoke, the latest first."""
    journal, verdicts = journal_of(run), []
    wanted = call_id, tool, canonical(journal.as_recorded(arguments))

    def read(history: StoredHistory) -> None:
        latest = history.latest([MessageRecorded.TYPE, CallRequested.TYPE])
        own = (event for event in latest if getattr(event.body, "scope", None) == journal.scope)
        for event in islice(own, RECENT):
            body = event.body
            if isinstance(body, MessageRecorded) and body.role is Role.USER:
                return
            if isinstance(body, CallRequested) and body.call_id == call_id:
                verdict, same = (
                    history.event(event.index + 1),
                    (call_id, body.tool, canonical(body.arguments)),
                )
                if same == wanted and verdict and isinstance(verdict.body, CallVerdict):
                    verdicts.append(verdict.body)

    if call_id is not None:
        with suppress(NotFoundError):
            journal.read(read)
    return verdicts


def _resumed(run: Run, verdict: CallVerdict, arguments: str) -> Call | None:
    """The call as it stands, unless it must meet the gate again."""
    call = run.decision(verdict.of)

    def is_open(fold: Fold) -> bool:
        state = _standing(fold).state
        return call.index in state.turn.calls and not state.halted

    consented = call.action is CallAction.RUN and verdict.action is not CallAction.RUN
    if consented or not journal_of(run).state(is_open):
        return None
    # A ledger that redacts gives back the real arguments to one who has them, with what a person answered.
    supplied = arguments_of(verdict.supplied or "{}") or {}
    real = run.decision(replace(call, arguments=arguments, asks=tuple(supplied)))
    return replace(call, arguments=real.arguments)


def _decide(run: Run, index: int, decision: object) -> None:
    """What was decided in the ledger meanwhile stands."""
    call = run.decision(index)
    given = decision if isinstance(decision, Mapping) else {"approved": decision}
    approved, by = given.get("approved"), str(given.get("by") or UNNAMED)[:MAX_NAME]
    if call.action is not CallAction.WAIT or not isinstance(approved, bool):
        return
    # A decision that the ledger turns down, as one that leaves a question open, leaves the call as it was.
    with suppress(InputError):
        if approved:
            run.approve(call, by=by, answers=given.get("answers"))
        else:
            run.decline(call, by=by)


def _standing(fold: Fold) -> Standing:
    return cast(Standing, fold.rule_set("standing"))
