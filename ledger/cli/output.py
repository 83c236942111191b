"""Printing. Recorded text stays text: it cannot move a terminal's cursor or start a spreadsheet's formula."""

import csv
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ledger.jsonwrite import json_text

# Control characters, those that reorder or hide text, and bytes that were not UTF-8.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
    "\U000e0000-\U000e007f]"
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_COLOURS = {"good": 32, "bad": 31, "note": 33, "dim": 2, "bold": 1}


def inert(text: str) -> str:
    return _UNSAFE.sub(_escaped, text.replace("\r\n", "\n"))


def _escaped(match: re.Match[str]) -> str:
    point = ord(match[0])
    return f"\\x{point - 0xDC00:02x}" if 0xDC80 <= point <= 0xDCFF else ascii(match[0])[1:-1]


def one_line(text: str, width: int | None = None) -> str:
    """For recorded text set within a line of ours, where a line break could pass for our own output."""
    line = inert(" ".join((text if width is None else text[: width * 20]).split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def say(text: str = "", style: str | None = None) -> None:
    """A result, on standard output. `style` is good, bad, note, dim or bold."""
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(f"\x1b[{_COLOURS[style]}m{inert(text)}\x1b[0m" if coloured and style else inert(text))


def warn(text: str) -> None:
    """A warning or a remark, on standard error."""
    print(inert(text), file=sys.stderr)


def ask(question: str) -> str:
    """Asks until there is an answer. Raises EOFError if there can be none."""
    sys.stdout.flush()
    while True:
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
        if answer := input().strip():
            return answer


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def print_json(value: object) -> None:
    print(json_text(value, ascii_only=True))


def print_result(as_json: bool, result: object, *lines: str) -> None:
    """The result for a program, or these lines for a person."""
    if as_json:
        print_json(result)
    else:
        say("\n".join(lines))


def print_json_list(values: Iterable[object]) -> None:
    """A JSON array, written as it comes, one element a line."""
    opener = "[\n"
    for value in values:
        sys.stdout.write(opener + json_text(value, ascii_only=True))
        opener = ",\n"
    print("[]" if opener == "[\n" else "\n]")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of whole numbers are set to the right. No cell is cut, so that ids can be copied."""
    from rich.cells import cell_len

    table = [list(row) for row in rows]
    right = [bool(table) and all(type(row[i]) is int for row in table) for i in range(len(header))]
    lines = [list(header), *([one_line(str(cell)) for cell in row] for row in table)]
    widths = [max(cell_len(line[i]) for line in lines) for i in range(len(header))]
    for number, line in enumerate(lines):
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            pad + cell if flush else cell + pad for cell, pad, flush in zip(line, pads, right, strict=True)
        ]
        say("  ".join(cells).rstrip(), None if number else "bold")


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_cell(cell) for cell in row] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    return inert("'" + value if _FORMULA.match(value) else value)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function to call with (done, total). It draws a bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(one_line(label, 40)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
