import shutil
import subprocess

import pytest

import ledger
from ledger import ConflictError, DamageError, Ledger


@pytest.fixture
def backed_up(log):
    log.run("kept").record("price", {}, {"total": 4711})
    log.run("kept").answer("It is 4711.")
    log.run("gone").message("user", "personal")
    log.rotate_key()
    log.erase("gone", "a request")
    log.export("backup")
    return log


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_an_export_loads_into_either_store_with_the_same_checkpoint(backed_up, cli, request, target):
    options = []
    if target == "postgres":
        request.getfixturevalue("postgres")
        options = ["--database", request.getfixturevalue("postgres_server").new_database()]
    first_key = backed_up.keys()[0].vkey

    assert cli("load", "backup", "--key", first_key, "--ledger", "moved", *options).code == 0

    assert ledger.replay("moved").digest == ledger.replay(backed_up.path).digest
    shutil.copy(backed_up.path / "log.key", "moved")
    with Ledger.open("moved") as moved:
        assert (moved.checkpoint(), list(moved.runs())) == (backed_up.checkpoint(), list(backed_up.runs()))
        assert moved.run("kept").answer("Still 4711.").standing == "consistent"
        with pytest.raises(ConflictError, match="erased"):
            moved.run("gone").message("user", "again")
    assert ledger.replay("moved", key=first_key, since=backed_up.checkpoint()).ok


def test_load_refuses_a_store_in_use_a_bundle_and_a_damaged_export(backed_up, cli, tmp_path):
    key = backed_up.vkey
    backed_up.bundle("kept", "bundle.json")
    assert "already holds a log" in cli("load", "backup", "--key", key).err
    assert "not a whole log" in cli("load", "bundle.json", "--key", key, "--ledger", "new").err
    (bodies,) = (file for file in tmp_path.glob("backup/bodies/**/*") if file.is_file())
    bodies.write_bytes(bodies.read_bytes().replace(b"4711", b"4712"))
    assert cli("load", "backup", "--key", key, "--ledger", "new").code == 1
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("database", [None])
def test_a_writer_refuses_a_backup_that_is_behind_what_its_directory_has_seen(backed_up, cli):
    backed_up.run("kept").message("user", "after the backup")
    backed_up.close()
    (backed_up.path / "ledger.db").unlink()
    assert cli("load", "backup", "--key", backed_up.path / "log.vkey").code == 0

    refused = cli("message", "user", "this would fork the log")

    assert (refused.code, "Restoring" in refused.err) == (1, True)
    assert cli("verify").code == 1
    (backed_up.path / "checkpoint.seen").rename("kept")
    assert (cli("verify").code, cli("verify", "--since", "kept").code) == (0, 1)
    assert cli("message", "user", "the operator has accepted the loss").code == 0


@pytest.mark.parametrize("database", [None])
def test_a_writer_refuses_a_longer_log_that_forked_from_what_was_seen(backed_up):
    with Ledger.load("backup", "fork", key=backed_up.vkey) as fork:
        shutil.copy(backed_up.path / "log.key", "fork")
        fork.run("other").record_many([("tool", {}, "1")] * 5)
    backed_up.run("kept").message("user", "the true history")
    shutil.copy(backed_up.path / "checkpoint.seen", "fork")
    with Ledger.open("fork") as fork, pytest.raises(DamageError, match="does not extend"):
        fork.run("other").message("user", "more")
    assert "are not those that this folder has seen" in ledger.verify("fork").failure.message


def test_a_copy_made_without_the_wal_neither_verifies_nor_exports(cli, tmp_path):
    cli("message", "user", "in the database's own file")
    with Ledger.open(".claimledger") as log:
        log.run("r").message("user", "still in the WAL")
        subprocess.run("cp -r .claimledger copy; rm copy/ledger.db-*", shell=True, check=True)

    for command in (["verify"], ["replay"], ["export", "out"]):
        outcome = cli(*command, "--ledger", "copy")
        assert outcome.code == 1
        assert "has 3 entries, and this folder has seen 5" in outcome.out + outcome.err
    assert not (tmp_path / "out").exists()


def test_a_running_writer_refuses_a_database_that_went_back_under_it(log):
    log.run("r").message("user", "one")
    note, size = log.checkpoint(), log.size
    log.run("r").message("user", "two")
    (log.path / "checkpoint.seen").unlink()
    with log._connection.store().writing() as session:
        session.query("DELETE FROM stored_events WHERE originator_version >= ?", (size,))
        for table in ("bodies", "tree"):
            session.query(f"DELETE FROM {table} WHERE idx >= ?", (size,))
        session.query("UPDATE checkpoint SET note = ?", (note.encode(),))
    with pytest.raises(DamageError, match="does not extend"):
        log.run("r").message("user", "three")
