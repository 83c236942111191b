"""The checks of an answer."""

import re

from projections import exactjson
from projections.entailment.v1.paths import descend
from projections.events.claims import ClaimVerdict
from projections.events.conversation import ResultServed
from projections.events.quotes import ValueStatus, spellings
from projections.events.standing import Code, Disposition
from projections.exactjson import Json
from projections.standing.v1.answer_case import AnswerCase
from projections.standing.v1.outcome import (
    NOT_APPLICABLE,
    PASSED,
    UNREACHABLE,
    Found,
    Outcome,
    failed,
    settled,
)
from projections.standing.v1.rulebook import ArgumentRole, FactLink, OwnRule, ToolClass, Within
from projections.standing.v1.sameness import plain, same, shown, squeezed

MAX_CODE_BLOCKS = 100

# Under any other verdict the rule could not be applied.
_KEPT = {ClaimVerdict.ENTAILED: True, ClaimVerdict.REFUTED: False, ClaimVerdict.NOT_ENTAILED: False}
_FENCE = re.compile(r" {0,8}(```++|~~~++)([^`]*+)")
_NOT_CODE = frozenset({"text", "txt", "plaintext", "output", "json", "csv", "markdown", "md"})
_NEGATIVE = re.compile(
    r"""\b(?:
        (?:no|none|nothing|nobody|zero)\b(?:\ [\w'-]++){0,6}?
            \ (?:found|exists?|match(?:es|ed)?|detected|recorded|listed|reported|returned|came\ up|turned\ up)
      | (?:found|find|finds|see|saw|shows?|showed|returned|detected)\ (?:no|none|nothing|zero)
      | there(?:'s|\ is|\ are|\ was|\ were|\ has\ been|\ have\ been)\ (?:currently\ )?(?:no|none|nothing)
      | there\ (?:is|are|was|were)(?:n't|\ not)\ any
      | (?:\w+n't|not|cannot|unable\ to|never)\ (?:be\ |been\ |able\ to\ )?(?:find|found|locate|located|exist)
      | no\ (?:matching|such|results?|records?|matches|sign|signs|evidence|trace)
    )\b""",
    re.ASCII | re.VERBOSE,
)


def shape(case: AnswerCase) -> Outcome:
    declared, validated = case.book.schema, case.body.validated
    if declared is None:
        return NOT_APPLICABLE
    if validated is None or validated.unreachable or validated.digest != declared.digest:
        return UNREACHABLE
    return failed(case.found(Code.SHAPE_INVALID, "", *validated.errors)) if validated.errors else PASSED


def values(case: AnswerCase) -> Outcome:
    unsupported = spellings(case.findings, ValueStatus.UNSUPPORTED)
    unchecked = spellings(case.findings, ValueStatus.UNCHECKED)
    return settled(
        [case.found(Code.VALUE_UNSUPPORTED, "", *unsupported)] if unsupported else (),
        compared=any(finding.status.supported for finding in case.findings),
        unreachable=bool(unchecked),
        notes=[Found(Code.VALUE_UNCHECKED, "", unchecked, (*case.state.gaps, case.index))]
        if unchecked
        else (),
    )


def claims(case: AnswerCase) -> Outcome:
    reasons: list[Found] = []
    notes: list[Found] = []
    for number, (result, ruling) in enumerate(case.claims, 1):
        if ruling.wrong_shape:
            notes.append(Found(Code.CLAIM_WRONG_SHAPE, str(number), (), (result, case.index)))
        elif ruling.verdict is not ClaimVerdict.ENTAILED:
            reasons.append(
                Found(Code.CLAIM_NOT_ENTAILED, str(number), (ruling.verdict,), (result, case.index))
            )
    return settled(reasons, compared=bool(case.claims), notes=notes)


def contradiction(case: AnswerCase) -> Outcome:
    if not case.book.facts:
        return NOT_APPLICABLE
    if not case.structured:
        return UNREACHABLE
    reasons, unchecked, compared = [], [], False
    for link in case.book.facts:
        stated = descend(case.document, link.path)
        if stated is None:
            continue
        fact = case.state.facts.get((_entity(link, case.document), link.field))
        if fact is None:
            unchecked.append(case.found(Code.FACT_UNCHECKED, link.name))
        elif same(stated, fact.value):
            compared = True
        else:
            both = (shown(stated), shown(fact.value))
            reasons.append(Found(Code.FACT_CONTRADICTED, link.name, both, (fact.event, case.index)))
    return settled(reasons, compared=compared, unreachable=bool(unchecked), notes=unchecked)


def _entity(link: FactLink, document: Json) -> str:
    return link.entity if isinstance(link.entity, str) else shown(descend(document, link.entity))


def did_it_run(case: AnswerCase) -> Outcome:
    done = case.turn.tools if case.book.required_within is Within.TURN else case.state.tools
    return _required(case, case.book.required_tools, done, Code.TOOL_NOT_RUN)


def steps(case: AnswerCase) -> Outcome:
    done = case.turn.steps if case.book.required_within is Within.TURN else case.state.steps
    return _required(case, case.book.steps, done, Code.STEP_NOT_DONE)


def _required(case: AnswerCase, required: tuple[str, ...], done: set[str], code: Code) -> Outcome:
    missing = [name for name in required if name not in done]
    if missing:
        return UNREACHABLE if case.turn.spans_missing else failed(case.found(code, "", *missing))
    return PASSED if required else NOT_APPLICABLE


def code_shown(case: AnswerCase) -> Outcome:
    if not any(tool.having(ArgumentRole.CODE) for tool in case.book.tools.values()):
        return NOT_APPLICABLE
    blocks = _code_blocks(case.prose)
    if not blocks:
        return NOT_APPLICABLE
    given = _code_given(case)
    unmatched = [
        block for block in blocks[:MAX_CODE_BLOCKS] if not any(f" {block} " in code for code in given)
    ]
    if unmatched and not case.state.gaps:
        return Outcome(Disposition.FAIL, notes=[case.found(Code.CODE_UNMATCHED, "", *unmatched)])
    return UNREACHABLE if unmatched or len(blocks) > MAX_CODE_BLOCKS else PASSED


def _code_blocks(text: str) -> list[str]:
    """Fenced blocks, but for those labelled as output or data. A fence left open runs to the end."""
    blocks: list[tuple[str, list[str]]] = []
    fence = ""
    for line in text.split("\n"):
        mark = _FENCE.fullmatch(line)
        if mark and not fence:
            fence = mark[1]
            blocks.append((plain(mark[2]), []))
        elif mark and mark[1].startswith(fence):
            fence = ""
        elif fence:
            blocks[-1][1].append(line)
    code = (_comparable(" ".join(lines)) for label, lines in blocks if label not in _NOT_CODE)
    return list(filter(None, code))


def _code_given(case: AnswerCase) -> list[str]:
    given = []
    for event in map(case.state.context.earlier, case.state.code_results):
        if event and isinstance(body := event.body, ResultServed):
            arguments = exactjson.read(body.arguments)
            for name in case.book.tool(body.tool).having(ArgumentRole.CODE):
                if isinstance(arguments, dict) and isinstance(code := arguments.get(name), str):
                    given.append(f" {_comparable(code)} ")
    return given


def _comparable(code: str) -> str:
    return squeezed(code.replace(";", " "))


def negative_claim(case: AnswerCase) -> Outcome:
    search = case.turn.search
    declared = (
        case.book.negative_claims
        or search.declared
        or any(tool.kind is ToolClass.SEARCH for tool in case.book.tools.values())
    )
    if not (case.body.none_found or (declared and _NEGATIVE.search(plain(case.prose).replace("’", "'")))):
        return NOT_APPLICABLE
    if search.done and not search.gaps and not search.silent:
        return PASSED
    if not search.gaps and case.turn.content_missing:
        return UNREACHABLE
    events = (case.index, *(index for _, index in search.gaps.values()), *search.silent.values())
    return failed(Found(Code.NEGATIVE_UNCOVERED, ", ".join(search.silent), list(search.gaps), events))


def own_rule(case: AnswerCase) -> Outcome:
    results = [(rule, _kept(rule, case)) for rule in case.book.own_rules]
    unchecked = [case.found(Code.RULE_UNCHECKED, rule.name) for rule, kept in results if kept is None]
    outcome = settled(
        [case.found(Code.RULE_FAILED, rule.name) for rule, kept in results if kept is False],
        compared=bool(results),
        unreachable=bool(unchecked),
        notes=unchecked,
    )
    asserted = any(rule.claim is None and kept is not None for rule, kept in results)
    return Outcome(outcome.disposition, outcome.reasons, outcome.notes, asserted=asserted)


def _kept(rule: OwnRule, case: AnswerCase) -> bool | None:
    if rule.claim is not None:
        return _KEPT.get(case.state.judge(rule.claim, case.document))
    return next((each.passed for each in case.body.callbacks if each.rule == rule.name), None)
