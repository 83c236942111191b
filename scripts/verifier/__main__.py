"""Writes the verifier page, and prints its SHA-256.

The same checkout gives the same bytes on any machine: nothing is compressed here, and nothing is dated.
"""

import argparse
import tomllib
from base64 import b64encode
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from markupsafe import Markup

from ledger.files import write_output
from ledger.report import assets
from ledger.report.markup import template
from scripts.verifier.parts import PARTS

HERE = Path(__file__).parent
ROOT = HERE.parent.parent

# All that an audit of one file imports.
_OURS = (
    "projections/**/*.py",
    "ledger/*.py*",
    *(f"ledger/{package}/**/*.py" for package in ("audit", "explain", "log", "report", "store")),
    "ledger/report/templates/*.html",
)


def page(cache: Path) -> bytes:
    files = {name: data for part in PARTS for name, data in part.files(cache).items()}
    files |= {"claimledger.zip": _our_code(), "worker.js": _source(HERE / "worker.js")}
    text = template("verifier.html").render(
        release=tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"],
        parts=PARTS,
        files={name: Markup(b64encode(data).decode()) for name, data in files.items()},
        policy=assets.verifier_policy(),
        style=Markup(assets.style(assets.VERIFIER)),
        script=Markup(assets.script(assets.VERIFIER)),
    )
    return text.encode()


def _our_code() -> bytes:
    places = [*((ROOT, pattern) for pattern in _OURS), (HERE / "stand_ins", "**/*.py")]
    files = {
        file.relative_to(base).as_posix(): file for base, pattern in places for file in base.glob(pattern)
    }
    packed = BytesIO()
    with ZipFile(packed, "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), _source(files[name]))
    return packed.getvalue()


def _source(file: Path) -> bytes:
    """With LF at the end of each line, however it was checked out."""
    return file.read_text(encoding="utf-8").encode()


def main() -> None:
    parser = argparse.ArgumentParser("scripts/build-verifier", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / "build/verifier.html")
    file, cache = parser.parse_args().file, ROOT / "build/verifier-parts"
    cache.mkdir(parents=True, exist_ok=True)
    if file.is_dir() or not file.parent.is_dir():
        parser.error(f"{file} cannot be written. Name a file in a folder that exists.")
    data = page(cache)
    write_output(file, data)
    print(f"{sha256(data).hexdigest()}  {file}")


if __name__ == "__main__":
    main()
