"""Every log must give one run with no gap, and the invented fee flagged in each answer."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ledger import InputError, Ledger
from scripts.programs import clients

_HERE = Path(__file__).parent


def fault(path: Path, answers: int) -> str | None:
    with tempfile.TemporaryDirectory() as scratch, Ledger.open(Path(scratch, "ledger"), create=True) as log:
        try:
            report = log.import_files(path)
        except InputError as error:
            return str(error)
    got = (report.runs, [answer.values for answer in report.unsupported], report.gaps)
    return None if got == (1, [("$19",)] * answers, {}) else f"got {got}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m scripts.programs", description=__doc__)
    parser.add_argument("--python", required=True, type=Path, help="one that has Inspect and ADK")
    parser.add_argument("--node", required=True, type=Path, help="the folder in which npm put the agents")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "saved")
        saved.mkdir()
        quiet = {
            "HOME": scratch,
            "PATH": os.environ["PATH"],
            "OTEL_SDK_DISABLED": "true",
            "DO_NOT_TRACK": "1",
        }
        writer = [options.python, _HERE / "writers/libraries.py"]
        subprocess.run(writer, cwd=saved, env=quiet | {"PYTHONPATH": str(_HERE.parents[1])}, check=True)
        faults = {path.name: fault(path, 1) for path in sorted(saved.iterdir())}
        for client in (clients.claude_code, clients.codex, clients.gemini_cli):
            logs = client(options.node / "node_modules/.bin", Path(scratch, client.__name__))
            faults[client.__name__] = fault(logs, 2)
    wrong = {name: problem for name, problem in faults.items() if problem}
    for name, problem in wrong.items():
        print(f"{name}: {problem}")
    print(f"{len(faults)} programs' logs: {len(wrong)} wrong.")
    return 1 if wrong else 0


sys.exit(main())
