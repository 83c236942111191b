"""Holds what an answer says was done against the calls that could have done it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from projections.values.v1.readings import Name
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Origin, Source
from projections.values.v2.mentions import Answer
from projections.values.v2.statements import Statement
from projections.values.v2.words import parts, stem_set

_TOOL_WORDS = {verb: stem_set(tools) for verbs, tools in vocabulary.ACTIONS.items() for verb in verbs.split()}
_SPECIFIC = frozenset[str]().union(*_TOOL_WORDS.values())
_ALSO = {verb: stem_set(tools) for verbs, tools in vocabulary.ALONG_THE_WAY.items() for verb in verbs.split()}
_VERBS = "|".join([*_TOOL_WORDS, *vocabulary.ANY_ACTION.split()])
_ADVERBS = r"(?:(?:now|just|already|also|successfully|gone ahead and) )*+"
_WITH_OBJECT = "(?=[a-z]++ (?:it|them|the|your|you|an?)\\b)"
_CLAIM = re.compile(
    rf"\b(?:(?P<own>(?:I|we)(?:'ve| have)? (?:{_ADVERBS}[a-z]+ed [^.,;:\n]{{1,60}} and {_WITH_OBJECT})??"
    rf"|done[-—!.,: ]++{_WITH_OBJECT})|(?:has|have) {_ADVERBS}been "
    rf"|(?:was|were|is|are) (?=successfully|now))"
    rf"{_ADVERBS}[*_]*+(?P<verb>{_VERBS})\b",
    re.ASCII | re.IGNORECASE,
)
# How many calls back a deed is looked for.
MOST_CALLS = 1000
_SHORTEST_ID = 5
_ANY_DIGIT = str.maketrans("123456789", "0" * 9)


class Call(NamedTuple):
    """One that succeeded."""

    source: Source
    # Whether the tool changes anything, if its class or its own hint says so.
    acts: bool | None


class Deed(NamedTuple):
    start: int
    end: int
    # The call that could have done it.
    call: Source | None
    # The agent says that it did it, and not only that it has been done.
    own: bool


def deeds(answer: Answer, calls: Sequence[Call], told: Sequence[Source]) -> Iterator[Deed]:
    """`told` are the latest texts of the evidence."""

    @cache
    def able_to(verb: str) -> list[Source]:
        return [call.source for call in reversed(calls[-MOST_CALLS:]) if _could_do(call, verb)]

    @cache
    def has(word: str, origin: Origin) -> bool:
        return any(source.origin is origin and word in source.text.lower() for source in told)

    looked_up = {noun for source in told for noun in parts(source.tool)[-1:]}
    for claim in _CLAIM.finditer(answer.text) if answer.statements else ():
        statement, verb = answer.statement_at(claim.start()), claim["verb"].lower()
        if statement.code or _is_supposed(statement, claim.start()):
            continue
        if able := able_to(verb):
            yield Deed(*claim.span("verb"), _concerned(answer, statement, able), bool(claim["own"]))
        elif _is_the_agents(claim, statement, has, looked_up):
            yield Deed(*claim.span("verb"), None, bool(claim["own"]))


def _is_supposed(statement: Statement, at: int) -> bool:
    before = {word.stem for word in statement.words if word.end <= at}
    quoted = statement.answer.count('"', statement.start, at) % 2 and not statement.single
    return bool(quoted or before & (vocabulary.SUPPOSING | {"when", "after", "no", "nothing", "none"}))


def _could_do(call: Call, verb: str) -> bool:
    named = set(parts(call.source.tool))
    changes = named & (_SPECIFIC | vocabulary.CHANGING)
    reads = not vocabulary.READING.isdisjoint(parts(call.source.tool)[:1]) or (
        named & vocabulary.READING and not changes
    )
    if call.acts is False or (call.acts is None and reads):
        return False
    # A tool that is named for one deed does not do another.
    return (
        verb not in _TOOL_WORDS
        or bool(named & (_TOOL_WORDS[verb] | _ALSO.get(verb, frozenset()) | vocabulary.CHANGING))
        or not changes
        or verb in call.source.text.lower()
    )


def _concerned(answer: Answer, statement: Statement, able: list[Source]) -> Source | None:
    """The latest call, unless the statement is about one thing and every call was about another like it."""
    named = [
        answer.text[each.value.start : each.value.end].lower()
        for each in answer.mentions_in(statement)
        if isinstance(each.value.readings[0], Name) and each.value.end - each.value.start >= _SHORTEST_ID
    ]
    shapes = [name.translate(_ANY_DIGIT) for name in named]
    for source in able:
        arguments = source.arguments.lower()
        about_another = any(shape in arguments.translate(_ANY_DIGIT) for shape in shapes)
        if not about_another or any(name in arguments or name in source.text.lower() for name in named):
            return source
    return None


def _is_the_agents(
    claim: re.Match[str], statement: Statement, has: Callable[[str, Origin], bool], looked_up: set[str]
) -> bool:
    """Whether it claims a deed in the world, and is no report of one that the evidence tells of."""
    verb = claim["verb"].lower()
    if verb in vocabulary.WRITING and statement.stems & vocabulary.IN_THE_REPLY:
        return False
    root = verb.removesuffix("ed").removesuffix("l")[:6]
    root = {"sent": "send", "paid": "pay"}.get(root, root.removesuffix("i"))
    if claim["own"]:
        return verb not in vocabulary.WRITING or "your" in statement.stems or has(root, Origin.USER)
    spellings = ("cancelled", "canceled", "cancellation") if verb.startswith("cancel") else (verb,)
    if any(has(each, Origin.RESULT) for each in spellings):
        return False
    if "successfully" in statement.stems or has(root, Origin.USER):
        return True
    is_shown = any(noun in statement.stems or noun.startswith(root) for noun in looked_up)
    return "your" in statement.stems and not (verb in vocabulary.ON_RECORD and is_shown)
