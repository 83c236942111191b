"""What import contracts cannot say about the source of `ledger/`."""

import ast
from pathlib import Path

import pytest

import ledger

ROOT = Path(ledger.__file__).parent
SOURCES = {str(file.relative_to(ROOT)): file.read_text(encoding="utf-8") for file in ROOT.rglob("*.py")}
# Public in spite of the underscore: those of named tuples, and `os._exit`.
DOCUMENTED = {"_asdict", "_fields", "_make", "_replace", "_exit"}


def private_uses(source):
    """The private names that a module uses, of those that it does not itself define."""
    defined, used, imported = set(DOCUMENTED), set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                defined.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store(), value=ast.Name(id="self")):
                defined.add(name)
            case ast.Attribute(attr=name):
                used.add(name)
            case ast.ImportFrom(names=names):
                imported.update(each.name for each in names)
    return {name for name in (used - defined) | imported if name[0] == "_" and not name.endswith("__")}


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("from other import _name", {"_name"}),
        ("other._name = 1", {"_name"}),
        ("class A(B):\n def f(self): self._inherited()", {"_inherited"}),
        ("class A:\n def f(self, other): self._own = other._own", set()),
    ],
)
def test_a_private_name_of_another_module_is_noticed(source, found):
    assert private_uses(source) == found


def test_no_module_uses_the_private_names_of_another():
    assert {file: names for file, source in SOURCES.items() if (names := private_uses(source))} == {}


def test_stored_bodies_are_decoded_in_one_place():
    def decodes(node):
        match node:
            case ast.ImportFrom(module="projections.events.encoding"):
                return any(each.name == "decode" for each in node.names)
            case ast.Attribute(value=ast.Name(id="encoding"), attr="decode"):
                return True

    found = [file for file, source in SOURCES.items() if any(map(decodes, ast.walk(ast.parse(source))))]
    assert found == ["store/bodies.py"]


@pytest.mark.parametrize("public", [ledger.Ledger, ledger.Run, ledger.Claims])
def test_the_public_classes_can_be_read_in_one_file(public):
    assert public.__bases__ == (object,)
