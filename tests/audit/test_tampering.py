import pytest

from ledger import replay, verify
from tests.tampering import AT, sql, tampers


@pytest.mark.parametrize("kind", ["ledger", "export", "bundle", "proof"])
@pytest.mark.parametrize("quick", [False, True])
def test_the_untouched_sample_passes(sample, kind, quick):
    result = verify(sample.path(kind), sample.vkey, sample.since, quick=quick, strict=True)
    assert (result.ok, result.kind, result.size, result.failure) == (True, kind, 300, None)


@pytest.mark.parametrize("kind", ["ledger", "export", "bundle"])
def test_a_forgery_that_changes_nothing_passes(sample, tmp_path, kind):
    path = sample.copy(kind, tmp_path)
    sample.forgery().write(path, kind, sample.run)
    assert verify(path, sample.vkey, sample.since, strict=True).ok


@pytest.mark.parametrize("tamper", tampers(), ids=str)
def test_tampering_exits_1_and_names_the_first_bad_entry(sample, tmp_path, cli, tamper):
    path = tamper.applied(sample, tmp_path)
    since = sample.since if tamper.since else None
    outcome = cli("verify", path, "--key", sample.vkey, "--json", *(["--since", since] if since else []))
    assert (outcome.code, outcome.json["ok"]) == (1, False)
    if tamper.index is not None:
        assert outcome.json["failure"]["index"] == tamper.index
        assert outcome.json["failure"]["message"].startswith(f"Entry {tamper.index}: ")

    quick = verify(path, sample.vkey, since, quick=True)
    if not tamper.signature:
        assert (quick.ok, quick.failure.index) == (False, outcome.json["failure"]["index"])
    if tamper.since:
        unaided = verify(path, sample.vkey)
        assert unaided.ok and any("--witness" in limit for limit in unaided.not_established)
    elif tamper.name.startswith("change"):
        assert replay(path, sample.vkey).failure.message == outcome.json["failure"]["message"]


def test_of_two_faults_the_earlier_is_named(sample, tmp_path):
    path = sample.copy("ledger", tmp_path)
    sql(f"DELETE FROM bodies WHERE idx = {AT}; DELETE FROM tree WHERE idx = 11")(path)
    assert verify(path).failure.index == AT


def test_an_erased_body_is_not_blamed_for_damage_that_comes_before_its_erasure(sample, tmp_path):
    path = sample.copy("ledger", tmp_path)
    sql("DELETE FROM tree WHERE idx = 11")(path)
    assert verify(path).failure.index == 11


def test_the_read_models_are_not_consulted(sample, tmp_path):
    path = sample.copy("ledger", tmp_path)
    sql(
        "DROP TABLE runs; DROP TABLE run_events; DROP TABLE lookups; UPDATE stored_events SET topic = 'os:x'"
    )(path)
    assert replay(path) == replay(sample.path("ledger"))


def test_a_ledger_signed_again_with_another_key_fails_even_without_a_key(sample, tmp_path):
    path, forgery = sample.copy("ledger", tmp_path), sample.forgery()
    forgery.rekey()
    forgery.write(path, "ledger")
    result = verify(path)
    assert (result.ok, result.intact.answer, result.signer.answer) == (False, "yes", "no")

    (path / "log.vkey").write_text(str(forgery.signer.key))
    result = verify(path)
    assert (result.ok, result.signer.answer) == (True, "unchecked")
    assert "only the one that the ledger names" in result.not_established[0]
