"""A result as JSON, where it is a table in text or a Python value as `print` shows it."""

import re

from projections import exactjson
from projections.exactjson import Json, Number

_MAX_LINES = 200
_FIGURE = re.compile(r"(-?)[$€£]?((?:0|[1-9][0-9]{0,2}(?:,[0-9]{3})++|[1-9][0-9]*+)(?:\.[0-9]++)?+)(?: |\Z)")
# Between the cells of Markdown and psql, of TSV, of columns that are lined up, and of CSV.
_SEPARATORS = [re.compile(pattern) for pattern in (r"\|", r"\t", r" {2,}+", r",")]
_RULE = re.compile(r"[-+|:= ]*+")
_PYTHON = re.compile(
    r"""Decimal\('(?P<figure>-?[0-9.]++)'\)|(?P<object>\b[A-Za-z_.]{1,40}+\([^()]*+\))"""
    r"""|(?P<text>'(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?)|,?\)|\(|\b(?:None|True|False)\b""",
    re.ASCII | re.DOTALL,
)
_IN_JSON = {"(": "[", ")": "]", ",)": "]", "None": "null", "True": "true", "False": "false"}


def document_of(result: str) -> Json:
    """None if it has no such form."""
    document = exactjson.read(result)
    if not isinstance(document, str):
        return document
    if document.startswith(("[", "{")):
        printed = exactjson.read(_PYTHON.sub(_as_json, document))
        if not isinstance(printed, str):
            return printed
    return _table(document)


def _as_json(token: re.Match[str]) -> str:
    if token["text"]:
        return exactjson.dumps(token["text"][1:-1])
    return token["figure"] or ("null" if token["object"] else _IN_JSON[token[0]])


def _table(text: str) -> Json:
    """The lines that split into cells, if all split into as many. The first is the heading."""
    lines = [line.strip(" \r") for line in text.split("\n", _MAX_LINES)]
    if len(lines) > _MAX_LINES:
        return None
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    for separator in _SEPARATORS:
        rows = [cells for line in lines if len(cells := separator.split(line)) > 1]
        if len(rows) > 2 and all(len(row) == len(rows[0]) for row in rows):
            return [dict(zip(map(_trimmed, rows[0]), map(_cell, row), strict=True)) for row in rows[1:]]
    return None


def _trimmed(cell: str) -> str:
    return cell.strip(" *")


def _cell(written: str) -> Json:
    cell = _trimmed(written)
    figure = _FIGURE.match(cell)
    return Number(figure[1] + figure[2].replace(",", "")) if figure else cell
