"""What each release stored still verifies, replays to the same digest, and can be written to.

These tests need no extra, and also run against an installed package on each supported Python.
"""

import json
import shutil
from enum import StrEnum
from pathlib import Path

import pytest
from pydantic import BaseModel

from ledger import ConflictError, Ledger, replay, verify
from projections.events import catalogue, claims, evidence, lifecycle, quotes, standing
from projections.versions import RULE_SETS

RELEASES = sorted((Path(__file__).parent / "ledgers").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def expected(request, tmp_path):
    """Puts a copy of one release's files in the working folder."""
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return json.loads(Path("expected.json").read_text(encoding="utf-8"))


def figures(result):
    assert result.ok, result.failure
    assert result.identical + result.asserted == result.verdicts
    return {"digest": result.digest, "verdicts": result.verdicts, "asserted": result.asserted}


@pytest.mark.parametrize("path", ["ledger", "export"])
def test_the_log_verifies_and_replays(expected, path):
    verified = verify(path, key=expected["key"], since="earlier.checkpoint", witnesses=[expected["witness"]])
    assert (verified.ok, verified.size, verified.erased) == (True, expected["size"], 1)
    assert figures(replay(path, key=expected["key"])) == expected["ledger"]


def test_the_bundle_verifies_and_replays(expected):
    assert verify("bundle.json", key=expected["key"], strict=True).ok
    assert figures(replay("bundle.json", key=expected["key"])) == expected["bundle.json"]


def test_each_kind_of_proof_verifies(expected):
    proofs = {file.name for file in Path().glob("*.json")} - {"bundle.json", "expected.json"}
    assert proofs >= {"proof.json", "citation.json"}
    assert {path for path in proofs if verify(path, key=expected["key"]).ok} == proofs


def test_the_export_loads_and_goes_out_as_the_same_bytes(expected):
    def files(folder):
        return {
            file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()
        }

    with Ledger.load("export", "loaded", key=expected["key"]) as log:
        log.export("again")
    # An export of 1.0 has no list of its witnessed checkpoints.
    assert files("again") == {Path("witnessed.txt"): b"%d\n" % expected["size"]} | files("export")


def test_the_erased_run_stays_erased(expected):
    text = expected["erased_text"].encode()
    holders = [file.name for file in Path().rglob("*") if file.is_file() and text in file.read_bytes()]
    assert holders == ["expected.json"]
    with Ledger.open("ledger") as log, pytest.raises(ConflictError, match="erased"):
        log.run("to be erased").message("user", "Hello again.")


@pytest.mark.parametrize("rebuilt", [False, True])
def test_old_and_new_runs_can_be_appended_to(expected, rebuilt):
    with Ledger.open("ledger") as log:
        Path("before.checkpoint").write_text(log.checkpoint(), encoding="utf-8")
        if rebuilt:
            log.rebuild()
        assert log.run("заказ-注文-طلب", create=False).answer("It was $84.50.").values[0].status == "quoted"
        run = log.run("new")
        run.record("fare", {}, '{"fare": 412.50}')
        assert run.answer("It is $412.50.").standing == "consistent"
    assert verify("ledger", key=expected["key"], since="before.checkpoint").ok
    assert figures(replay("ledger", key=expected["key"]))["verdicts"] == expected["ledger"]["verdicts"] + 2


def words_in(value):
    if isinstance(value, StrEnum):
        yield type(value), value.value
    elif isinstance(value, BaseModel | tuple):
        for member in dict(value).values() if isinstance(value, BaseModel) else value:
            yield from words_in(member)


def test_together_they_hold_every_released_event_rule_version_and_word_of_a_verdict(tmp_path):
    bodies = []
    for release in RELEASES:
        with Ledger.open(shutil.copytree(release / "ledger", tmp_path / release.name)) as log:
            bodies += [body for index in range(log.size) if (body := log.event(index).body)]
    verdicts = [body for body in bodies if body.TYPE == "verdict.issued"]
    inputs = catalogue.inputs().values()
    assert {type(body) for body in bodies} == {*inputs, *catalogue.verdicts().values()}
    used = {(type(body), what) for body in bodies if type(body) in inputs for what in body.additions()}
    assert {(model, what) for model in inputs for what in model.ADDED} - used == set()
    versions = {f"{name}/{number}" for name, known in RULE_SETS.items() for number in known}
    assert {verdict.rules for verdict in verdicts} == versions
    every = {
        (words, word.value)
        for module in (claims, evidence, lifecycle, quotes, standing)
        for words in vars(module).values()
        if isinstance(words, type) and issubclass(words, StrEnum)
        for word in words
    }
    of_inputs = (evidence.BlockKind, evidence.Via, evidence.Failure, evidence.Loss)
    missing = every - {word for verdict in verdicts for word in words_in(verdict)}
    assert {(words, word) for words, word in missing if words not in of_inputs} == {
        (claims.Cause, "too-deep"),  # The API refuses such a claim before it is recorded.
        (quotes.QuoteOutcome, "unreachable"),  # It takes megabytes of input.
        (standing.Disposition, "not-applicable"),  # It is stored as an absence.
    }
