"""Makes a golden ledger: python -m tests.golden.making NEW_FOLDER

A release that adds an event type, a word of a verdict or a rule version adds one to tests/golden/ledgers.
A released folder is never changed.
"""

import json
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from ledger import Ledger, Reviewer, replay
from ledger.log.witness import Witness
from projections.events.runs import VersionsRaised
from tests.golden.making import dump, entailment, imports, second_versions, sources, standing
from tests.support.authority import authority
from tests.support.rule_versions import FIRST, new_runs_pin
from tests.support.witnesses import serving

ERASED = "Delete my address: 4 Quince Row."


def first_versions(log, folder):
    standing.plain(log.run("заказ-注文-طلب"))
    entailment.claims(log.run("claims on figures"))
    (folder / "earlier.checkpoint").write_text(log.checkpoint(), encoding="utf-8")

    private = log.run("to be erased")
    private.message("user", ERASED)
    private.answer("Done, for 4 Quince Row.")
    log.hold(private, "A dispute is open.", by="records office")
    log.release(private, "It was settled.", by="records office")
    log.rotate_key()
    erased = log.erase(private, "The customer asked.", by="records office")
    (folder / "certificate.json").write_text(json.dumps(log.certificate([erased])), encoding="utf-8")

    # `raise_versions` records nothing where no version is newer.
    log.run("заказ-注文-طلب")._journal.commit(VersionsRaised(versions=FIRST))
    for scene in (standing.calls, standing.results, standing.answers, standing.postures):
        scene(log.run(scene.__name__))
    imports.transcripts(log)
    imports.traces(log)
    cited = sources.evidence(log.run("evidence"))
    sources.lifecycle(log)
    log.cite(cited, 1, folder / "citation.json")


def latest_versions(log, folder, reviewer):
    standing.plain(log.run("plain, 2"))
    for scene in (standing.calls, standing.results, standing.answers, standing.postures):
        scene(log.run(f"{scene.__name__}, 2"))
    raised = log.run("postures")
    raised.raise_versions()
    raised.message("user", "And the fare again?")
    doubted = raised.answer("It is $412.50.")
    raised.judge_answer(doubted, by="detector", passed=False, spans=["$412.50"], note="It may have changed.")
    shop = log.run("shop", labels={"subject": "customer-7", "model": "stand-in"})
    log.extract(second_versions.shop(shop, reviewer, log).index, folder / "extract.json")
    log.review(next(log.verdicts("plain, 2", adverse=True)).index, "false-alarm", by="duty manager")
    shop.quote(shop.record("stock", {}, second_versions.STOCK), "The Kettle costs $61.00.")
    second_versions.redacted(log.path)
    second_versions.repeating_trace(log)
    second_versions.report(log, reviewer)
    sources.evidence(log.run("evidence, 2"))
    sources.reservations(log)


def make(folder):
    folder.mkdir(parents=True)
    with Ledger.open(folder / "ledger", create=True, origin="example.com/golden") as log:
        first = str(log.vkey)
        with new_runs_pin(FIRST):
            first_versions(log, folder)
        reviewer = Reviewer.open("duty manager", "reviewer.key", create=True)
        latest_versions(log, folder, reviewer)
        with authority("authority") as clock:
            log.timestamp(clock.url)
            shutil.copy(clock.root, folder / "tsa-root.pem")
        witness = Witness(Path("witness"), [], "example.com/golden-witness").key
        with serving(Path("witness"), log.vkey) as server:
            log.cosign(server.url, str(witness))
        log.export(folder / "export")
        log.bundle("shop", folder / "bundle.json")
        (folder / "proof.json").write_text(json.dumps(log.prove(3)), encoding="utf-8")
        expected = {"key": first, "witness": str(witness), "size": log.size, "erased_text": ERASED}
        expected["reviewer"] = reviewer.vkey
    for name in ("ledger", "bundle.json"):
        result = replay(folder / name, key=first)
        assert result.ok, result.failure
        expected[name] = {"digest": result.digest, "verdicts": result.verdicts, "asserted": result.asserted}
    (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n", encoding="utf-8")
    dump.write_dump(folder, first)
    for lock in (folder / "ledger").glob("*.lock"):
        lock.unlink()


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    if target.exists():
        raise SystemExit(f"{target} exists. Name a new folder.")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        try:
            make(target)
        except BaseException:
            shutil.rmtree(target)
            raise
