"""WiCE's claims with their pages, in two halves: one to develop the rules on, and one to report."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any


def rows(data: Path, *, held_out: bool = True) -> list[dict[str, Any]]:
    """A page's hash decides its half, so two claims that cite one page are in the same."""
    every = [json.loads(line) for line in (data / "sources/wice.jsonl").read_bytes().splitlines()]
    return [row for row in every if sha256("\n".join(row["evidence"]).encode()).digest()[0] % 2 == held_out]
