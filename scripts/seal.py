"""Seals released versions of the rules: python -m scripts.seal values/2 standing/2

The list holds the SHA-256 of each file in a sealed version's folder, of the modules that all versions rest
on, and of each function and constant elsewhere that a sealed version runs, written as FILE::NAME. The event
models must still grow, so tests/compatibility/test_additions.py holds them instead.

A hash in the list is never rewritten, unless --force gives a reason. That reason then stays in the list.
"""

import argparse
import ast
import re
from collections.abc import Collection
from functools import cache
from hashlib import sha256
from pathlib import Path

from projections.versions import RULE_SETS

ROOT = Path(__file__).parent.parent
LIST = Path("tests/compatibility/seal.txt")
FOUNDATIONS = ("projections/exactjson.py", "projections/unicode14", "projections/events/encoding.py")
ADVICE = (
    "Ledgers hold verdicts that this code gave, and must replay to the same ones for ever. Undo the change."
    ' To correct a verdict, write a new version beside the old: see "Adding a rule version" in'
    " docs/architecture.md. Wording for display belongs in ledger/explain."
)

_IN_A_VERSION = re.compile(r"projections/([a-z]+)/v([0-9]+)/")


def sealed(root: Path) -> dict[str, str]:
    """The hashes in the list, by name."""
    lines = (line.split("  ") for line in _lines(root) if not line.startswith("#"))
    return {name: digest for digest, name in lines}


def sealed_versions(root: Path) -> set[str]:
    return {"/".join(found.groups()) for name in sealed(root) if (found := _IN_A_VERSION.match(name))}


def breaches(root: Path) -> list[str]:
    """How the code differs from the list."""
    then = sealed(root)
    now = _hashes(root, sealed_versions(root)) if then else {}
    return [
        f"{name} was {'added' if name not in then else 'removed' if name not in now else 'changed'}"
        for name in sorted(then | now)
        if then.get(name) != now.get(name)
    ]


def seal(root: Path, versions: Collection[str], reason: str = "") -> None:
    for version in set(versions) - {f"{name}/{each}" for name in RULE_SETS for each in RULE_SETS[name]}:
        raise SystemExit(f"{version} is not in projections/versions.py. Name a version as in values/2.")
    notes = [line for line in _lines(root) if line.startswith("#")] or ["# Made by python -m scripts.seal."]
    if broken := breaches(root):
        if not reason.strip():
            raise SystemExit("\n".join([*broken, f"The seal is broken, so nothing was written. {ADVICE}"]))
        notes += [f"# FORCED: {' '.join(reason.split())}", *(f"#   {breach}" for breach in broken)]
    hashes = _hashes(root, {*sealed_versions(root), *versions})
    lines = [*notes, *(f"{hashes[name]}  {name}" for name in sorted(hashes))]
    (root / LIST).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _lines(root: Path) -> list[str]:
    return (root / LIST).read_text(encoding="utf-8").splitlines() if (root / LIST).exists() else []


def _hashes(root: Path, versions: Collection[str]) -> dict[str, str]:
    places = [*FOUNDATIONS, *(f"projections/{version.replace('/', '/v')}" for version in versions)]
    texts = {
        file.relative_to(root).as_posix(): file.read_bytes()
        for place in places
        for file in (root / place, *(root / place).rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    modules = [text for name, text in texts.items() if _IN_A_VERSION.match(name) and name.endswith(".py")]
    borrowed = {each for text in modules for each in _imported(text)}
    for name, number in (version.split("/") for version in versions):
        if registered := RULE_SETS.get(name, {}).get(int(number)):
            borrowed.add(("projections/versions.py", registered.make.__name__))
    for path, name in borrowed:
        if path not in texts and not _IN_A_VERSION.match(path) and (root / path).is_file():
            definitions = _definitions((root / path).read_bytes(), name)
            texts |= {f"{path}::{each}": text for each, text in definitions.items()}
    return {name: sha256(text).hexdigest() for name, text in texts.items()}


@cache
def _imported(source: bytes) -> set[tuple[str, str]]:
    """The file and the name of all that a module may take from another: `from m import x`, or `m.x`."""
    nodes = list(ast.walk(ast.parse(source)))
    modules: dict[str, str] = {}
    taken = set()
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module:
            package = node.module.replace(".", "/")
            taken |= {(f"{package}.py", alias.name) for alias in node.names}
            modules |= {alias.asname or alias.name: f"{package}/{alias.name}.py" for alias in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in modules:
            taken.add((modules[node.value.id], node.attr))
    return taken


@cache
def _definitions(source: bytes, wanted: str) -> dict[str, bytes]:
    """The text of a function or a constant, and of those in the same file that it names in turn."""
    defined: dict[str, ast.stmt] = {}
    for node in ast.parse(source).body:
        match node:
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                defined[name] = node
    found, pending = {}, [wanted]
    for name in pending:
        if name in defined and name not in found:
            parts = list(ast.walk(definition := defined[name]))
            first = min(part.lineno for part in parts if isinstance(part, ast.stmt | ast.expr))
            found[name] = b"\n".join(source.splitlines()[first - 1 : definition.end_lineno])
            pending += [part.id for part in parts if isinstance(part, ast.Name)]
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Seal released versions of the rules.")
    parser.add_argument("versions", nargs="*", metavar="VERSION", help="such as values/2")
    parser.add_argument("--force", default="", metavar="REASON", help="rewrite hashes, and keep the reason")
    arguments = parser.parse_args()
    seal(ROOT, arguments.versions, arguments.force)
    print(f"{LIST} seals {', '.join(sorted(sealed_versions(ROOT)))}.")
