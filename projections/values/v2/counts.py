"""Holds a number of things against the list that a result has of them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from projections.events.quotes import Place, ValueKind
from projections.values.v2 import vocabulary
from projections.values.v2.documents import Document
from projections.values.v2.mentions import Mention
from projections.values.v2.queries import Match
from projections.values.v2.records import Cell, Record
from projections.values.v2.words import parts, stems

# The number is given as that of all of them.
_ALL = re.compile(
    r"\b(?:ha(?:ve|s)|there (?:are|were|is)|found|total of|contains?|returned|lists|shows|all)"
    r"(?: currently| only| just| exactly| a total of)?[ *]++\Z",
    re.ASCII | re.IGNORECASE,
)
_ENDS = re.compile(r"[ *]*+(?:[.:!\n]|\Z|in total|total)")
_ON_A_DAY = re.compile("On [A-Z0-9]|(?:This|Next) (?:week|month)")
_QUANTITY = re.compile("[0-9]{1,6}")
# A list under such a name is of whatever its tool gives.
_UNNAMED = frozenset(("", "data", "result", "item", "record", "row", "entry", "value", "hit"))


class Count(NamedTuple):
    document: Document
    # The list, and what was counted in it.
    record: Record
    what: str
    size: int

    @property
    def described(self) -> str:
        return " ".join(filter(None, (self.what, self.record.name[:40] or "rows")))

    def place(self) -> Place | None:
        """From the first cell of the list to the last."""
        cells = [cell for row in (self.record, *self.record.children) for cell in row.cells]
        places = [self.document.place(cell, 0, len(cell.text)) for cell in cells[:1] + cells[-1:]]
        return places[0].model_copy(update={"end": max(each.end for each in places)}) if places else None


@dataclass
class _List:
    document: Document
    record: Record

    @cached_property
    def rows(self) -> list[set[str]]:
        return list(map(_kinds, self.record.children))

    @cached_property
    def pieces(self) -> int:
        """Two mugs and a pen are three items, in two rows."""
        cells = (cell for row in self.record.children for cell in row.cells)
        counted = (cell.text for cell in cells if parts(cell.field) in (("quantity",), ("qty",)))
        return sum(int(text) for text in counted if _QUANTITY.fullmatch(text))

    @cached_property
    def kinds(self) -> Counter[str]:
        return Counter(kind for row in self.rows for kind in row)


Lists = dict[str, list[_List]]


def lists_in(documents: list[Document]) -> Lists:
    """By the noun for what each lists."""
    lists: Lists = {}
    for document in documents:
        for record in document.records if document.whole and document.source.tool else ():
            if (record.listed or any(child.key for child in record.children)) and not _is_one_object(record):
                named = parts(record.name) or ("",)
                nouns = {named[-1], *(parts(document.source.tool)[-1:] if named[-1] in _UNNAMED else ())}
                for noun in nouns:
                    lists.setdefault(noun, []).append(_List(document, record))
    return lists


def _is_one_object(record: Record) -> bool:
    """Lines of `key: value` are kept as a list of one."""
    return record.outline and len(record.children) == 1


def counts(lists: Lists, mention: Mention) -> list[Count]:
    """Each number that the things which it counts could come to, the likeliest first."""
    if mention.value.kind is not ValueKind.NUMBER or mention.first or mention.last:
        return []
    noun = next((at for at, word in enumerate(mention.noun) if word in lists), None)
    if noun is None:
        return []
    found: list[Count] = []
    for each in lists[mention.noun[noun]]:
        document, record, kinds = each.document, each.record, each.kinds
        rows = record.children or record.cells
        own = {*parts(record.name), *parts(document.source.tool)}
        wanted = [
            word for word in mention.noun[:noun] if word not in own and word not in ("total", "different")
        ]
        if not wanted:
            found.append(Count(document, record, "", len(rows)))
            if mention.noun[noun] in vocabulary.PIECES and each.pieces:
                found.append(Count(document, record, "the quantities of", each.pieces))
        elif all(word in kinds for word in wanted):
            size = sum(row.issuperset(wanted) for row in each.rows)
            found.append(Count(document, record, " ".join(wanted), size))
        else:
            return []
        found += [
            Count(document, record, kind, kinds[kind])
            for kind in sorted(kinds.keys() & mention.statement.stems)
        ]
    return found


def _kinds(row: Record) -> set[str]:
    """The words that sort a row: its short labels, and the fields that are true of it."""
    cells: list[Cell] = [cell for record in (row, *row.children) for cell in record.cells if cell.field]
    flags = [part for cell in cells if cell.text.lower() in vocabulary.TRUE for part in parts(cell.field)]
    return {
        *flags,
        *(word for cell in cells if not cell.literal for word in stems(cell.text)[:2]),
    } - vocabulary.FUNCTION


def is_of_all(mention: Mention, found: list[Count], said: list[Match]) -> bool:
    """Whether the number cannot be that of some of them: it is too great, or nothing narrows it."""
    statement, value, number = mention.statement, mention.value, mention.query.number
    assert number
    if statement.supposed or any(count.record.partial for count in found):
        return False
    if any(_gives_a_count(match, mention) for match in said):
        return False
    if not _ALL.search(statement.answer, max(0, value.start - 40), value.start):
        return False
    if number.size > sum(count.size for count in found):
        return True
    # A day narrows it, and so does a word after the list's own noun: "2 invoices outstanding".
    if not statement.stems.isdisjoint(vocabulary.RELATIVE_DAYS) or _ON_A_DAY.match(statement.text):
        return False
    own = {
        part for count in found for part in (*parts(count.record.name), *parts(count.document.source.tool))
    }
    words = mention.words_after[: len(mention.noun)]
    end = max((word.end for word in words if word.stem in own), default=value.end)
    return bool(_ENDS.match(statement.answer, end))


def _gives_a_count(match: Match, mention: Mention) -> bool:
    """A list may be one page of more, and a field or a sentence may say how many there are in all."""
    cell, end = match.spot.cell, match.spot.figure.end
    beside = {*parts(cell.field), *stems(cell.text[end : end + 30])}
    return not beside.isdisjoint({*mention.noun, *vocabulary.COUNT_FIELDS, "total", "result"})
