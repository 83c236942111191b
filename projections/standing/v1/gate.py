"""Decides whether a call runs, is rejected or waits, and holds it while a person is asked."""

from hashlib import sha256

from projections import exactjson
from projections.events.conversation import Role
from projections.events.standing import (
    CallAction,
    CallRequested,
    CallVerdict,
    CheckName,
    Code,
    DecisionRecorded,
)
from projections.exactjson import Json
from projections.ruleset import Refused
from projections.standing.v1.call_checks import CallCase, arguments_of
from projections.standing.v1.open_calls import OpenCall
from projections.standing.v1.outcome import Found, Tally, failed
from projections.standing.v1.sameness import canonical
from projections.standing.v1.state import RunState


def requested(state: RunState, index: int, request: CallRequested) -> CallVerdict:
    """A request that repeats one which a person was asked about takes it up, with what was decided."""
    key = b"" if state.rules.index is None else _key(request)
    call = state.held.get(key)
    if call is None or _lapsed(call, state.turn.number):
        call = OpenCall(index, request.tool, key, state.turn.number, request.validated)
    elif not call.answers:
        call.validated = request.validated
    verdict = _gate(state, index, call, request)
    if call.action is CallAction.RUN:
        # An approval is good for one call.
        state.held.pop(key, None)
    for words in (request.arguments, request.why):
        if words:
            state.values.add_model_words(index, words)
    return verdict


def decided(state: RunState, index: int, decision: DecisionRecorded) -> CallVerdict:
    call, request = state.calls.get(decision.call), state.context.earlier(decision.call)
    if state.retrospective or not call or call.action is not CallAction.WAIT:
        raise Refused(f"Call {decision.call} is not waiting for a person in this run.")
    assert request and isinstance(request.body, CallRequested)
    if not decision.approved:
        call.declined = index
    elif call.asking:
        answers = _answers(call, request.body, decision)
        call.answers |= answers
        call.answered, call.validated = index, decision.validated
        state.values.add_message(index, Role.USER, exactjson.dumps(answers))
    elif decision.answers is not None:
        raise Refused(f"Call {call.index} waits for approval, and asks no question. Approve or decline it.")
    else:
        call.approved, call.validated = index, decision.validated or call.validated
    return _gate(state, index, call, request.body)


def ungated(state: RunState, index: int, tool: str, arguments: str) -> OpenCall:
    """What the gate would have said of a call that is known only from its result."""
    call = OpenCall(index, tool, b"", state.turn.number, None)
    _check(CallCase(state, call, CallRequested(tool=tool, arguments=arguments), gated=False))
    return call


def close(state: RunState, call: OpenCall) -> None:
    """Forget a call whose result has come."""
    state.calls.pop(call.index, None)
    state.waiting.pop(call.index, None)
    state.turn.calls.discard(call.index)
    if state.held.get(call.key) is call:
        del state.held[call.key]


def ran(call: OpenCall, result: int) -> Tally:
    """What a call's checks come to, now that it is known to have run."""
    if call.action is CallAction.RUN:
        return call.tally
    tally, first = Tally(), call.tally.reasons[0]
    tally.add(
        first.check, failed(Found(Code.CALL_RAN_ANYWAY, call.tool, (first.code,), (call.index, result)))
    )
    tally.reasons += [reason for reason in call.tally.reasons if reason.check is CheckName.MADE_UP_ARGUMENT]
    tally.dispositions = call.tally.dispositions | tally.dispositions
    tally.notes = [reason for reason in call.tally.reasons if reason.check is not CheckName.MADE_UP_ARGUMENT]
    return tally


def _lapsed(call: OpenCall, turn: int) -> bool:
    """A refusal holds for its turn. Consent holds for the next too, in which the user may say to go on."""
    if call.action is CallAction.WAIT:
        return False
    return turn > call.turn + (call.action is CallAction.RUN)


def _key(request: CallRequested) -> bytes:
    whole: Json = [request.tool, exactjson.read(request.arguments)]
    return sha256(canonical(whole).encode("utf-8", "surrogatepass")).digest()


def _answers(call: OpenCall, request: CallRequested, decision: DecisionRecorded) -> dict[str, Json]:
    """An argument that is asked about and not answered is confirmed as the model gave it."""
    answers, given = arguments_of(decision.answers or "{}"), arguments_of(request.arguments) or {}
    asked = ", ".join(call.asking)
    if answers is None or any(name not in call.asking for name in answers):
        raise Refused(f"Call {call.index} asks only about {asked}. Give a JSON object with those keys.")
    whole = {name: answers.get(name, given.get(name)) for name in call.asking}
    if None in whole.values():
        raise Refused(f"Call {call.index} asks about {asked}. Give a value for each, or decline.")
    return whole


def _check(case: CallCase) -> None:
    call = case.call
    call.action, call.tally = CallAction.RUN, Tally()
    for check in case.state.parts.checks:
        # A policy is not read against arguments that were refused, nor a person asked about a denied call.
        if check.on_call and (call.action is not CallAction.REJECT or not check.needs_declaration):
            outcome = check.on_call(case)
            call.tally.add(check.name, outcome)
            if outcome.action is not CallAction.RUN:
                call.action = outcome.action


def _gate(state: RunState, index: int, call: OpenCall, request: CallRequested) -> CallVerdict:
    live = not state.retrospective
    case = CallCase(state, call, request, gated=live)
    supplied = exactjson.dumps(case.supplied) if case.supplied else None
    if supplied != call.supplied:
        # A change of rules can change a default, and what a person approved is then another call.
        call.supplied, call.approved = supplied, None
    _check(case)
    call.turn = state.turn.number
    state.calls[call.index] = call
    state.turn.calls.put(call)
    state.waiting.pop(call.index, None)
    if live and call.action is CallAction.WAIT:
        call.asking = (*case.missing, *case.unconfirmed)
        state.waiting[call.index] = state.held[call.key] = call
    for reason in call.tally.reasons:
        if live and reason.code is Code.RUN_HALTED:
            state.halted = state.halted or (reason.values[0], call.index)
    return CallVerdict(
        rules=state.parts.version,
        kind="call",
        of=index,
        action=call.action,
        call=None if call.index == index else call.index,
        supplied=supplied,
        under=state.rules.index,
        retrospective=not live,
        **call.tally.fields(),
    )
