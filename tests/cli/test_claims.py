import csv
import io
from pathlib import Path

import pytest

from tests.support.claim_servers import BEYOND, PASSENGERS, TRUE, WRONG, standing_in, supported


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


@pytest.fixture
def submit(cli, site):
    def run(*statements):
        rows = "".join(f"{statement};{site.url}/report\r\n" for statement in statements)
        return cli("claims", "submit", "-", stdin="Claim;URL\r\n" + rows).out.split()

    return run


def test_a_batch_is_submitted_verified_listed_and_resolved(cli, submit):
    true, wrong = submit(TRUE, WRONG)
    verified = cli("claims", "verify", "--allow-private")
    assert verified.code == 1 and "2 claims: 1 deviated, 1 verified." in verified.out
    assert [line.split()[0] for line in cli("claims", "list").out.splitlines()[1:3]] == [wrong, true]
    assert [each["id"] for each in cli("claims", "list", "--status", "verified", "--json").json] == [true]
    decision = "--action", "corrected", "--statement", TRUE, "--by", "editor", "--rationale", "A slip."
    assert cli("claims", "resolve", wrong, *decision, "--json").json["status"] == "resolved"
    shown = cli("claims", "show", wrong).out
    assert "corrected, by editor (named only): A slip." in shown and WRONG in shown
    assert [each["id"] for each in cli("claims", "verify", "--all", "--allow-private", "--json").json] == [
        true
    ]
    assert cli("claims", "verify", wrong, "--allow-private").code == 0


def test_interactive_resolve_shows_the_claim_beside_the_excerpt_and_asks_until_it_is_answered(cli, submit):
    first, second, third = submit(WRONG, WRONG, WRONG)
    cli("claims", "verify", "--allow-private")
    answers = ["s", "9", "3", "nowhere", "T", "Why.", "editor", "1", "", TRUE, "A slip.", "editor", "q"]
    done = cli("claims", "resolve", stdin="\n".join(answers) + "\n")
    assert any(
        line.count("The harbour handled") == 2 and "512" in line.split("|")[0]
        for line in done.out.splitlines()
    )
    assert "Not recorded" in done.err and "Resolved 1 of 3 deviated claims." in done.out
    assert [each["id"] for each in cli("claims", "list", "--status", "deviated", "--json").json] == [
        first,
        third,
    ]
    assert cli("claims", "show", second, "--json").json["statement"] == TRUE
    assert cli("claims", "resolve", first, stdin="2\n").code == 2
    assert "only a deviated claim" in cli("claims", "resolve", second).err


def test_a_person_and_a_model_can_assess(cli, submit, site, monkeypatch):
    (claim,) = submit(BEYOND)
    review = "claims", "review", claim, "--by", "editor", "--excerpt", PASSENGERS, "--allow-private"
    assert cli(*review, "--supports").code == 0
    flagged = cli(
        *review, "--type", "selective_omission", "--severity", "low", "--explanation", "It may mislead."
    )
    assert flagged.code == 1 and "selective_omission (low): It may mislead." in flagged.out
    again = cli("claims", "verify", "--all", "--allow-private")
    assert again.code == 1 and "It may mislead." in again.out and "Flagged by editor." in again.out
    assert "unverified" in cli("claims", "withdraw", claim, "--by", "chief", "--allow-private").out
    site.replies = [supported(PASSENGERS)]
    monkeypatch.setenv("CLAIMLEDGER_MODEL_URL", site.url)
    monkeypatch.setenv("CLAIMLEDGER_MODEL_KEY", "secret-key")
    assert "verified (asserted)" in cli("claims", "verify", claim, "--allow-private", "--model", "tiny").out
    assert site.asked[0]["key"] == "Bearer secret-key"


def test_advice_is_printed_as_advice(cli, site):
    receipt = cli("record", "noise", "-", stdin='{"sd": 11.42}').out.strip()
    cli(
        "check",
        receipt,
        "-",
        stdin='{"op": "<", "left": "sd", "right": 12, "scope": "marginal", "sentence": "Low."}',
    )
    site.replies = ['{"fit": "fits", "explanation": "It appears to."}']
    done = cli("claims", "advise", receipt, "--model", "tiny", "--model-url", site.url)
    assert done.code == 0 and "fits: Low." in done.out and "changes no verdict" in done.out


def test_export_and_import_carry_claims_to_another_run(cli, submit):
    submit(TRUE)
    assert cli("claims", "export", "out", "--json").json["claims"] == 1
    assert [cli("claims", "import", "out", "--run", "copy", "--json").json["added"] for _ in range(2)] == [
        1,
        0,
    ]
    assert "unverified (imported)" in cli("claims", "list", "--run", "copy").out


def test_a_claims_text_stays_text_in_a_terminal_and_a_spreadsheet(cli, site):
    claim = cli("claims", "submit", "=SUM(A1)\x1b[2J\nclaim-x  verified", "--url", site.url).out.strip()
    for command in (["list"], ["show", claim]):
        out = cli("claims", *command).out
        assert "\x1b" not in out and "\nclaim-x" not in out
    (row,) = csv.DictReader(io.StringIO(cli("claims", "list", "--csv").out))
    assert row["statement"].startswith("'=SUM")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["submit", TRUE], "Give --url"),
        (["submit", "missing.csv"], "missing.csv"),
        (["submit", TRUE, "--url", "file:///report"], "https://"),
        (["import", "missing"], "missing"),
        (["verify", "--model", "tiny"], "no address"),
        (["verify"], ".claimledger"),
        (["resolve", "abcd", "--action", "disputed"], "--rationale"),
        (["review", "abcd", "--by", "editor", "--excerpt", "words"], "--supports"),
    ],
)
def test_bad_input_gives_one_message_and_creates_no_ledger(cli, arguments, message):
    done = cli("claims", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1) and message in done.err
    assert not Path(".claimledger").exists()


def test_verifying_a_run_without_claims_is_not_a_pass(cli, submit):
    submit(TRUE)
    assert cli("claims", "verify", "--run", "typo").code == 2


def test_an_unverified_claim_is_shown_with_its_passages_and_their_neighbours(cli, submit):
    submit("More freight was carried.")
    shown = cli("claims", "verify", "--allow-private").out
    assert (
        f"Passage 1 Freight revenue rose 12% in 2024.\n    before  {TRUE}\n    after   The new crane" in shown
    )


def test_a_claim_with_a_dead_link_is_offered_only_the_actions_that_need_no_source(cli, submit, site):
    (claim,) = submit(TRUE)
    site.pages.clear()
    cli("claims", "verify", "--allow-private")
    asked = cli("claims", "resolve", claim, "--by", "editor", stdin="2\nThe page is gone.\n")
    assert "disputed" not in asked.err and "discarded" in cli("claims", "list").out
