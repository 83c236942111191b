"""The identifiers that a tool call passes, as against the code, text and options that the model writes."""

import re
from collections.abc import Iterator
from itertools import islice

from projections import exactjson
from projections.values.v1.arguments import is_identifier, without_own_code
from projections.values.v1.plain import BREAK
from projections.values.v2 import vocabulary
from projections.values.v2.queries import Query
from projections.values.v2.spelling import Spelled
from projections.values.v2.words import is_small_letters, parts

# A longer value is text that the model wrote.
LONGEST_VALUE = 4000
MOST_MEMBERS = 10_000
MOST_IDENTIFIERS = 1000

_WORD_BEFORE = re.compile(r"""[^\s;|&<>'"`()]*+\Z""", re.ASCII)
# A colour, a range of lines, an option, or a size.
_OWN = re.compile(
    r"#[0-9a-f]{3}(?:[0-9a-f]{3}(?:[0-9a-f]{2})?)?|[-0-9,]++[pd]|-[-a-z0-9]*+|"
    r"[0-9.]++(?:x[0-9.]++|(?-i:p[xt]|r?em|v[wh]|m?s|[mhdw])|[kmg]i?b)",
    re.ASCII | re.IGNORECASE,
)
# In a command, what follows these is a program, a pattern or a name that the model makes up.
_SCRIPT = re.compile(
    r"""\b(?:sed|awk|grep|rg|egrep|perl|jq|echo|printf|python[0-9.]*|node|mkdir|touch|commit)\b[^'"|;&]*+"""
    r"""(?:'[^']*+'|"(?:[^"\\]++|\\.)*+")?|> ?[^ ]++|-[bo] [^ ]++""",
    re.ASCII,
)
_NO_DIGITS = str.maketrans("", "", "0123456789")
_PATH = re.compile(r"[/\\]")


def identifiers_in(arguments: str) -> dict[str, list[list[Query]]]:
    """By spelling, the ways in which each may have been shown: whole, or as the parts of a path."""
    found: dict[str, list[list[Query]]] = {}
    for name, written in islice(_members(arguments), MOST_MEMBERS):
        for spelling, whole in _identifiers(name, written):
            if len(found) < MOST_IDENTIFIERS:
                found[spelling] = [[whole], *([_parts(spelling)] if _PATH.search(spelling) else [])]
    return found


def _members(arguments: str) -> Iterator[tuple[str, str]]:
    """Each value and each key that is data, with the name of its argument."""
    for steps, node in exactjson.walk(exactjson.read(arguments)):
        name = next((step for step in reversed(steps) if isinstance(step, str)), "")
        if isinstance(node, dict):
            yield from ((name, key) for key in node if not is_small_letters(key))
        elif isinstance(node, exactjson.Number):
            yield name, node.text
        elif isinstance(node, str):
            yield name, node


def _identifiers(name: str, written: str) -> Iterator[tuple[str, Query]]:
    named = parts(name)
    is_query = written.lstrip()[:6].lower() == "select"
    is_text = len(written) > LONGEST_VALUE or ("\n" in written.strip() and not is_query)
    is_text |= not vocabulary.CODE_FIELDS.isdisjoint(named[-1:]) and (" " in written or "(" in written)
    if is_text or not vocabulary.WRITTEN_FIELDS.isdisjoint(named[-1:]):
        return
    if not vocabulary.COMMAND_FIELDS.isdisjoint(named):
        written = _SCRIPT.sub(lambda script: " " * len(script[0]), written)
    lead = f'"{name.translate(_NO_DIGITS)}"{BREAK}"'
    spelled = Spelled(without_own_code(f'{lead}{written}"')[len(lead) :][: len(written)])
    for value in spelled.values("."):
        spelling = spelled.text[value.start : value.end]
        opening = _WORD_BEFORE.search(spelled.text, max(0, value.start - 4), value.start)
        moved = value._replace(start=value.start + len(lead), end=value.end + len(lead))
        if (
            opening
            and is_identifier(lead + spelled.text, moved)
            and not _OWN.fullmatch(opening[0] + spelling)
        ):
            yield spelling, Query("", value)


def _parts(path: str) -> list[Query]:
    text = " ".join(_PATH.split(path))
    return [Query("", value) for value in Spelled(text).values(".") if not value.slight]
