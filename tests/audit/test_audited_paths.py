"""What PATH and the options may be, and audits of ledgers that are read-only or in use."""

import json
import os
import random
import shutil
import threading
from pathlib import Path

import pytest

from ledger import Ledger, replay, verify
from ledger.audit import log_replay
from ledger.log.cosignature import cosigner_key
from ledger.log.keyfile import LocalKey


def snapshot(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in Path(folder).iterdir()}


def test_the_report_answers_four_questions_and_says_what_it_did_not_establish(log, cli):
    outcome = cli("verify", "--quick")
    answers = [line[34:].split()[0] for line in outcome.out.splitlines() if "?" in line]
    assert (outcome.code, answers) == (0, ["yes", "unchecked", "unchecked", "unchecked"])
    limits = outcome.out.partition("Not established:")[2]
    assert all(word in limits for word in ("--key", "--since", "--quick", "`replay`"))

    outcome = cli("replay", "--key", log.path / "log.vkey", "--since", "-", stdin=log.checkpoint())
    assert [line[34:].split()[0] for line in outcome.out.splitlines() if "?" in line] == ["yes"] * 4


@pytest.mark.parametrize("command", ["verify", "replay"])
def test_bad_usage_exits_2_with_one_line(sample, cli, command):
    Path("empty").mkdir()
    for name, data in {"a.json": b'{"a": 1}', "b.bin": b"\xff\x00", "c": b"", "d": b"[" * 100_000}.items():
        Path(name).write_bytes(data)
    Path("new.json").write_text('{"format": "claimledger/bundle/v2"}')
    ledger, witness = sample.path("ledger"), cosigner_key("witness", LocalKey())
    for arguments in (
        [],
        *(
            [name, "--key", sample.vkey]
            for name in ("nowhere", "empty", "a.json", "b.bin", "c", "d", "new.json")
        ),
        *([sample.path(kind)] for kind in ("export", "bundle", "proof")),
        *([ledger, "--key", key] for key in ("", "nowhere", sample.vkey[:-4], "a.json", "empty", witness)),
        [ledger, "--key", ledger / "log.key"],
        *([ledger, "--since", since] for since in ("nowhere", "a.json", "b.bin", "c", "d")),
        [ledger, "--witness", sample.vkey],
        [ledger, "--quorum", 1],
        [ledger, "--witness", witness, "--quorum", 0],
        [ledger, "--jobs", 0],
    ):
        outcome = cli(command, *arguments)
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1), arguments
    assert not Path(".claimledger").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_survive_being_saved_on_windows(sample, encoding):
    bundle = json.dumps(json.loads(sample.path("bundle").read_text()), ensure_ascii=False, indent=4)
    texts = {"key": sample.vkey + "\n", "since": sample.since.read_text("utf-8"), "bundle": bundle}
    for name, text in texts.items():
        Path(name).write_text(text, encoding, newline="\r\n")
    assert verify("bundle", "key", "since", strict=True).ok


@pytest.mark.parametrize("ending", ["\r", "  \n", "\n    "])
def test_a_kept_checkpoint_survives_being_pasted(sample, ending):
    Path("since").write_bytes(sample.since.read_bytes().replace(b"\n", ending.encode()))
    assert verify(sample.path("ledger"), since="since").extends.answer == "yes"


def test_a_private_key_given_for_the_vkey_is_called_one(sample, cli):
    outcome = cli("verify", sample.path("ledger"), "--key", sample.path("ledger") / "log.key")
    assert outcome.code == 2 and "private key" in outcome.err


def test_a_file_named_like_the_key_cannot_stand_in_for_it(sample, log):
    decoy = Path(log.vkey.replace("//", "/").rstrip("/"))
    decoy.parent.mkdir(parents=True)
    decoy.write_text(sample.vkey)
    assert verify(sample.path("export"), log.vkey).signer.answer == "no"


def test_a_crowd_of_tiny_values_is_refused_before_it_is_built(sample):
    Path("crowd.json").write_text(
        '{"format": "claimledger/bundle/v1", "events": [' + "[]," * 100_000 + "[]]}"
    )
    assert "too many values" in verify("crowd.json", sample.vkey).failure.message


def test_no_damage_to_the_database_file_gives_a_traceback_or_changes_what_passes(sample, tmp_path):
    path, chance = sample.copy("ledger", tmp_path), random.Random(7)
    whole, expected = (path / "ledger.db").read_bytes(), verify(path, quick=True)
    failures = 0
    for number in range(40):
        data, at = bytearray(whole), chance.randrange(100, len(whole) if number % 2 else 4096)
        data[at : at + 4] = chance.randbytes(4)
        (path / "ledger.db").write_bytes(data)
        result = verify(path, quick=True)
        assert not result.ok or result == expected
        failures += not result.ok
    assert failures > 10


def test_a_read_only_copy_without_the_private_key_is_audited_and_left_as_it_was(log, cli):
    log.run("a").message("user", "This commit is still in the write-ahead log")
    shutil.copytree(log.path, "copy", ignore=shutil.ignore_patterns("log.key", "*-shm"))
    before = snapshot("copy")
    os.chmod("copy", 0o555)
    try:
        assert cli("verify", "copy", "--json").json["size"] == 3
        for command in (["replay"], ["export", "out"], ["bundle", "a", "a.json"], ["prove", 2]):
            assert cli(*command, "--ledger", "copy").code == 0
    finally:
        os.chmod("copy", 0o755)
    assert snapshot("copy") == before


def test_a_ledger_at_rest_is_left_as_it_was(sample):
    before = snapshot(sample.path("ledger"))
    assert replay(sample.path("ledger")).ok
    assert snapshot(sample.path("ledger")) == before


@pytest.fixture
def busy(database):
    with Ledger.open("busy", create=True, database=database) as log:
        log.run("a").record_many([("count", {}, n) for n in range(260)])
        yield log


def test_the_size_at_the_start_is_audited_while_others_write(busy):
    result = verify("busy", progress=lambda done, total: busy.run("b").message("user", "meanwhile"))
    assert (result.ok, result.size) == (True, 262) and busy.size > 262


def test_an_erasure_during_verify_is_not_taken_for_tampering(busy):
    result = verify("busy", progress=lambda done, total: busy.erase("a", "on request"))
    assert (result.ok, result.size, result.erased) == (True, 263, 1)


def test_an_erasure_between_verify_and_replay_is_not_taken_for_tampering(busy, monkeypatch):
    honest = log_replay.replay_audit
    monkeypatch.setattr(
        log_replay, "replay_audit", lambda *given: (busy.erase("a", "why"), honest(*given))[1]
    )
    result = replay("busy")
    assert (result.ok, result.erased) == (True, 1)


def test_an_export_that_is_being_brought_up_to_date_is_not_taken_for_tampered(log):
    log.run("a").record_many([("count", {}, n) for n in range(520)])
    log.export("out")
    log.erase("a", "on request")
    blanked, audited = threading.Event(), threading.Event()

    def pause(done, total):
        if done == total:
            blanked.set()
            audited.wait(0.3)

    def overtake(done, total):
        if not blanked.is_set():
            exporter.start()
            blanked.wait(60)

    exporter = threading.Thread(target=lambda: log.export("out", progress=pause))
    result = verify("out", log.vkey, progress=overtake)
    audited.set()
    exporter.join()
    assert (result.ok, result.erased) == (True, 1)
