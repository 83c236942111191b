import json
import signal
import socket
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import ledger
from tests.support.http_service import Client
from tests.support.transcripts import export, fare_chat, model_span, root, send

RESULT = '{"tool": "fare", "result": {"fare": 412.50}}'


@contextmanager
def serving(*options):
    command = [sys.executable, "-m", "ledger", "serve", "--port", "0", "--no-fetch", "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, json.loads(process.stdout.readline())["url"]
        finally:
            process.kill()


def test_a_write_is_safe_to_retry_after_the_server_is_killed(cli):
    with serving() as (process, url):
        assert url.startswith("http://127.0.0.1:")
        token = cli("token", "make", "agent", "--role", "writer").out.strip()
        with Client(url, token) as client:
            first = client.tell("/v1/runs/r/results", RESULT, key="once")
        process.kill()
        assert "There is no token yet" in process.stderr.read()
    with serving() as (process, url), Client(url, token) as client:
        assert client.tell("/v1/runs/r/results", RESULT, key="once") == first
        client.tell("/v1/runs/r/results", RESULT.replace("412", "413"), key="once", status=409)
        client.tell("/v1/runs/r/verifications", status=403)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(120), process.stderr.read()) == (0, "")
    assert cli("runs", "--json").json[0]["results"] == 1 and ledger.replay(".claimledger").ok


def test_traces_are_held_to_the_servers_rules_whoever_settles_them(cli, log):
    Path("rules.toml").write_text('[tools.fare.schema]\ntype = "object"\nrequired = ["route"]\n')
    token, chat = cli("token", "make", "agent", "--role", "writer").out.strip(), fare_chat()
    with serving("--rules", "rules.toml") as (_, url), Client(url, token) as client:
        client.tell("/v1/traces", export(model_span(2, chat[:3], chat[3:])))
    assert send(log, root()) == (1, 0, 0)
    (call,) = [record.verdict for record in log.verdicts() if record.kind == "call"]
    assert (call.action, call.retrospective) == ("reject", True)


@pytest.fixture
def serve(cli, monkeypatch):
    """For starts that fail, which must leave this process's signals and logging alone."""
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    return lambda *options: cli("serve", *options)


def test_a_port_in_use_is_named_and_no_ledger_is_made(serve, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = serve("--port", taken.getsockname()[1])
    assert refused.code == 2 and "already in use" in refused.err and not list(tmp_path.iterdir())


def test_a_missing_key_or_a_bad_setting_stops_the_start(serve, log):
    assert serve("--port", 0, "--trace-quiet", "nan").code == 2
    assert "absent.toml" in serve("--port", 0, "--rules", "absent.toml").err
    (log.path / "log.key").unlink()
    refused = serve("--port", 0)
    assert refused.code == 2 and "has no private key" in refused.err


def test_a_token_is_shown_once_and_only_its_hash_is_kept(cli, log):
    made = cli("token", "make", "desk", "--role", "reviewer", "--json").json
    secret, file = made.pop("token"), log.path / "tokens.json"
    assert cli("token", "list", "--json").json == [made] and made["id"] in cli("token", "list").out
    assert stat.S_IMODE(file.stat().st_mode) == 0o600 and secret[-64:] not in file.read_text()
    log.export("export")
    assert not list(log.path.parent.glob("export/**/token*"))


def test_a_name_has_one_role_and_its_tokens_are_revoked_singly_or_together(cli, log):
    ids = [cli("token", "make", "desk", "--role", "writer", "--json").json["id"] for _ in range(3)]
    assert "one name has one role" in cli("token", "make", "Desk", "--role", "reviewer").err
    (first,) = cli("token", "revoke", ids[0], "--json").json
    assert [bool(each["revoked"]) for each in cli("token", "list", "--json").json] == [True, False, False]
    every = cli("token", "revoke", "desk", "--json").json
    assert every[0] == first and all(each["revoked"] for each in every) and len(every) == 3


@pytest.mark.parametrize(
    "arguments",
    [
        ("make", " ", "--role", "writer"),
        ("make", "a\x1b[2J", "--role", "writer"),
        ("make", "a", "--role", "admin"),
        ("make", "a"),
        ("revoke", "nobody"),
        ("list", "--ledger", "elsewhere"),
    ],
)
def test_bad_usage_of_token_changes_nothing(cli, log, arguments):
    assert cli("token", *arguments).code == 2 and not (log.path / "tokens.json").exists()
