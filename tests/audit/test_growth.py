import json
import shutil
from base64 import b64decode
from pathlib import Path

import pytest

from ledger import InputError, Ledger, monitor
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.note import VerifierKey
from projections.merkle import check_consistency
from tests.support.published import website
from tests.tampering import Forgery, signer_of

STATE = Path("claimledger-monitor.json")


def grow(log, count):
    log.run("r").record_many([("count", {}, {"n": n}) for n in range(count)])
    log.export("export")


@pytest.fixture
def site(log):
    grow(log, 600)
    with website("export") as server:
        assert monitor(server.url, log.vkey).new == 602
        yield server


def test_only_what_is_new_is_fetched_across_tiles_rotations_and_erasures(log, site, cli):
    first = log.vkey
    for count in (1, 164, 1, 255, 256, 2100):
        before, site.asked[:] = log.size, []
        if count == 255:
            log.rotate_key()
            log.run("gone").message("user", "Forget me")
            log.erase("gone", "Asked.")
        grow(log, count)
        result = cli("monitor", site.url, "--key", first, "--json").json
        assert (result["ok"], result["size"], result["new"]) == (True, log.size, log.size - before)
        fetched = {int(path.split("/")[3][:3]) for path in site.asked if path.startswith("/tile/entries/")}
        assert min(fetched) == (before - 1) // 256
    assert "of which 0 are new" in cli("monitor", site.url, "--key", log.vkey).out


@pytest.mark.parametrize("more", [0, 1, 300])
def test_a_fork_fails_with_evidence_that_stands_by_itself(log, site, cli, more):
    kept = STATE.read_bytes()
    if more:
        grow(log, more)
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[7].body = forgery.drafts[7].body.replace(b"count", b"other")
    forgery.write("export", "export")
    outcome = cli("monitor", site.url, "--key", log.vkey)
    assert outcome.code == 1 and "forked" in outcome.out and STATE.read_bytes() == kept

    (file,) = Path().glob("*.evidence-*.json")
    evidence = json.loads(file.read_bytes())
    (old, old_note), (new, new_note) = (
        parse_checkpoint(evidence[each].encode()) for each in ("kept", "offered")
    )
    assert file.name in outcome.out and forgery.root in outcome.out
    assert old_note.signed_by(VerifierKey.parse(log.vkey)) and new_note.signed_by(VerifierKey.parse(log.vkey))
    root = b64decode(evidence["root"]) if more else new.root
    proof = list(map(b64decode, evidence["consistency"]))
    assert root != old.root and check_consistency(proof, old.size, root, new.size, new.root)


def test_a_log_that_shrinks_fails(log, site):
    shutil.copytree("export", "earlier")
    grow(log, 1)
    assert monitor(site.url, log.vkey)
    result = monitor("earlier", log.vkey)
    assert "shrunk from 603 entries to 602" in result.failure.message
    assert (result.size, result.evidence.offered) == (603, Path("earlier/checkpoint").read_text())


@pytest.mark.parametrize("fault", ["signature", "prev", "run_prev", "body", "no body"])
def test_a_bad_new_entry_is_named(log, site, fault):
    grow(log, 5)
    forgery = Forgery(log.path, [signer_of(log)])
    draft = forgery.drafts[602]
    if fault == "signature":
        with Ledger.open("other", create=True, origin=log.origin) as other:
            draft.signer = signer_of(other)
    elif fault == "no body":
        draft.body = None
    else:
        draft.overrides = {fault.replace("body", "body_hash"): bytes(range(32))}
    forgery.write("export", "export")
    result = monitor(site.url, log.vkey)
    assert (result.ok, result.failure.index, result.size) == (False, 602, 602)


def test_another_signers_log_is_no_evidence_and_is_never_kept(log, site):
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.rekey()
    forgery.write("export", "export")
    result = monitor(site.url, log.vkey)
    assert "signed by no key" in result.failure.message and result.evidence is None
    assert not monitor(site.url, log.vkey, state="fresh") and not Path("fresh").exists()


def test_a_state_of_another_kind_is_left_alone_and_an_outage_is_not_a_fork(log, site, cli):
    with Ledger.open("other", create=True, origin="example.com/other") as other:
        assert "keeps another log" in cli("monitor", site.url, "--key", other.vkey).err
    Path("notes.json").write_text("[1]")
    with pytest.raises(InputError, match="not a state"):
        monitor(site.url, log.vkey, state="notes.json")
    site.refusals = {"/": 502}
    assert cli("monitor", site.url, "--key", log.vkey).code == 3


def test_a_look_that_finds_nothing_new_or_no_bodies_says_no_more_than_it_checked(log, site, cli):
    file = Path("export/checkpoint")
    note = file.read_bytes()
    file.write_bytes(note[:-20] + (b"B" if note[-20:-19] == b"A" else b"A") + note[-19:])
    assert cli("monitor", site.url, "--key", log.vkey).code == 1
    grow(log, 1)
    site.refusals = {"/bodies": 403}
    assert "No content was checked" in cli("monitor", site.url, "--key", log.vkey).out
