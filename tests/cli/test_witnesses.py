import json
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from ledger.log.cosignature import cosigner_key
from ledger.log.keyfile import LocalKey
from ledger.log.note import NoteSigner
from tests.support.witnesses import serving

WITNESS = str(cosigner_key("example.org/w1", LocalKey()))
LOG = str(NoteSigner.named("example.com/other", LocalKey()).key)


@contextmanager
def witness_process():
    command = [sys.executable, "-m", "ledger", "witness", "serve", "--log", ".claimledger/log.vkey"]
    with subprocess.Popen([*command, "--port", "0", "--json"], stdout=subprocess.PIPE) as process:
        try:
            yield process, json.loads(process.stdout.readline())
        finally:
            process.kill()


def test_a_witness_that_was_killed_still_refuses_a_log_that_went_back(cli, log):
    shutil.copytree(log.path, "backup")
    log.run("a").message("user", "Hello")
    with witness_process() as (_, started):
        assert started["url"].startswith("http://127.0.0.1:") and started["origins"] == [log.origin]
        done = cli("witness", "cosign", started["url"], "--witness", started["vkey"])
        assert done.code == 0 and "vouches for 3 entries" in done.out
    with witness_process() as (process, again):
        assert again["vkey"] == started["vkey"]
        refused = cli("witness", "cosign", again["url"], "--witness", again["vkey"], "--ledger", "backup")
        assert refused.code == 1 and "The log went back" in refused.err
        process.terminate()
        assert process.wait() == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_key_may_be_in_a_file_as_an_editor_saved_it(cli, log, encoding):
    with serving(Path("witness"), log.vkey) as server:
        Path("w.vkey").write_text(f"# The auditor's\r\n{server.witness.key} \r\n\r\n", encoding)
        done = cli("witness", "cosign", server.url + "/", "--witness", "w.vkey", "--json")
    assert list(done.json) == ["witness", "size", "time", "checkpoint"]


def test_a_log_unknown_to_the_witness_exits_2_with_the_remedy(cli, log):
    with serving(Path("witness"), LOG) as server:
        done = cli("witness", "cosign", server.url, "--witness", "witness/witness.vkey")
    assert done.code == 2 and "key show" in done.err


def test_a_port_where_nothing_listens_exits_3(cli, log):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        done = cli("witness", "cosign", f"http://127.0.0.1:{reserved.getsockname()[1]}", "--witness", WITNESS)
    assert done.code == 3 and "did not answer" in done.err


def test_a_port_in_use_exits_2_and_makes_nothing(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("witness", "serve", "--log", LOG, "--port", taken.getsockname()[1])
    assert done.code == 2 and "Cannot listen" in done.err and not list(Path().iterdir())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["cosign", "not-a-url", "--witness", WITNESS], "not a witness's address"),
        (["cosign", "http://[", "--witness", WITNESS], "not a witness's address"),
        (["cosign", "not-a-url", "--witness", LOG], "is a log's key"),
        (["cosign", "not-a-url", "--witness", WITNESS[:-4]], "Copy the whole vkey"),
        (["cosign", "not-a-url", "--witness", "missing.vkey"], "missing.vkey"),
        (["serve"], "--log VKEY"),
        (["serve", "--port", 0, "--log", WITNESS], "is a witness's key"),
        (["serve", "--port", 0, "--log", LOG, "--name", "two words"], "cannot name a witness"),
    ],
)
def test_bad_usage_exits_2_and_makes_nothing(cli, log, arguments, said):
    done = cli("witness", *arguments)
    assert done.code == 2 and said in done.err
    assert not Path(".claimledger-witness").exists()
