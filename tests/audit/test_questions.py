"""The signer, an earlier checkpoint, and witnesses."""

import json
from pathlib import Path

import pytest

from ledger import Ledger, verify
from ledger.audit import dating
from ledger.log.cosignature import cosignature_line, cosigner_key
from ledger.log.keyfile import LocalKey
from ledger.log.note import Note, NoteSigner
from ledger.store import clock
from ledger.store.directory import Directory
from ledger.store.tables import Tables
from tests.support.witnesses import serving
from tests.tampering import ROTATION, Forgery, flipped, signer_of


def test_any_key_of_the_chain_can_be_pinned_and_each_old_checkpoint_is_checked_with_its_own(log):
    keys, checkpoints = [log.vkey], [log.checkpoint()]
    for _ in range(2):
        log.rotate_key()
        checkpoints.append(log.checkpoint())
        log.run("a").message("user", "hello")
        keys.append(log.vkey)
        checkpoints.append(log.checkpoint())
    for key in keys:
        for since in checkpoints:
            result = verify(log.path, key, since, quick=True)
            assert (result.ok, result.signer.answer, result.extends.answer) == (True, "yes", "yes")
            assert result.keys == tuple(keys)


@pytest.mark.parametrize("kept", [0, 1])
def test_the_checkpoint_at_a_rotation_needs_both_keys(log, kept):
    log.rotate_key()
    log.export("out")
    assert verify("out", log.vkey).ok
    text, _, lines = log.checkpoint().partition("\n\n")
    Path("out/checkpoint").write_bytes(f"{text}\n\n{lines.splitlines()[kept]}\n".encode())
    assert "not signed by the key in force" in verify("out", log.vkey).failure.message


def test_a_stranger_cannot_borrow_a_key_by_naming_it_as_a_successor(sample, tmp_path):
    forgery = sample.forgery()
    forgery.rekey()
    del forgery.drafts[ROTATION + 1 :]
    forgery.drafts[7:9] = []
    rotation, victim = forgery.drafts[-1], str(sample.signers[1].key)
    rotation.body, rotation.key = rotation.body.replace(rotation.key.encode(), victim.encode()), victim
    del forgery.signers[victim]
    forgery.write("out", "export")
    assert "not signed by the key in force" in verify("out", victim, quick=True).failure.message


def test_a_checkpoint_may_carry_unknown_signatures_but_no_bad_one_of_a_known_key(sample, tmp_path):
    path = sample.copy("export", tmp_path)
    note = (path / "checkpoint").read_bytes()
    (path / "checkpoint").write_bytes(note + NoteSigner.named("other", LocalKey()).line(b"anything\n"))
    assert verify(path, sample.vkey).ok
    (path / "checkpoint").write_bytes(note + sample.signers[0].line(b"anything\n"))
    assert "is wrong" in verify(path, sample.vkey).failure.message


def test_a_held_checkpoint_must_be_this_logs(sample, log):
    forged = flipped(sample.since.read_bytes(), -20)
    for since in (log.checkpoint(), forged):
        result = verify(sample.path("ledger"), since=since)
        assert (result.ok, result.intact.answer, result.extends.answer) == (False, "yes", "no")


def test_a_bundle_that_cannot_be_held_to_a_checkpoint_does_not_pass(log):
    since = log.checkpoint()
    log.run("a").message("user", "hello")
    log.bundle("a", "a.json")
    result = verify("a.json", log.vkey, since)
    assert (result.ok, result.extends.answer) == (False, "unchecked")


YEAR_2100 = 4102444800


class Cosigner:
    def __init__(self, name):
        self.name, self.signer = name, LocalKey()
        self.vkey = str(cosigner_key(name, self.signer))

    def cosign(self, log, time):
        with Directory(log.path).store().writing() as session:
            tables = Tables(session)
            note = dict(tables.witnessed()).get(tables.size(), tables.checkpoint())
            line = cosignature_line(Note.parse(note).text, YEAR_2100 + time, self.name, self.signer)
            tables.store_witnessed(tables.size(), note + line)


@pytest.fixture
def witnesses(log):
    """The first has seen 3 and 4 entries, the second 3, and the third none. The log has 5."""
    first, second, third = (Cosigner(f"witness.example/{n}") for n in range(3))
    log.run("a").message("user", "one")
    first.cosign(log, 60)
    second.cosign(log, 120)
    log.run("a").message("user", "two")
    first.cosign(log, 180)
    log.run("a").message("user", "three")
    log.export("out")
    log.bundle("a", "a.json")
    return [first.vkey, second.vkey, third.vkey]


@pytest.mark.parametrize("path", [".claimledger", "out", "a.json"])
def test_a_quorum_vouches_up_to_the_size_that_all_of_it_has_seen(log, witnesses, path):
    def vouched(quorum, **options):
        result = verify(path, log.vkey, witnesses=witnesses, quorum=quorum, **options)
        return result.ok, result.witnessed.size, result.witnessed.time, result.witnessed.unwitnessed

    assert vouched(1) == (True, 4, "2100-01-01T00:03:00Z", 1)
    assert vouched(2) == (True, 3, "2100-01-01T00:03:00Z", 2)
    assert vouched(3) == vouched(None) == (False, None, None, None)
    assert not vouched(1, strict=True)[0]


def test_a_proof_is_dated_by_the_earliest_cosignature_that_covers_it(log, witnesses):
    Path("proof.json").write_text(json.dumps(log.prove(2)))
    result = verify("proof.json", log.vkey, witnesses=witnesses[:1], strict=True)
    assert (result.ok, result.witnessed.time) == (True, "2100-01-01T00:01:00Z")


def test_one_witness_named_twice_is_not_a_quorum_of_two(witnesses, cli):
    assert cli("verify", "--witness", witnesses[0], "--witness", witnesses[0], "--quorum", 2).code == 2


def test_a_forged_cosignature_fails(log, witnesses):
    note = Path("out/witnessed/4")
    note.write_bytes(flipped(note.read_bytes(), -20))
    assert "forged" in verify("out", log.vkey, witnesses=witnesses[:1]).failure.message


def test_a_bundles_consistency_proofs_are_checked(log, witnesses):
    bundle = json.loads(Path("a.json").read_text())
    bundle["witnessed"][0]["consistency"].reverse()
    Path("a.json").write_text(json.dumps(bundle))
    assert "witnessed[0]" in verify("a.json", log.vkey).failure.message


@pytest.mark.parametrize(
    "edit", [lambda drafts: drafts.pop(2), lambda drafts: drafts.__delitem__(slice(3, None))]
)
def test_a_rewritten_log_can_neither_keep_its_cosignatures_nor_do_without(log, witnesses, edit):
    forgery = Forgery(log.path, [signer_of(log)])
    edit(forgery.drafts)
    forgery.write("rewritten", "export")
    assert verify("rewritten", log.vkey).ok
    assert not verify("rewritten", log.vkey, witnesses=witnesses[:1]).ok
    Path("out/witnessed").rename("rewritten/witnessed")
    assert "witnessed checkpoint" in verify("rewritten", log.vkey).failure.message


def test_a_real_witness_vouches_across_a_rotation(tmp_path, cli):
    with Ledger.open("ledger", create=True) as log, serving(tmp_path / "witness", log.vkey) as server:
        log.cosign(server.url, str(server.witness.key))
        log.rotate_key()
    outcome = cli("verify", "ledger", "--witness", server.witness.key)
    assert outcome.code == 0 and "1 here are unwitnessed" in outcome.out


@pytest.mark.parametrize("path", [".claimledger", "out", "a.json"])
def test_entries_dated_after_a_witness_saw_them_are_named(log, monkeypatch, path):
    witness = Cosigner("witness.example/w")
    log.run("a").message("user", "one")
    with monkeypatch.context() as patch:
        for module in (clock, dating):
            patch.setattr(module, "now", lambda: "2100-01-01T01:00:00.000000Z")
        log.run("a").message("user", "two")
        witness.cosign(log, 0)
        log.export("out")
        log.bundle("a", "a.json")
        result = verify(path, log.vkey, witnesses=[witness.vkey], strict=True)
    assert not result.ok
    assert result.failure.message.endswith(
        "The time of entry 3: 2100-01-01T01:00:00.000000Z is after witness.example/w had seen it,"
        " at 2100-01-01T00:00:00Z."
    )
