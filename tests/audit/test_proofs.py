import json
from pathlib import Path

import pytest

from ledger import DamageError, Ledger, LimitError, replay, verify
from ledger.audit import proofs
from ledger.audit.audited_paths import audited
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms
from tests.tampering import AT, ERASURE, ROTATION, sql


@pytest.fixture
def reader(sample):
    with Ledger.open(sample.path("ledger"), read_only=True) as log:
        yield log


def checked(document, key, **options):
    Path("file.json").write_text(json.dumps(document))
    return verify("file.json", key, **options)


def test_a_bundle_is_what_another_writer_makes(sample, tmp_path):
    sample.forgery().write("other.json", "bundle", sample.run)
    assert json.loads(sample.path("bundle").read_text()) == json.loads(Path("other.json").read_text())


def test_no_file_holds_another_runs_content_or_the_lookup_key(sample, reader):
    for text in (sample.path("bundle").read_text(), sample.path("proof").read_text(), str(reader.prove(0))):
        assert "secret" not in text and sample.other not in text
        assert reader.event(0).body.lookup_key not in text


@pytest.mark.parametrize("index", [0, 1, AT, 8, ROTATION, ROTATION + 1, ERASURE, 255, 256, 299])
def test_any_event_can_be_proved_under_either_key(sample, reader, index):
    for signer in sample.signers:
        result = checked(reader.prove(index), str(signer.key))
        assert (result.ok, result.event.index, result.erased) == (True, index, index == 8)
        assert (result.event.body is None) == (index in (0, 8))


def test_one_runs_erasure_does_not_excuse_another_runs_missing_body(sample, reader):
    proof = reader.prove(AT) | {"body": None, "erasure": reader.prove(8)["erasure"]}
    assert "not an erasure that covers" in checked(proof, sample.vkey).failure.message


def test_a_proof_goes_from_prove_to_verify_through_a_pipe(log, cli):
    receipt = log.run("a").record("tool", {}, "\x1b[2J\u202e done")
    outcome = cli("verify", "-", "--key", log.vkey, stdin=cli("prove", receipt.id).out)
    assert outcome.code == 0 and "done" in outcome.out
    assert "\x1b" not in outcome.out and "\u202e" not in outcome.out


def test_a_proof_by_an_untrusted_signer_is_not_shown(sample, log):
    result = verify(sample.path("proof"), log.vkey)
    assert (result.ok, result.event) == (False, None)


def test_old_files_verify_after_a_rotation_and_new_ones_under_the_old_key(log):
    old = log.vkey
    log.run("a").message("user", "hello")
    log.bundle("a", "before.json")
    log.rotate_key()
    log.bundle("a", "at.json")
    assert all(replay(file, old, strict=True).ok for file in ("before.json", "at.json"))
    assert verify("at.json", log.vkey, strict=True).ok


def test_a_bundle_made_without_the_private_key_has_no_manifest_and_fails_strict(log, cli):
    log.run("a").message("user", "hello")
    (log.path / "log.key").unlink()
    made = cli("bundle", "a", "a.json", "--json")
    assert (made.code, made.json["manifest"]) == (0, False) and "no manifest" in made.err
    outcome = cli("verify", "a.json", "--key", log.vkey)
    assert outcome.code == 0 and "not vouched for" in outcome.out
    assert cli("verify", "a.json", "--key", log.vkey, "--strict").code == 1


def test_the_manifest_of_an_earlier_bundle_cannot_vouch_for_a_later_one_cut_short(log):
    log.run("a").message("user", "hello")
    log.bundle("a", "early.json")
    log.run("a").message("user", "something awkward")
    log.bundle("a", "late.json")
    early, late = (json.loads(Path(name).read_text()) for name in ("early.json", "late.json"))
    cut = late | {"events": late["events"][:-1], "manifest": early["manifest"]}
    assert "another checkpoint" in checked(cut, log.vkey).failure.message


@pytest.mark.parametrize(
    "change",
    [
        f"DELETE FROM run_events WHERE idx = {AT}",
        "DELETE FROM run_events WHERE idx = 299",
        "UPDATE run_events SET run = 1 WHERE idx = 11",
        f"UPDATE bodies SET body = flipped(body, -5) WHERE idx = {AT}",
        "UPDATE tree SET hashes = flipped(hashes, 0) WHERE idx = 4",
    ],
)
def test_a_bundle_that_would_not_verify_is_not_written(sample, tmp_path, change):
    path = sample.copy("ledger", tmp_path)
    sql(change)(path)
    with Ledger.open(path) as log, pytest.raises(DamageError):
        log.bundle("bundled", "out.json")
    assert not Path("out.json").exists()


def test_a_run_too_large_to_verify_as_a_bundle_is_refused(reader, monkeypatch):
    monkeypatch.setattr(proofs, "MAX_DOCUMENT", 10_000)
    with pytest.raises(LimitError, match="export"):
        reader.bundle("other", "out.json")


def test_bad_requests_exit_2(sample, cli):
    ledger = sample.path("ledger")
    for command in (
        ["prove", 300],
        ["prove", "9" * 25],
        ["prove", "first"],
        ["bundle", "nobody", "x.json"],
        ["bundle", sample.erased, "x.json"],
        ["bundle", "bundled", "no/such/folder.json"],
        ["bundle", "bundled", "."],
        ["bundle", "bundled", ledger / "log.key"],
    ):
        outcome = cli(*command, "--ledger", ledger)
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1), command


@pytest.mark.parametrize("kind", ["ledger", "export", "bundle"])
def test_whatever_was_verified_gives_the_same_rows_and_bundle(sample, kind):
    def use(audit):
        contents = audit.verified()
        run = next(contents.runs())
        bundle = contents.bundle(run.id, sample.signers[-1])
        return [(row.entry, row.body) for row in contents.rows(run)], contents.key_events(), bundle

    rows, keys, bundle = audited(sample.path(kind), Terms(trust_from(sample.vkey)), use)
    assert bundle == json.loads(sample.path("bundle").read_text())
    assert rows == [(event["entry"].encode(), event["body"].encode()) for event in bundle["events"]]
    assert keys == [event["entry"].encode() for event in bundle["keys"]]
