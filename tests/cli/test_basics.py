import csv
import io
import subprocess
import sys

import pytest

from ledger.cli.commands import COMMANDS
from ledger.cli.output import inert, one_line

HOSTILE = "\x1b]0;title\x07\x1b[2J\x9b31m[bold red]x[/]\u202e\r"


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_help(cli, name):
    outcome = cli(name, "--help")
    assert outcome.code == 0
    assert f"Usage: claimledger {name}" in outcome.out


def test_the_program_itself_gives_help_its_release_and_the_nearest_command(cli):
    assert "Audit:\n  runs  " in cli("-h").out
    assert (cli().code, cli().err) == (2, cli("--help").out)
    assert cli("--version").out.startswith("claimledger 1.")
    assert "Did you mean 'verify'" in cli("verfy").err


def test_help_and_importing_the_api_load_nothing_heavy():
    def loaded(code):
        done = subprocess.run(
            [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True
        )
        return set(done.stdout.decode().splitlines()[-1].split())

    extras = {"rich", "httpx", "jsonschema", "fastapi", "mcp", "psycopg", "jinja2", "eventsourcing"}
    assert not loaded("from ledger.cli.main import main; main(['--help'])") & {*extras, "pydantic", "nacl"}
    assert not loaded("from ledger import Ledger") & {*extras, "typer"}


def test_a_recording_command_creates_the_ledger_and_says_so(cli):
    first, second = cli("message", "user", "hello"), cli("record", "tool", "-", "--json", stdin='{"a": 7.10}')
    assert "Created a new ledger in .claimledger" in first.err
    assert second.err == ""
    assert cli("show", second.json["receipt"], "--json").json["body"]["result"] == '{"a": 7.10}'


@pytest.mark.parametrize(
    "arguments",
    [
        ["runs"], ["verify"], ["replay"], ["checkpoint"], ["key", "show"], ["verdicts"], ["show", "r"],
        ["export", "out"], ["rebuild"], ["check", "r3-0000", "-"], ["message", "robot", "hello"],
        ["record", "tool", "missing.json"], ["record", "tool", "."],
        ["record", "tool", "-", "--args", "{oops"],
        ["record", "tool", "-", "--declare", '{"precision": 3}'], ["record", "", "-"], ["record"],
        ["answer", "hello", "--run", " "], ["init", "--origin", "a b"], ["verfy"], ["runs", "--nope"],
    ],
    ids=" ".join,
)  # fmt: skip
def test_bad_usage_gets_one_line_and_writes_nothing(cli, tmp_path, arguments):
    outcome = cli(*arguments, stdin="[]")
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert outcome.err.startswith("error: ")
    assert list(tmp_path.iterdir()) == []


def test_the_option_wins_over_the_variable_and_may_come_first(cli, monkeypatch):
    monkeypatch.setenv("CLAIMLEDGER_DIR", "named")
    cli("init", "--origin", "example.com/named")
    cli("--ledger", "given", "init", "--origin", "example.com/given")
    assert cli("checkpoint").out.startswith("example.com/named\n1\n")
    assert cli("--json", "--ledger=given", "key", "show").json["origin"] == "example.com/given"
    assert "already a ledger" in cli("init").err


def test_a_missing_extra_gives_the_install_command(cli, monkeypatch):
    for module in [name for name in sys.modules if name.startswith("ledger.store.postgres")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    outcome = cli("init", "--database", "postgresql:///none")
    assert (outcome.code, outcome.err.count("\n")) == (2, 1)
    assert 'pip install ".[postgres]"' in outcome.err


def test_recorded_text_cannot_drive_the_terminal(log, cli):
    run = log.run(HOSTILE)
    receipt = run.record(HOSTILE, {}, HOSTILE)
    run.answer(f"{HOSTILE} It costs $45.")
    for arguments in (["runs"], ["show", run.id], ["show", receipt.id], ["verdicts"], ["explain", run.id]):
        for layout in ([], ["--json"]):
            out = cli(*arguments, *layout).out
            assert "[bold red]x[/]" in out
            assert not set(out) & set("\x1b\x07\x9b\u202e\r")


def test_inert_text_shows_what_was_there():
    assert inert("a\x1b\udcff\r\nb\t中") == "a\\x1b\\xff\nb\t中"
    assert one_line("a\n  b" + "c" * 20, 6) == "a bcc…"


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"])
def test_a_runs_name_is_no_formula_in_csv(log, cli, name):
    log.run(name).answer('It costs $45, "or so".')
    (row,) = csv.DictReader(io.StringIO(cli("verdicts", "--format", "csv").out))
    assert (row["run_name"], row["outcome"], row["adverse"]) == ("'" + name, "not-sure", "true")


def test_listings_count_and_filter(log, cli):
    log.run("a").record("price", {}, {"total": 45})
    log.run("a").answer("It costs $45.")
    log.run("7").answer("It costs $45.")
    runs = [(run["name"], run["results"], run["outcomes"]) for run in cli("runs", "--json").json]
    assert runs == [("a", 1, {"consistent": 1}), ("7", 0, {"not-sure": 1})]
    assert [v["run_name"] for v in cli("verdicts", "--adverse", "--json").json] == ["7"]
    assert [v["run_name"] for v in cli("verdicts", "--outcome", "consistent", "--json").json] == ["a"]
    assert cli("verdicts", "--run", "a", "--adverse", "--json").json == []
    assert cli("show", "7", "--json").json["run"]["name"] == "7"
    assert cli("show", "7", "--event", "--json").json["type"] == "verdict.issued"


@pytest.mark.parametrize(
    ("piped", "recorded"),
    [
        ("Total €120 café ".encode() + b"\xff", "Total €120 café \udcff"),
        (b"\xa340", "\udca340"),
        ("Total €120 café".encode("utf-8-sig"), "Total €120 café"),
        ("Total €120 café".encode("utf-16"), "Total €120 café"),
    ],
    ids=["stray byte", "code page", "marked", "utf-16"],
)
def test_piped_words_are_recorded_as_they_came(cli, log, piped, recorded):
    index = cli("message", "user", "-", "--json", stdin=piped).json["index"]
    assert log.event(index).body.text == recorded
