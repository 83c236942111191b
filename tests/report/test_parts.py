"""Less than a run: an extract, a citation with its claim and headings, and the pages of those."""

import json
from pathlib import Path

import pytest

from ledger import ConflictError, InputError, NotFoundError, rejudge, replay, verify, write_report
from projections.events.evidence import capture_id
from tests.report.pages import altered
from tests.support.http_service import served


def saved(document, name="file.json"):
    Path(name).write_text(json.dumps(document))
    return name


@pytest.fixture
def answer(log):
    run = log.run("ticket")
    run.message("user", "I am in seat 4417, and my diagnosis is private. What is the fare?")
    run.record("patient", {}, {"diagnosis": "gout"})
    run.record("fare", {}, {"fare": 312.5})
    run.answer("One moment, about that gout.")
    answered = run.answer("For seat 4417 the fare is 312.50, and the tax is 77.31.")
    run.message("user", "A later secret")
    return answered


def test_an_extract_has_the_answer_its_verdict_and_the_cited_results_alone(log, answer, cli):
    assert "the whole of 1 result" in cli("extract", answer.index, "a.json").out
    assert json.loads(Path("a.json").read_bytes()) == log.extract(answer.index + 1)
    result = verify("a.json", log.vkey)
    assert (result.ok, result.kind, result.events, result.reproduces.answer) == (
        True,
        "extract",
        3,
        "unchecked",
    )
    assert (result.answer.standing, result.answer.results, result.answer.left_out) == ("not-sure", (4,), (2,))
    assert "was not replayed" in cli("verify", "a.json", "--key", log.vkey).out
    write_report("a.html", "a.json", log.vkey)
    for name in ("a.json", "a.html"):
        assert not any(
            word in Path(name).read_text() for word in ("diagnosis", "gout", "later secret", "ticket")
        )
        for whole in (replay, rejudge):
            with pytest.raises(InputError, match="whole run"):
                whole(name, log.vkey)
    with served(log) as server:
        assert server.auditor.ask(f"/v1/events/{answer.index}/extract") == log.extract(answer.index)
    with pytest.raises(InputError, match=r"is a message\.recorded"):
        log.extract(2)
    log.erase("ticket", "Asked.")
    with pytest.raises(ConflictError, match="was erased"):
        log.extract(answer.index)


def test_an_extract_cannot_be_given_another_verdict_or_a_result_that_was_not_cited(log, answer):
    def event(index):
        return {name: log.prove(index)[name] for name in ("entry", "body", "proof")}

    extract, at = log.extract(answer.index), answer.index
    for indexes, problem in (
        ([at - 2, at + 1], "the verdict on another answer"),
        ([3, 4, at, at + 1], "not a result that the answer's verdict cites"),
        ([4, at], "not the answer"),
        ([4, 4, at, at + 1], "repeated"),
        ([at + 1], "ends with an answer and its verdict"),
    ):
        assert (
            problem
            in verify(saved(extract | {"events": list(map(event, indexes))}), log.vkey).failure.message
        )
    without = verify(saved(extract | {"events": extract["events"][1:]}), log.vkey)
    assert without.answer.left_out == (2, 4) and "verdict cites (2)" in without.not_established[0]
    assert not verify(saved(extract | {"format": "claimledger/bundle/v1"}), log.vkey).ok


def test_the_page_of_an_extract_shows_it_and_says_that_it_was_not_replayed(log, answer, visit, cli):
    log.extract(answer.index, "a.json")
    assert "not replayed" in cli("report", "a.html", "a.json", "--key", log.vkey).out
    page = visit("a.html")
    assert page.get_attribute("body", "data-check") == "agrees" and page.is_hidden("#findings")
    assert "were not replayed" in page.inner_text("#status") and "Not checked" in page.inner_text(
        "#question-reproduces"
    )
    page.click("button.value:has-text('312.50')")
    assert "the result of fare" in page.inner_text(".origin")
    page.click("button.value:has-text('4417')")
    assert "which was left out" in page.inner_text(".origin")
    assert verify("a.html", log.vkey).answer == verify("a.json", log.vkey).answer


def test_every_proof_has_a_page(log, answer, visit):
    log.hold("ticket", "A dispute.")
    write_report("hold.html", saved(log.prove(log.size - 1)), log.vkey)
    assert "A dispute." in Path("hold.html").read_text()
    write_report("result.html", saved(log.prove(4)), log.vkey)
    assert "312.5" in visit("result.html").inner_text("#run")
    log.release("ticket")
    log.erase("ticket", "Asked.")
    write_report("erased.html", saved(log.prove(4)), log.vkey)
    page = visit("erased.html")
    assert page.get_attribute("body", "data-check") == "agrees" and "Erased" in page.inner_text("#run")
    assert verify("erased.html", log.vkey).erased == 1


def test_a_citation_shows_the_claim_that_its_block_decided(log, cli):
    run = log.run("r")
    source = run.capture(text="The harbour opened in 1911.\n\nThe crane lifts forty tonnes.")
    for claim in (
        "The harbour opened in 1911.",
        "The harbour opened in 1912.",
        "The crane lifts forty tonnes.",
    ):
        run.attest(source, claim)

    def cited(*options):
        assert cli("source", "cite", source.id, 0, "c.json", *options).code == 0
        citation = verify("c.json", log.vkey).citation
        assert "crane" not in Path("c.json").read_text()
        return citation.claim, citation.finding

    assert cited() == ("The harbour opened in 1912.", "contradicted")
    assert cited("--alone") == (None, None)
    assert cited("--claim", "The harbour opened in 1911.") == ("The harbour opened in 1911.", "supported")
    with pytest.raises(NotFoundError, match="No such claim was decided by block 0"):
        log.cite(source, 0, claim="The crane lifts forty tonnes.")
    harbour, crane = log.cite(source, 0), log.cite(source, 1)
    now = {index: log.prove(index) for index in range(log.size)}
    harbour |= now[source.index]
    query, verdict = ({n: now[source.index + at][n] for n in crane["claim"][0]} for at in (5, 6))
    assert (
        "not of a claim about the cited block"
        in verify(saved(harbour | {"claim": [query, verdict]}), log.vkey).failure.message
    )


def test_a_sourced_claim_is_shown_as_the_citers_pairing_until_it_is_corrected(log):
    Path("copy.txt").write_text("Freight revenue rose 12% in 2024.")
    claim = log.claims.submit("Freight revenue rose 21% in 2024.", "http://127.0.0.1/freight", by="desk")
    log.claims.verify(claim.id, copy="copy.txt")
    (capture,) = (event for event in log.events("claims") if event.type == "source.captured")
    source = capture_id(capture.run, capture.index)
    result = verify(saved(log.cite(source, 0)), log.vkey)
    assert (result.citation.claim, result.citation.finding) == ("Freight revenue rose 21% in 2024.", None)
    assert "whoever cited it put them together" in result.not_established[0]
    log.claims.resolve(claim.id, "corrected", by="Ana", rationale="A slip.", statement="It rose 12%.")
    assert "claim" not in log.cite(source, 0)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Harbour dues\nPort,Dues\nHull,12 euros\n\nLeith,15 euros\n"),
        (
            "a.md",
            "| Ship | Tons |\n|-|-|\n| Ada | 9 |\n\n"
            "| Port | Dues |\n|-|-|\n| Hull | 12 euros |\n| Leith | 15 euros |",
        ),
        (
            "a.html",
            "<table><tr><th>Ship<th>Tons<tr><td>Ada<td>9</table><table><thead><tr><th>Port<th>Dues</thead>"
            "<tbody><tr><td>Hull<td>12 euros<tr><td>Leith<td>15 euros</table>",
        ),
    ],
)
def test_a_cited_row_comes_with_the_headings_of_its_own_table(log, visit, name, text):
    Path(name).write_text(text)
    run = log.run("r")
    source = run.capture(path=name)
    row = source.count - 1
    assert log.cite(source, row, alone=True)["citation"].get("headings") is None
    with pytest.raises(InputError, match="shows no claim"):
        log.cite(source, row, claim="Any claim.", alone=True)
    assert log.cite(source, row - 2)["citation"].get("headings") is None
    citation = log.cite(source, row, "c.json")
    cited = verify("c.json", log.vkey).citation
    assert (cited.headings, cited.text) == ("Port | Dues", "Leith | 15 euros") and "Hull" not in json.dumps(
        citation
    )

    write_report("c.html", "c.json", log.vkey)
    page = visit("c.html")
    assert page.locator(".cited th, .cited td").all_inner_texts() == ["Port", "Dues", "Leith", "15 euros"]
    assert page.get_attribute("body", "data-check") == "agrees"
    for edit in (lambda cited: cited, lambda cited: cited["headings"]):
        copy = altered(
            "c.html", lambda record, edit=edit: edit(record["part"]["citation"]).update(text="A | B")
        )
        assert "not in the source" in visit(copy).inner_text("#status")
        assert "not in the signed capture" in verify(copy, log.vkey).failure.message


def test_a_report_replays_as_its_log_does(varied):
    key, whole = varied.keys[0], replay(varied.ledger)
    result = replay(varied.page, key, witnesses=varied.witness)
    assert (result.ok, result.verification.kind, result.digest) == (True, "report", whole.digest)
    assert (result.verdicts, result.runs, result.erased) == (whole.verdicts, whole.runs, whole.erased)
    assert any("Only the signed record" in each for each in result.verification.not_established)
    write_report("mine.html", varied.page, key, runs="ruled")
    assert replay("mine.html", key).runs == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda record: record["runs"][0]["events"].pop(),
        lambda record: record["runs"][0]["events"].pop(1),
        lambda record: record["runs"].append(record["runs"][0]),
        lambda record: record["runs"][0]["events"][1].__setitem__(1, None),
        lambda record: record["orders"].append(record["runs"][0]["events"].pop()),
        lambda record: record["orders"][0].__setitem__(1, "{}"),
        lambda record: record.update(part={"kind": "extract"}),
        lambda record: record.update(runs=7),
        lambda record: record.pop("keys"),
    ],
)
def test_a_report_whose_record_was_altered_fails(varied, edit):
    assert not verify(altered(varied.page, edit), varied.keys[0]).ok
