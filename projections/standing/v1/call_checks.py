"""The checks that a tool call meets before it runs."""

from functools import cached_property

from projections import exactjson
from projections.events.claims import ClaimVerdict
from projections.events.conversation import MessageRecorded
from projections.events.standing import CallAction, CallRequested, Code, Disposition
from projections.exactjson import Json, Unreadable
from projections.standing.v1.open_calls import OpenCall
from projections.standing.v1.outcome import (
    NOT_APPLICABLE,
    PASSED,
    UNREACHABLE,
    Found,
    Outcome,
    failed,
    settled,
)
from projections.standing.v1.rulebook import ArgumentRole, Effect, PolicyRule, Unsourced
from projections.standing.v1.sameness import mentions, plain, shown
from projections.standing.v1.sources import Source, read_sources
from projections.standing.v1.state import RunState

_MET = {ClaimVerdict.ENTAILED: True, ClaimVerdict.REFUTED: False}


def arguments_of(text: str) -> dict[str, Json] | None:
    """None unless they are a JSON object that can be read whole. Models write no arguments as no text."""
    value = exactjson.read(text or "{}")
    if not isinstance(value, dict) or any(isinstance(node, Unreadable) for _, node in exactjson.walk(value)):
        return None
    return value


def _words_of(document: Json) -> str:
    """Its keys and values, kept apart."""
    nodes = (node for _, node in exactjson.walk(document) if not isinstance(node, list))
    return " | ".join(" | ".join(node) if isinstance(node, dict) else shown(node) for node in nodes)


class CallCase:
    """A call, with what a default or a person has supplied."""

    def __init__(self, state: RunState, call: OpenCall, request: CallRequested, *, gated: bool) -> None:
        self.state, self.call, self.request = state, call, request
        self.tool = state.book.tool(request.tool)
        # Whether the call awaits our word. If not, it ran as it was, with nothing filled in.
        self.gated = gated
        self.given = arguments_of(request.arguments)
        self.assumed = self.tool.defaults((self.given or {}) | call.answers) if gated else {}
        self.supplied = self.assumed | call.answers
        self.arguments = (self.given or {}) | self.supplied
        self.missing = self.tool.missing(self.arguments)

    def found(self, code: Code, *values: str, decision: int | None = None) -> Found:
        events = (self.call.index,) if decision is None else (self.call.index, decision)
        return Found(code, self.request.tool, values, events)

    @cached_property
    def policy(self) -> tuple[PolicyRule | None, bool]:
        """The first rule that applies, and whether its condition could be settled.

        A condition that cannot be settled allows nothing, and forbids or holds as if it were met.
        """
        for rule in self.state.book.policy:
            if not rule.covers(self.request.tool, self.tool):
                continue
            met = rule.when is None or _MET.get(self.state.judge(rule.when, self.arguments))
            if met is None and self.missing:
                return None, False
            if met or (met is None and rule.then is not Effect.ALLOW):
                return rule, met is not None
        return None, True

    @cached_property
    def sourced(self) -> dict[str, bool | None]:
        """For each argument that needs or cites a source, whether that holds it. None if there is none."""
        cited = read_sources(self.request.sources)
        ruled = [name for name, argument in self.tool.arguments.items() if argument.source]
        return {
            name: self._holds(cited[name], self.arguments[name]) if name in cited else None
            for name in (*ruled, *cited)
            if self.arguments.get(name) is not None and name not in self.supplied
        }

    @cached_property
    def unconfirmed(self) -> list[str]:
        asked = [name for name, rule in self.tool.arguments.items() if rule.source is Unsourced.ASK]
        return [name for name in asked if self.sourced.get(name) is False]

    @cached_property
    def _user_words(self) -> list[str]:
        events = map(self.state.context.earlier, reversed(self.state.user_messages))
        return [plain(e.body.text) for e in events if e and isinstance(e.body, MessageRecorded)]

    def _holds(self, source: Source, value: Json) -> bool | None:
        if source.receipt:
            result = self.state.context.result(source.receipt)
            if result is None or result.body.failed or result.index in self.state.held_back:
                return False
            return mentions(plain(_words_of(exactjson.read(result.body.result))), value)
        quote = plain(source.quote)
        if quote and not mentions(quote, value):
            return False
        if any(quote in words and mentions(words, value) for words in self._user_words):
            return True
        return None if self.state.gaps else False


def schema(case: CallCase) -> Outcome:
    book, declared, validated = case.state.book, case.tool.schema, case.call.validated
    if not book.tools:
        return NOT_APPLICABLE
    if case.request.tool not in book.tools:
        return failed(case.found(Code.TOOL_UNDECLARED), action=CallAction.REJECT)
    if case.given is None:
        return failed(case.found(Code.ARGUMENTS_INVALID), action=CallAction.REJECT)
    if declared is None:
        return PASSED
    if validated is None or validated.unreachable or validated.digest != declared.digest:
        unchecked = [case.found(Code.ARGUMENTS_UNCHECKED)]
        return (
            Outcome(Disposition.UNREACHABLE, unchecked, action=CallAction.REJECT)
            if case.gated
            else UNREACHABLE
        )
    if validated.errors:
        return failed(case.found(Code.ARGUMENTS_INVALID, *validated.errors), action=CallAction.REJECT)
    return PASSED


def permission(case: CallCase) -> Outcome:
    if halted := case.state.halted:
        return failed(
            Found(Code.RUN_HALTED, case.request.tool, halted[:1], halted[1:]), action=CallAction.REJECT
        )
    if not case.state.book.policy:
        return NOT_APPLICABLE
    rule, certain = case.policy
    if rule is None or rule.then not in (Effect.DENY, Effect.HALT):
        return PASSED if certain or rule else UNREACHABLE
    code = Code.CALL_DENIED if rule.then is Effect.DENY else Code.RUN_HALTED
    disposition = Disposition.FAIL if certain else Disposition.UNREACHABLE
    return Outcome(disposition, [case.found(code, *_named(rule))], action=CallAction.REJECT)


def check_in(case: CallCase) -> Outcome:
    call = case.call
    if call.declined is not None:
        return failed(case.found(Code.CALL_DECLINED, decision=call.declined), action=CallAction.REJECT)
    # A person approves the arguments that will be used, so questions about them come first.
    if not any(rule.then is Effect.CHECK_IN for rule in case.state.book.policy) or (
        case.missing or case.unconfirmed
    ):
        return NOT_APPLICABLE
    rule, certain = case.policy
    if rule is None or rule.then is not Effect.CHECK_IN:
        return PASSED
    if call.approved is not None:
        return settled((), notes=[case.found(Code.CALL_APPROVED, decision=call.approved)])
    disposition = Disposition.FAIL if certain else Disposition.UNREACHABLE
    return Outcome(disposition, [case.found(Code.APPROVAL_NEEDED, *_named(rule))], action=CallAction.WAIT)


def _named(rule: PolicyRule) -> tuple[str, ...]:
    return (rule.name, rule.message) if rule.message else (rule.name,)


def ask_or_assume(case: CallCase) -> Outcome:
    if case.missing:
        return failed(case.found(Code.ARGUMENT_MISSING, *case.missing), action=CallAction.WAIT)
    notes = []
    if case.assumed:
        notes.append(case.found(Code.ARGUMENT_ASSUMED, *_pairs(case.assumed)))
    if case.call.answers:
        notes.append(
            case.found(Code.ARGUMENT_ANSWERED, *_pairs(case.call.answers), decision=case.call.answered)
        )
    if case.assumed:
        return Outcome(Disposition.FAIL, notes=notes)
    ruled = any(rule.ask or rule.assume is not None for rule in case.tool.arguments.values())
    return settled((), compared=ruled, notes=notes)


def _pairs(arguments: dict[str, Json]) -> list[str]:
    return [f"{name}={shown(value)}" for name, value in arguments.items()]


def argument_source(case: CallCase) -> Outcome:
    if case.unconfirmed:
        return failed(case.found(Code.ARGUMENT_UNCONFIRMED, *case.unconfirmed), action=CallAction.WAIT)
    unsourced = [name for name, held in case.sourced.items() if held is False]
    return settled(
        [case.found(Code.ARGUMENT_UNSOURCED, *unsourced)] if unsourced else (),
        compared=bool(case.sourced),
        unreachable=None in case.sourced.values(),
    )


def made_up_argument(case: CallCase) -> Outcome:
    state, tool = case.state, case.tool
    free = (*tool.having(*(role for role in ArgumentRole if role is not ArgumentRole.VALUE)), *case.supplied)
    own = {name: value for name, value in case.arguments.items() if name not in free}
    text = case.request.arguments if case.given is None or not free else exactjson.dumps(own)
    if not state.values.identifiers(text):
        return NOT_APPLICABLE
    unseen = list(state.values.unseen_identifiers(text))
    # The model is shown a tool's schema and description, with their examples and choices.
    offered = plain(f"{tool.description} {tool.schema.text if tool.schema else ''}")
    unseen = [name for name in unseen if not mentions(offered, name)]
    if unseen and (state.gaps or not state.prompted or not state.values.complete):
        return UNREACHABLE
    return failed(case.found(Code.ARGUMENT_MADE_UP, *unseen)) if unseen else PASSED
