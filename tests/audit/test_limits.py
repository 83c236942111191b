"""What a passing audit says that it did not establish."""

import json
from pathlib import Path

from ledger import replay, verify
from tests.support.witnesses import serving


def limits(verification):
    assert verification.ok
    return "\n".join(verification.not_established)


def test_an_old_copy_that_passes_is_not_taken_for_the_latest(log):
    run = log.run("ticket")
    run.answer("Hello.")
    with serving(Path("witness"), log.vkey) as server:
        witness = str(server.witness.key)
        log.cosign(server.url, witness)
    kept = log.checkpoint()
    log.export("old")
    log.bundle(run, "old.json")
    run.answer("It cost $48.50.")

    assert "latest copy" in limits(verify("old", log.vkey, kept))
    assert "latest copy" in limits(verify("old", log.vkey, witnesses=[witness], strict=True))
    assert "may be an old one" in limits(verify("old.json", log.vkey, strict=True))


def test_replay_counts_imported_runs_and_does_not_pass_for_praise(log):
    assert log.run("live").answer("It cost $48.50.").adverse
    said = limits(replay(log.path).verification)
    assert "an adverse verdict reproduces too" in said and "imported" not in said

    for name in ("one", "two"):
        Path(name).write_text(json.dumps([{"role": "user", "content": name}]))
        log.import_files(name)
    assert "the imported runs (2)" in limits(replay(log.path).verification)
