import os
import stat
import subprocess
import sys

import pytest

import ledger
from ledger import ConflictError, InputError, Ledger, StorageError
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.keyfile import LocalKey
from ledger.log.note import VerifierKey


def test_the_key_file_is_for_its_owner_alone(log):
    log.rotate_key()
    assert stat.S_IMODE((log.path / "log.key").stat().st_mode) == 0o600
    assert not (log.path / "log.key.next").exists()


def test_both_keys_sign_the_checkpoint_at_a_rotation_and_either_verifies_the_log(log, cli):
    old, since = log.vkey, log.checkpoint()
    receipt = log.run("r").record("tool", {}, {"n": 5})
    assert cli("bundle", "r", "old.json").code == 0

    new = cli("key", "rotate", "--json").json["vkey"]

    note = parse_checkpoint(log.checkpoint().encode())[1]
    assert [note.signed_by(VerifierKey.parse(key)) for key in (old, new)] == [True, True]
    assert cli("key", "show").out == (log.path / "log.vkey").read_text() == new + "\n"
    claim = {"op": "==", "left": "n", "right": 5, "scope": "marginal"}
    assert log.run("r").check(receipt, [claim]).claims[0].verdict == "entailed"
    assert not parse_checkpoint(log.checkpoint().encode())[1].signed_by(VerifierKey.parse(old))
    assert all(ledger.verify(log.path, key=key, since=since).ok for key in (old, new))
    assert ledger.verify("old.json", key=old).ok


# Dies just before the n-th step that touches the disk.
CRASH = """
import os, sys
from ledger import Ledger
from ledger.store.seen import Seen
from ledger.store.transaction import Transaction

def dying(step):
    def call(*arguments):
        global left
        left -= 1
        return os._exit(9) if left < 0 else step(*arguments)
    return call

for left in range(100):
    if os.fork() == 0:
        log = Ledger.open(f"l{left}", create=True)
        open(f"l{left}.vkey", "w").write(log.vkey)
        os.fsync, os.replace = dying(os.fsync), dying(os.replace)
        Transaction.finish, Seen.advance = dying(Transaction.finish), dying(Seen.advance)
        log.rotate_key()
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


def test_a_crash_at_any_step_of_a_rotation_leaves_a_ledger_that_signs(tmp_path):
    subprocess.run([sys.executable, "-c", CRASH], check=True)
    outcomes = []
    for pinned in tmp_path.glob("l*.vkey"):
        with Ledger.open(pinned.stem) as log:
            outcomes.append(len(log.keys()))
            log.run("r").message("user", "before the next rotation")
            log.rotate_key()
            log.run("r").message("user", "after it")
        assert ledger.verify(pinned.stem, key=pinned.read_text()).ok
    assert outcomes.count(1) >= 4 and outcomes.count(2) >= 4


def test_a_writer_that_is_already_running_picks_up_the_new_key(log):
    log.run("r").message("user", "under the first key")
    with Ledger.open(log.path) as other:
        other.rotate_key()
    log.run("r").message("user", "under the second")
    assert ledger.verify(log.path, key=log.keys()[0].vkey).ok


def test_a_passphrase_locks_the_key_file_and_outlives_a_rotation(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAIMLEDGER_PASSPHRASE", "öne")
    cli("init")
    monkeypatch.setenv("CLAIMLEDGER_NEW_PASSPHRASE", "two")
    assert [cli("key", "rotate").code, cli("key", "passphrase").code] == [0, 0]
    assert "wrong passphrase" in cli("message", "user", "x").err
    monkeypatch.delenv("CLAIMLEDGER_PASSPHRASE")
    locked = cli("message", "user", "x")
    assert (locked.code, "CLAIMLEDGER_PASSPHRASE" in locked.err, cli("verify").code) == (2, True, 0)
    with Ledger.open(".claimledger", passphrase="two") as log:
        log.rotate_key()
        assert b"ENCRYPTED" in (log.path / "log.key").read_bytes()
        log.set_passphrase(None)
    assert cli("message", "user", "x").code == 0


class Remote:
    def __init__(self):
        self.key, self.fault = LocalKey(), None

    def public_key(self):
        return self.key.public_key()

    def sign(self, message):
        return self.fault(message) if self.fault else self.key.sign(message)


def test_a_signer_keeps_the_key_off_the_disk():
    first, second = Remote(), Remote()
    with Ledger.open("a", create=True, signer=first) as log:
        log.run("r").message("user", "hello")
        log.rotate_key(second)
        with pytest.raises(ConflictError, match="already used"):
            log.rotate_key(first)
    assert not any(name.startswith("log.key") for name in os.listdir("a"))
    with Ledger.open("a", signer=first) as log, pytest.raises(InputError, match="no private key"):
        log.run("r").message("user", "again")
    with Ledger.open("a", signer=second) as log:
        log.run("r").message("user", "again")
    assert ledger.verify("a").size == 5


def test_rotating_to_a_signer_removes_the_key_file(log):
    log.rotate_key(Remote())
    log.run("r").message("user", "hello")
    assert not (log.path / "log.key").exists()
    assert ledger.verify(log.path).ok


@pytest.mark.parametrize("fault", [lambda _: bytes(64), lambda _: 1 / 0], ids=["wrong signature", "raises"])
def test_a_failing_signer_writes_nothing(fault):
    signer = Remote()
    with Ledger.open("a", create=True, signer=signer) as log:
        signer.fault = fault
        with pytest.raises(StorageError, match="signer"):
            log.run("r").message("user", "hello")
        signer.fault = None
        assert log.run("r").message("user", "hello") == 2
    assert ledger.verify("a").ok
