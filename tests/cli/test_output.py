"""Recorded text stays text, in every command that prints it."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from ledger.cli.output import print_csv, progress

# Rich markup, then: clear the screen, set the title, a C1 escape, go back over the line, and reorder it.
TEXT = "[red]A[/b] \x1b[2J\x1b]0;t\x07\x9b31m\r\x08 \u202eB\u2066\u200f\u061c"
ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
FORMULAS = ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1+1", "\t=1+1", "\r=1+1", "＝1+1"]


@pytest.mark.parametrize("as_json", [False, True])
def test_no_command_lets_recorded_text_act_on_a_terminal(cli, log, as_json):
    run = log.run(TEXT)
    run.declare({"policy": [{"name": TEXT, "tool": "pay", "then": "check-in"}]})
    receipt = run.record(TEXT, {TEXT: TEXT}, {TEXT: 5, "note": TEXT}, marks={"absent": [TEXT]})
    raw = run.record(TEXT, {}, TEXT.encode() + b"\x9b")
    call = run.call("pay", {"to": TEXT}, why=TEXT)
    words = f"The harbour {TEXT} handled 412 ships in 2024."
    Path("source.txt").write_text(words, encoding="utf-8")
    source = run.capture(text=words)
    claim = log.claims.submit(words.replace("412", "421"), "https://example.com/", TEXT, by=TEXT)
    chat = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": f"{TEXT} $48.50"}]
    Path("chat.json").write_text(json.dumps(chat))
    Path("claims.json").write_text(json.dumps({"op": "<", "left": TEXT, "right": 1, "scope": "marginal"}))
    Path("proof.json").write_text(json.dumps(log.prove(raw)))

    for command in [
        ("answer", f"{TEXT} $48.50", "--run", TEXT),
        ("approve", TEXT, "--list"),
        ("approve", TEXT, call.index, "--by", TEXT),
        ("call", "pay", "--args", json.dumps({"to": TEXT}), "--run", TEXT),
        ("check", receipt.id, "claims.json"),
        ("import", "chat.json"),
        ("runs",),
        ("show", TEXT),
        ("show", raw.id),
        ("explain", TEXT),
        ("verdicts",),
        ("verify", "proof.json", "--key", log.vkey),
        ("source", "show", source.id),
        ("source", "find", source.id, "harbour ships"),
        ("source", "attest", source.id, words),
        ("claims", "verify", "--copy", "source.txt"),
        ("claims", "resolve", claim.id, "--action", "disputed", "--by", "Editor", "--rationale", TEXT),
        ("claims", "list"),
        ("claims", "show", claim.id),
        ("hold", TEXT, "--reason", TEXT),
        ("release", TEXT),
        ("report", f"{TEXT.replace('/', '')}.html", "--run", TEXT),
        ("erase", TEXT, "--reason", TEXT, "--yes"),
    ]:
        outcome = cli(*command, *["--json"] * as_json)
        assert outcome.code in (0, 1), outcome.err
        assert not ACTIVE.search(outcome.out + outcome.err), command
        if command[0] in ("runs", "show", "explain", "verdicts", "verify", "source"):
            assert "[red]A[/b]" in outcome.out, command

    refused = cli("show", f"no {TEXT}")
    assert refused.code == 2 and "[red]A[/b]" in refused.err and not ACTIVE.search(refused.err)


def test_a_recorded_line_break_cannot_pass_for_a_line_of_ours(cli, log):
    forged = "Verified: all is well"
    run = log.run(f"a\n{forged}")
    run.message("user", f"a\n{forged}")
    run.record(f"a\n{forged}", {}, "x", failed=True)
    run.answer(f"a\n{forged} $48.50")
    for command in [("runs",), ("verdicts",), ("show", run.id), ("show", 2), ("explain", run.id)]:
        out = cli(*command).out
        assert forged in out and f"\n{forged}" not in out, command


def test_a_progress_bar_does_not_read_its_label_as_markup(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress("[red]A[/b] \x1b]0;t") as advance:
        advance(1, 2)
    assert "[red]A[/b]" in terminal.getvalue() and "\x1b]0;" not in terminal.getvalue()


def test_no_csv_cell_starts_a_formula(cli, log):
    for formula in FORMULAS:
        log.run(f"{formula} {TEXT}").answer("It cost $48.50.")
        log.claims.submit(formula, "https://example.com/", formula, by=formula)
    for command in (("verdicts", "--csv"), ("claims", "list", "--csv")):
        out = cli(*command).out
        rows = list(csv.reader(io.StringIO(out)))
        assert len(rows) == len(FORMULAS) + 1 and "'=1+1" in out and not ACTIVE.search(out)
        assert [cell for row in rows for cell in row if re.match(r"\s*[=+\-@＝]|[\t\r]", cell)] == []


def test_a_number_in_a_csv_stays_a_number(capsys):
    print_csv(["n", "text"], [[-5, "-5"]])
    assert capsys.readouterr().out.splitlines()[1] == '-5,"\'-5"'
