"""Every file must give one run, one result and one answer, with the invented figure flagged and no gap."""

import argparse
import json
import sys
import tempfile
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from ledger import InputError, Ledger
from ledger.importers.items import Gap
from ledger.importers.messages import items_of
from scripts.message_libraries.model import Model
from scripts.message_libraries.writer import written

_WRITERS = Path(__file__).parent / "writers"


def fault(file: Path) -> str | None:
    with tempfile.TemporaryDirectory() as scratch, Ledger.open(Path(scratch, "ledger"), create=True) as log:
        try:
            report = log.import_files(file)
        except InputError as error:
            return str(error)
    flagged = [value for answer in report.unsupported for value in answer.values]
    got = (
        report.runs,
        max(report.calls, report.results),
        report.results,
        report.answers,
        flagged,
        report.gaps,
    )
    return (
        None if got == (1, 1, 1, 1, ["19.75" if "structured" in file.name else "$19"], {}) else f"got {got}"
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-messages", description=__doc__)
    for name in ("frameworks", "evaluators", "node"):
        parser.add_argument(f"--{name}", required=True, type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the saved files here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder, url = options.keep or Path(scratch), f"http://127.0.0.1:{server.server_port}"
        folder.mkdir(exist_ok=True)
        written(folder, options.frameworks, _WRITERS / "conversations.py", url)
        written(folder, "node", _WRITERS / "conversations.mjs", url, options.node)
        written(folder, options.evaluators, _WRITERS / "rows.py")
        lists = json.loads(written(folder, options.frameworks, _WRITERS / "kinds.py"))
        server.shutdown()
        for api, exchanges in Model.logs.items():
            (folder / f"log-{api}.jsonl").write_text("\n".join(map(json.dumps, exchanges[:2])))
        faults = {file.name: fault(file) for file in sorted(folder.iterdir()) if file.is_file()}
    files = len(faults)
    for library, messages in lists.items():
        for kind, message in messages.items():
            gaps = [item.detail for item in items_of([message]) if isinstance(item, Gap)]
            faults[f"{library}'s {kind}"] = next((each for each in gaps if "unknown" in each), None)
    wrong = {name: problem for name, problem in faults.items() if problem}
    for name, problem in wrong.items():
        print(f"{name}: {problem}")
    print(f"{files} files and {len(faults) - files} types of block, item and role: {len(wrong)} wrong.")
    return 1 if wrong else 0


sys.exit(main())
