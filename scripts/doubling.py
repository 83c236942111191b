"""How many of the rules' limits the differential test holds: python -m scripts.doubling DATA [NAME ...]

In a copy of the code, each named integer constant of version 1 is doubled in turn, and what release 1.0 wrote
is replayed until something differs. The seal plays no part. With names, such as values/v1/recent.py or
RESULTS, only those constants are tried.

Three constants decide no verdict: `exactjson._LONG` turns on a cache, and `_BLOCK` and `_SPAN_BITS` lay out
the index of values. Numbers written within functions are not counted; the seal holds them.
"""

import ast
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = ("*/v1/*.py", "exactjson.py", "events/evidence.py")

_WRITE = """
import sys, pathlib
from tests.compatibility.differential import GROUPS, written
for group in GROUPS:
    written(group, pathlib.Path(sys.argv[1], group), sys.argv[2])
"""
_REPLAY = """
import sys, pathlib
from tests.compatibility.differential import differences
print(next((case.name for case in map(pathlib.Path, sys.argv[1:]) if any(differences(case))), ""))
"""


@dataclass(frozen=True)
class Constant:
    # Within `projections`.
    file: Path
    name: str
    value: ast.expr

    def doubled(self, source: bytes) -> bytes:
        lines, node = source.split(b"\n"), self.value
        line = lines[node.lineno - 1]
        start, end = node.col_offset, node.end_col_offset
        lines[node.lineno - 1] = b"%b2 * (%b)%b" % (line[:start], line[start:end], line[end:])
        return b"\n".join(lines)

    def likeliest_first(self, cases: list[Path]) -> list[Path]:
        own = "_".join(part for part in self.file.with_suffix("").parts if part != "v1")
        return sorted(
            cases, key=lambda case: (not case.name.startswith(own), self.file.parts[0] not in case.name)
        )


def constants(projections: Path) -> Iterator[Constant]:
    """Each whole number that a module names at its top level, and each one in a tuple of them."""
    for file in sorted(file for pattern in SOURCES for file in projections.glob(pattern)):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.Assign):
                target, value = node.targets[0], node.value
                values = value.elts if isinstance(value, ast.Tuple) else [value]
                for at, each in enumerate(values if all(map(_is_integer, values)) else ()):
                    name = ast.unparse(target.elts[at] if isinstance(target, ast.Tuple) else target)
                    place = f"[{at}]" if len(values) > 1 and isinstance(target, ast.Name) else ""
                    yield Constant(file.relative_to(projections), name + place, each)


def _is_integer(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return _is_integer(node.left) and _is_integer(node.right)
    if isinstance(node, ast.UnaryOp):
        return _is_integer(node.operand)
    return isinstance(node, ast.Constant) and type(node.value) is int


def _python(code: Path, source: str, *arguments: Path) -> str:
    """No bytecode is written, so none of one change can outlive it."""
    command = [sys.executable, "-B", "-c", source, *map(str, arguments)]
    return subprocess.check_output(
        command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, text=True
    ).strip()


def main(data: Path, names: list[str]) -> None:
    os.nice(10)
    with tempfile.TemporaryDirectory() as scratch:
        code = Path(scratch, "code")
        for package in ("ledger", "projections", "tests"):
            shutil.copytree(ROOT / package, code / package)
        compileall.compile_dir(code, quiet=2)
        (corpus := Path(scratch, "corpus")).mkdir()
        _python(ROOT, _WRITE, corpus, data)
        cases = sorted(corpus.glob("*/*"))
        if case := _python(code, _REPLAY, *cases):
            raise SystemExit(f"{case} differs with nothing doubled. Run the tests in tests/compatibility.")
        every = constants(code / "projections")
        chosen = [each for each in every if not names or {each.name, str(each.file)} & set(names)]
        noticed = 0
        for constant in chosen:
            file = code / "projections" / constant.file
            file.write_bytes(constant.doubled(original := file.read_bytes()))
            case = _python(code, _REPLAY, *constant.likeliest_first(cases))
            file.write_bytes(original)
            noticed += bool(case)
            print(
                f"{constant.file} {constant.name}: {f'noticed by {case}' if case else 'MISSED'}", flush=True
            )
    print(f"{noticed} of {len(chosen)} were noticed.")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
