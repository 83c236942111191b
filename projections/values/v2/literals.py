"""Reads JSON and printed Python into records. Results are often cut short, so it keeps what it has read."""

import re
from collections.abc import Callable

from projections.values.v2.records import Passage, Record

OPENING = re.compile(
    r"""\{\s*+["']|\[\s*+(?:\[\s*+){0,40}+(?:\{\s*+["']|\(?["']|\([\w.]++[(,]|\(?-?[0-9.]++\s*+,\s*+[-0-9"']|\w{1,60}+\(\w++=)"""
    r"""|(?<![\w.])[A-Z]\w{0,60}+\(\w++=""",
    re.ASCII,
)
_STRING = r"""(?:"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)"""
_MEMBER = re.compile(
    rf"""\s*+(?:(?P<key>{_STRING}|[\w.-]{{1,80}}+)\s*+[:=]\s*+)?(?:
        (?P<text>{_STRING})
      | Decimal\('(?P<decimal>[^']*+)'\)
      | (?P<call>[\w.]*?date(?:time)?\([0-9](?:[^()]++|\([^()]*+\))*+\)|<[^<>\n]{{1,200}}+>)
      | (?P<open>[\[{{]|[\w.]{{0,80}}+\()
      | (?P<bare>[-+\w.]++)
      | (?P<close>[\]}})])
    )(?P<comma>\s*+(?:,|(?=[\]}})])|\Z))?""",
    re.ASCII | re.DOTALL | re.VERBOSE,
)
_KEYWORD = re.compile(r"\s*+\w++=", re.ASCII)
_DEEPEST = 40

# Puts a string into a record, by its key. It may hold a document of its own.
AddText = Callable[[Record, Passage | None, Passage], None]


def read_literal(passage: Passage, at: int, parent: Record, name: Passage | None, add_text: AddText) -> int:
    """Read the value that opens at `at` into `parent`, and give the place where reading stopped."""
    text, stack = passage.text, [parent]
    while found := _MEMBER.match(text, at):
        record, key = stack[-1], _unquoted(passage, found, "key") if found["key"] else None
        if found["open"]:
            if len(stack) > _DEEPEST:
                break
            listed = found["open"] == "[" or (found["open"] != "{" and not _KEYWORD.match(text, found.end()))
            stack.append(record.member(name if record is parent else key, listed=listed))
        elif found["close"]:
            _name_columns(stack.pop())
            if len(stack) == 1:
                return found.end("close")
        elif found["comma"] is None:
            break
        elif found["text"]:
            add_text(record, key, _unquoted(passage, found, "text"))
        else:
            span = found.span(
                "decimal" if found["decimal"] is not None else "call" if found["call"] else "bare"
            )
            record.add(key, passage.part(*span), literal=True)
        at = found.end()
    for record in stack[1:]:
        record.partial = True
    return at


def _unquoted(passage: Passage, found: re.Match[str], group: str) -> Passage:
    start, end = found.span(group)
    quote = passage.text[start]
    if quote not in "\"'":
        return passage.part(start, end)
    return passage.part(start + 1, end - (end > start + 1 and passage.text[end - 1] == quote), escaped=True)


def _name_columns(table: Record) -> None:
    """In a list of lists a cell's place is its field, under the headings in the first row if it has them."""
    rows = table.children
    if not (table.listed and rows and all(row.listed and row.cells for row in rows)):
        return
    headed = not any(cell.literal for cell in rows[0].cells) and any(cell.literal for cell in rows[-1].cells)
    headings = [cell.text for cell in rows[0].cells] if headed else []
    for row in rows:
        row.listed = False
        for at, cell in enumerate(row.cells):
            heading = headings[at] if at < len(headings) else f"column {at + 1}"
            cell.field = "" if headed and row is rows[0] else heading
    if headed:
        table.cells += rows.pop(0).cells
