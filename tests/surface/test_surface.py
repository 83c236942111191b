"""A released name, argument or flag stays. docs/openapi.json pins the routes in the same way."""

import ast
from pathlib import Path

import pytest

import ledger
from tests.surface.listing import LISTINGS


@pytest.mark.parametrize("file", LISTINGS, ids=lambda file: file.name)
def test_the_surface_is_as_pinned(file):
    pinned, now = set(file.read_text(encoding="utf-8").splitlines()), set(LISTINGS[file]())
    assert sorted(pinned - now) == [], "Programs written against a release depend on these."
    assert sorted(now - pinned) == [], "If these are meant to last, run: python -m tests.surface.listing"


def test_type_checkers_see_the_same_names():
    stub = ast.parse(Path(ledger.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert {name.asname: node.module for node in imports for name in node.names} == ledger._HOMES
