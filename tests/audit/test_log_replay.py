import json
import os
import subprocess
import sys
from hashlib import sha256

import pytest

from ledger import InputError, Ledger, replay, verify
from ledger.audit import log_replay, run_history
from ledger.log.entry import LOG_RUN
from projections import versions
from tests.tampering import Forgery, Sample, signer_of, sql

CLAIM = {"op": "<=", "left": "sd", "right": 12, "scope": "marginal"}
FORMS = ["ledger", "export", "bundle"]


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    """Two interleaved runs. The first has verdicts at 7 and 11, and the second at 9 and 13."""
    folder = tmp_path_factory.mktemp("judged")
    with Ledger.open(folder / "ledger", create=True) as log:
        one, other = log.run("one"), log.run("other")
        loud = one.record("noise", {}, '{"sd": 14.5}')
        quiet = other.record("noise", {}, '{"sd": 11.42}')
        one.message("user", "İstanbul’da gürültü?")
        one.check(loud, [CLAIM])
        other.check(quiet, [CLAIM])
        one.answer("It is 99.9.")
        other.answer("It is 11.42.")
        log.export(folder / "export")
        log.bundle(one, folder / "bundle")
        return Sample(folder, [signer_of(log)], one.id, other.id, "")


@pytest.fixture
def forged(judged, tmp_path):
    def write(edit, kind="ledger"):
        path, forgery = judged.copy(kind, tmp_path), judged.forgery()
        edit(forgery)
        forgery.write(path, kind, judged.run)
        assert verify(path, judged.vkey).ok
        return path

    return write


def replacing(index, old, new):
    def edit(forgery):
        assert old in forgery.drafts[index].body
        forgery.drafts[index].body = forgery.drafts[index].body.replace(old, new)

    return edit


def digest_of(judged, indexes):
    drafts = judged.forgery().drafts
    encodings = [b"{" + drafts[index].body.partition(b",")[2] for index in indexes]
    parts = [i.to_bytes(8, "big") + sha256(each).digest() for i, each in zip(indexes, encodings, strict=True)]
    return sha256(b"".join(parts)).hexdigest()


@pytest.mark.parametrize(
    ("kind", "indexes"), [("ledger", [7, 9, 11, 13]), ("export", [7, 9, 11, 13]), ("bundle", [7, 11])]
)
def test_every_verdict_is_recomputed_and_hashed_in_log_order(judged, cli, kind, indexes):
    outcome = cli("replay", judged.path(kind), "--key", judged.vkey, "--strict", "--json")
    result, count = outcome.json, len(indexes)
    assert (outcome.code, result["ok"], result["complete"]) == (0, True, True)
    assert (result["verdicts"], result["identical"], result["digest"]) == (
        count,
        count,
        digest_of(judged, indexes),
    )
    assert result["rules"] == {"entailment/1": count // 2, "standing/2": count // 2}


@pytest.mark.parametrize("kind", FORMS)
def test_a_changed_verdict_is_shown_beside_the_recomputed_one(judged, forged, cli, kind):
    path = forged(replacing(7, b'"refuted"', b'"entailed"'), kind)
    outcome = cli("replay", path, "--key", judged.vkey)
    recorded, recomputed = (line for line in outcome.out.splitlines() if line.startswith("  reco"))
    assert outcome.code == 1 and outcome.out.startswith("FAILED. Entry 7: ")
    assert '"entailed"' in recorded and '"refuted"' in recomputed


@pytest.mark.parametrize("kind", FORMS)
@pytest.mark.parametrize(
    ("edit", "index", "mismatch"),
    [
        (lambda forgery: forgery.drafts.pop(7), 6, "omitted"),
        (lambda forgery: forgery.drafts.pop(11), 10, "omitted"),
        (lambda forgery: forgery.drafts.insert(8, forgery.drafts[7]), 8, "added"),
        (replacing(2, b"14.5", b"11.5"), 7, "changed"),
        (replacing(7, b',"of"', b', "of"'), 7, "changed"),
        (replacing(7, b'"of"', b'"asserted":true,"of"'), 7, "changed"),
        (replacing(2, b'"tool"', b'"fool"'), 2, "refused"),
        (replacing(2, b'"tool"', b'"result":"{}","tool"'), 2, "refused"),
        (lambda forgery: forgery.drafts.insert(2, forgery.drafts[1]), 2, "refused"),
        (lambda forgery: forgery.drafts.pop(1), 1, "refused"),
        (replacing(1, b"entailment/1", b"entailment/99"), 1, "unknown"),
        (lambda forgery: forgery.insert(3, forgery.drafts[1].run, "future.thing", {}), 3, "unknown"),
    ],
)
def test_a_dishonest_operator_passes_verify_and_fails_replay(judged, forged, kind, edit, index, mismatch):
    result = replay(forged(edit, kind), judged.vkey)
    assert (result.ok, result.complete, result.verification.reproduces.answer) == (False, False, "no")
    assert (result.failure.index, result.differences[0].kind) == (index, mismatch)
    assert ("a newer one is needed" in result.failure.message) == (mismatch == "unknown")


def test_a_result_is_true_only_if_its_check_passed(judged, forged):
    assert verify(judged.path("ledger")) and replay(judged.path("ledger"))
    path = forged(lambda forgery: forgery.drafts.append(forgery.drafts[13]))
    assert verify(path) and not replay(path)
    sql("DELETE FROM bodies WHERE idx = 2")(path)
    assert not verify(path)


def test_a_verdict_without_a_salt_is_not_identical(forged):
    def edit(forgery):
        forgery.drafts[7].body = b"{" + forgery.drafts[7].body.partition(b",")[2]

    assert "has no salt" in replay(forged(edit)).failure.message


@pytest.mark.parametrize("event_type", ["future.thing", "message.recorded", "verdict.issued"])
def test_nothing_hides_in_the_logs_own_run(forged, event_type):
    path = forged(lambda forgery: forgery.insert(14, LOG_RUN, event_type, {"role": "user", "text": "x"}))
    assert replay(path).failure.index == 14


@pytest.mark.parametrize("jobs", [2, 3, 4, 7])
def test_a_run_cut_into_parts_gives_what_the_whole_gives(judged, forged, monkeypatch, jobs):
    def alone(forgery):
        forgery.drafts[:] = [draft for draft in forgery.drafts if draft.run != judged.other]

    monkeypatch.setattr(log_replay, "_SHORTEST_PART", 1)
    for edit in (
        lambda forgery: None,
        alone,
        lambda forgery: forgery.drafts.pop(7),
        lambda forgery: forgery.drafts.insert(8, forgery.drafts[7]),
        replacing(1, b"entailment/1", b"entailment/99"),
    ):
        path = forged(edit)
        assert replay(path, jobs=jobs) == replay(path, jobs=1)


@pytest.mark.parametrize(
    ("limit", "value"), [("_EVENTS_AHEAD", 5), ("_BYTES_AHEAD", 600), ("_BYTES_AHEAD", 0)]
)
def test_the_result_does_not_depend_on_how_much_is_read_ahead(judged, monkeypatch, limit, value):
    expected = replay(judged.path("ledger"))
    monkeypatch.setattr(f"ledger.audit.run_replay.{limit}", value)
    assert expected.ok and replay(judged.path("ledger")) == expected


def test_a_rule_set_that_breaks_is_a_difference_and_no_traceback(judged, monkeypatch):
    monkeypatch.setitem(versions.RULE_SETS, "entailment", {1: versions.Version(lambda context: 1 / 0)})
    result = replay(judged.path("ledger"))
    assert [each.index for each in result.differences] == [6, 8]
    assert (result.verdicts, result.identical) == (4, 0)


def test_only_the_first_differences_are_kept_and_all_are_counted(forged):
    result = replay(forged(lambda forgery: forgery.drafts.extend([forgery.drafts[13]] * 250)))
    assert (result.different, [each.index for each in result.differences]) == (250, list(range(14, 114)))


def test_a_long_verdict_is_shown_where_it_differs(log):
    run = log.run("long")
    run.check(run.record("noise", {}, '{"sd": 14.5}'), [CLAIM] * 500)
    forgery = Forgery(log.path, [signer_of(log)])
    forgery.drafts[4].body = b'"entailed"'.join(forgery.drafts[4].body.rsplit(b'"refuted"', 1))
    forgery.write(log.path, "ledger")
    (difference,) = replay(log.path).differences
    assert '"entailed"' in difference.recorded and len(difference.recorded) < 5000


def test_superseded_verdicts_are_pointed_out_and_still_recomputed(judged, monkeypatch, cli):
    first = versions.RULE_SETS["entailment"][1]
    monkeypatch.setitem(versions.RULE_SETS, "entailment", {1: first, 2: first})
    result = replay(judged.path("ledger"), strict=True)
    assert (result.ok, result.identical, result.superseded) == (True, 4, {"entailment/1": 2})
    assert "entailment/1: 2 (superseded)" in cli("replay", judged.path("ledger")).out


def test_asserted_verdicts_are_counted_apart(log, cli):
    run = log.run("shop")
    run.answer("Hello.")
    run.declare({"answer": {"rules": {"polite": {"callback": True}}}})
    # The change waits for the next turn, so this answer does not rest on the callback.
    assert not run.answer("Still here.", callbacks={"polite": True}).asserted
    assert replay(log.path, strict=True).complete

    run.message("user", "That is all.")
    assert run.answer("Goodbye.", callbacks={"polite": True}).asserted
    result = replay(log.path)
    assert (result.ok, result.complete) == (True, False)
    assert (result.verdicts, result.identical, result.asserted) == (4, 3, 1)
    assert cli("replay").code == 0
    assert cli("replay", "--strict").code == 1


def test_an_erased_run_is_counted_as_erased_even_if_its_bodies_are_left(judged, forged, cli):
    path = forged(lambda forgery: forgery.order(14, "run.erased", judged.run))
    result = replay(path)
    assert (result.ok, result.complete, result.erased, result.runs) == (True, False, 1, 1)
    assert (result.verdicts, result.digest) == (2, digest_of(judged, [9, 13]))
    assert any("still here" in limit for limit in result.verification.not_established)
    assert cli("replay", path, "--strict").code == 1


def test_inputs_that_left_memory_are_read_again(log, monkeypatch):
    run = log.run("long")
    receipts = run.record_many([("noise", {}, {"sd": n}) for n in range(20)])
    run.check(receipts[0], [CLAIM])
    run.answer("It is 17.")
    expected = replay(log.path)
    monkeypatch.setattr(run_history, "_CACHED_BYTES", 0)
    assert replay(log.path) == expected and expected.identical == 2


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE bodies SET body = CAST(replace(body, '14.5', '11.5') AS BLOB)",
        "DELETE FROM bodies WHERE idx = 2",
        "UPDATE stored_events SET state = flipped(state, -20) WHERE originator_version = 2",
    ],
)
def test_bytes_that_change_after_they_were_verified_are_not_folded(judged, tmp_path, monkeypatch, change):
    path, honest = judged.copy("ledger", tmp_path), log_replay.replay_audit
    monkeypatch.setattr(log_replay, "replay_audit", lambda *given: (sql(change)(path), honest(*given))[1])
    result = replay(path)
    assert (result.ok, result.failure.index) == (False, 2)
    assert "after it was verified" in result.failure.message


def test_a_proof_cannot_be_replayed(sample):
    with pytest.raises(InputError, match="bundle"):
        replay(sample.path("proof"), sample.vkey)


NO_WORLD = """
import socket, sys, time
import ledger, ledger.audit.log_replay
def forbidden(*args, **options):
    raise SystemExit("replay touched the clock or the network")
time.time = time.time_ns = time.localtime = time.gmtime = socket.socket.__init__ = forbidden
print(ledger.replay(sys.argv[1]).digest, *[name for name in sys.modules if name.endswith(".writer")])
"""


def test_the_digest_depends_on_no_time_zone_locale_hash_seed_clock_or_socket(judged):
    changed = {
        "TZ": "Asia/Kathmandu",
        "LC_ALL": "tr_TR.ISO-8859-9",
        "PYTHONHASHSEED": "4711",
        "PYTHONUTF8": "0",
    }
    command = [sys.executable, "-c", NO_WORLD, judged.path("ledger")]
    done = subprocess.run(command, env=os.environ | changed, capture_output=True, text=True, timeout=300)
    assert (done.stdout.strip(), done.stderr) == (digest_of(judged, [7, 9, 11, 13]), "")


def test_a_bundle_without_its_manifest_is_not_a_complete_replay(judged, tmp_path):
    bundle = json.loads(judged.path("bundle").read_text())
    del bundle["manifest"], bundle["events"][-2:]
    (tmp_path / "cut.json").write_text(json.dumps(bundle))
    result = replay("cut.json", judged.vkey)
    assert (result.ok, result.complete, result.verdicts) == (True, False, 1)
    assert not replay("cut.json", judged.vkey, strict=True).ok
