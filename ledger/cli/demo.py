"""`demo`: record a small agent, audit it, alter a copy and see that caught, then write the report."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ledger.api.audits import replay, verify
from ledger.api.ledger import Ledger
from ledger.api.standing.answers import Answer
from ledger.cli.demo_runs import record_others
from ledger.cli.options import JsonOption
from ledger.cli.output import counted, print_json, say
from ledger.errors import ConflictError
from ledger.report.report_file import write_report

FREEZER = (
    '{"unit": "FZ-204", "date": "2031-03-04", "readings": 288, "mean_c": -18.4, "peak_c": -16.1,'
    ' "door_openings": 37, "stock_value_usd": 48250}'
)
SOUND = "Freezer FZ-204 averaged -18.4 °C over 288 readings on March 4, and peaked at -16.1 °C."
INVENTED = "It holds about $48,000 of stock, and its door was open for 52 minutes in all."
COLD_ENOUGH = {"op": "<", "left": "peak_c", "right": -15, "scope": "marginal"}


def demo(
    folder: Annotated[
        str | None, typer.Argument(metavar="[DIR]", help="An empty or new folder. Default: a temporary one.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Record an agent with one sound answer and one invented figure, audit it, and write its report."""
    root = _empty_folder(folder)

    def tell(text: str = "", style: str | None = None) -> None:
        if not as_json:
            say(text, style)

    tell("1. An agent is served a result, and answers twice.", "bold")
    tell(f"   freezer_log: {FREEZER}", "dim")
    with Ledger.open(root / "ledger", create=True, origin="example.com/demo") as log:
        answers, key = _record(log), log.vkey
        record_others(log)
        log.export(root / "export")
    for answer in answers:
        tell(f'\n   "{answer.text}"')
        tell(f"   {answer.standing}: {answer.line}", "bad" if answer.adverse else "good")

    tell("\n2. After a few more runs, an auditor checks the export, with only the public key.", "bold")
    replayed = replay(root / "export", key)
    tell(f"   verify: {replayed.verification.intact.detail}", "good" if replayed.verification.ok else "bad")
    recomputed = f"{replayed.identical} of {counted(replayed.verdicts, 'verdict')} recomputed identically."
    tell(f"   replay: {recomputed}", "good" if replayed.ok else "bad")

    tell("\n3. Someone edits a copy, so that the tool seems to have said 52 minutes.", "bold")
    _alter(root / "export", root / "altered")
    altered = verify(root / "altered", key)
    tell(f"   verify: FAILED. {altered.failure.message}" if altered.failure else "   verify: passed", "bad")

    tell("\n4. The report is one page for a browser, which checks its own signatures.", "bold")
    report = write_report(root / "report.html", root / "ledger", key)
    tell(f"   The key to paste into it: {key}")
    tell(f"\nThe ledger, its export and the altered copy are beside the report:\n{report.path}")
    flagged = [answer.adverse for answer in answers] == [False, True]
    ok = replayed.ok and report.ok and flagged and not altered.ok
    if as_json:
        print_json(
            {
                "ok": ok,
                "folder": root,
                "report": report.path,
                "vkey": key,
                "answers": answers,
                "replay": replayed,
                "altered": altered,
            }
        )
    raise typer.Exit(0 if ok else 1)


def _empty_folder(folder: str | None) -> Path:
    path = Path(folder or tempfile.mkdtemp(prefix="claimledger-demo-"))
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise ConflictError(f"{path} is in use. Name a new or empty folder.")
    return path


def _record(log: Ledger) -> list[Answer]:
    run = log.run("freezer-audit")

    @run.tool
    def freezer_log(unit: str) -> str:
        return FREEZER

    run.message("user", "Did freezer FZ-204 stay cold enough yesterday?")
    _, receipt = freezer_log.with_receipt("FZ-204")
    run.check(receipt, [COLD_ENOUGH])
    sound = run.answer(SOUND)
    run.message("user", "What is in it, and how long was the door open?")
    return [sound, run.answer(INVENTED)]


def _alter(export: Path, copy: Path) -> None:
    shutil.copytree(export, copy)
    for file in (copy / "bodies").rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(rb"door_openings\": 37", rb"door_open_min\": 52"))
