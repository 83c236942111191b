"""Reading a batch of sourced claims: Python values, JSON, or CSV as a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from ledger.errors import InputError, LimitError
from ledger.files import StrPath, decode_text, name_of, read_bytes
from ledger.sources.addresses import url_problem, without_credentials
from ledger.tables import column_name, find_header
from projections import exactjson
from projections.events.evidence import MAX_CLAIM

MAX_BATCH = 10_000

# Each field's names in order of preference, without case, spaces or punctuation.
_NAMES = {
    "statement": ("statement", "claim", "claimtext", "statements", "claims"),
    "source_url": ("sourceurl", "url", "sourcelink", "link", "source"),
    "source_title": ("sourcetitle", "title", "sourcename"),
    "submitted_by": ("submittedby", "submitter"),
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# As a batch comes when it is copied from a chat.
_FENCED = re.compile(r"\s*```\w*[ \t]*(?:\r\n|\r|\n)(.*)```\s*", re.DOTALL)
_JSON = re.compile(r'\s*(\{|\[\s*([\[\]{"]|$))')

Rows = Iterator[tuple[str, object]]


@dataclass(frozen=True, slots=True)
class Submission:
    statement: str
    source_url: str
    source_title: str
    submitted_by: str | None


def checked_field(value: object, name: str, remedy: str | None = None) -> str:
    """Text without the space around it. With a remedy, it is required."""
    if isinstance(value, exactjson.Unreadable):
        raise InputError(f'"{name}" is given twice, or cannot be read. Give it once, as text.')
    if not isinstance(value, str | None):
        raise InputError(f'"{name}" is not text. Put it in quotes.')
    text = (value or "").strip().strip("\u200b\ufeff").strip()
    if remedy and not text:
        raise InputError(f'"{name}" is empty. {remedy}')
    if len(text) > MAX_CLAIM:
        raise LimitError(f'"{name}" is over the limit of {MAX_CLAIM:,} characters. Shorten it.')
    return text


def checked_url(value: object, name: str) -> str:
    url = checked_field(value, name, "Give each claim the address of its source.")
    if problem := "it is several" if re.search(r"\s+https?://", url) else url_problem(url):
        raise InputError(
            f'"{name}" is {without_credentials(url)[:80]!r}: {problem}.'
            " Give one address that begins with https:// or http://."
        )
    return url


def submission(statement: object, url: object, title: object, by: object = None) -> Submission:
    return Submission(
        checked_field(statement, "statement", "Give the words of each claim."),
        checked_url(url, "source_url"),
        checked_field(title, "source_title"),
        checked_field(by, "submitted_by") or None,
    )


def batch_of(claims: object) -> list[Submission]:
    """From `{"claims": [...], "submitted_by": ...}`, or from the claims alone."""
    return _checked(*_listed(claims, "The batch"), "The batch")


def read_batch(path: StrPath) -> list[Submission]:
    name, data = name_of(path), read_bytes(path)
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{name} is a workbook or an archive. Save the sheet as CSV.")
    text = decode_text(data, name)
    if not text.strip():
        raise InputError(f"{name} is empty. Give at least one claim.")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    if _JSON.match(text) or name.lower().endswith((".json", ".jsonl")):
        return _checked(*_listed(_json(text, name), name), name)
    return _checked(_csv_rows(text, name), None, name)


def _checked(rows: Rows, by: object, name: str) -> list[Submission]:
    batch: list[Submission] = []
    for place, row in rows:
        if len(batch) == MAX_BATCH:
            raise LimitError(f"{name} is over the limit of {MAX_BATCH:,} claims in a submission. Split it.")
        try:
            if not isinstance(row, Mapping):
                raise InputError('this is not a claim. Give an object with "statement" and "source_url".')
            statement, url, title, submitter = (row.get(key) for key in _keys(row))
            batch.append(submission(statement, url, title, submitter or by))
        except InputError as error:
            raise type(error)(f"{name}, {place}: {error}") from None
    if not batch:
        raise InputError(f"{name} holds no claims. Give at least one.")
    return batch


def _keys(given: Iterable[object]) -> list[object]:
    """The key under which each field is given, or None."""
    plain = {column_name(key): key for key in given}
    return [next((plain[each] for each in names if each in plain), None) for names in _NAMES.values()]


def _listed(claims: object, name: str) -> tuple[Rows, object]:
    by = None
    if isinstance(claims, Mapping):
        claims, by = (
            (claims["claims"], claims.get("submitted_by")) if "claims" in claims else ([claims], None)
        )
    if isinstance(claims, str | bytes | Mapping) or not isinstance(claims, Iterable):
        raise InputError(
            f'{name} is not a list of claims. Give {{"claims": [{{"statement", "source_url"}}]}}.'
        )
    return ((f"claim {number}", claim) for number, claim in enumerate(claims, 1)), by


def _json(text: str, name: str) -> object:
    """One value, or one claim a line."""
    try:
        return exactjson.loads(text)
    except exactjson.NotJson as error:
        lines = [exactjson.read(line) for line in text.split("\n") if line.strip()]
        if lines and all(isinstance(line, dict) for line in lines):
            return lines
        raise InputError(f"{name}, {error}. Give valid JSON.") from None


def _csv_rows(text: str, name: str) -> Rows:
    header = find_header(text, lambda cells: all(_keys(cells)[:2]))
    if header is None:
        raise InputError(
            f'{name}: no row names the columns "statement" and "source_url". Put that header at the top.'
        )
    keys, names, number = _keys(header.cells), [column_name(cell) for cell in header.cells], header.row
    if twice := [key for key in keys if key and names.count(column_name(key)) > 1]:
        raise InputError(f"{name}, row {number}: two columns are named {twice[0]!r}. Rename one.")
    try:
        for number, (_, row) in enumerate(islice(header.table.rows(), header.row, None), header.row + 1):
            if any(cell.strip() for cell in row[len(names) :]):
                raise InputError(
                    f"{name}, row {number}: it has more cells than the header."
                    f" Put double quotes around a cell that holds {header.table.delimiter!r}."
                )
            if any(cell.strip() for cell in row) and [column_name(cell) for cell in row] != names:
                cells = zip(header.cells, row, strict=False)
                yield f"row {number}", {key: cell for key, cell in cells if key in keys}
    except csv.Error as error:
        raise InputError(
            f"{name}, row {number + 1}: {error}. Close each quoted cell, and double any quote mark within it."
        ) from None
