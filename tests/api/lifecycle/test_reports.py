from pathlib import Path

import pytest

from ledger import ConflictError, InputError, replay, verify
from tests.support.claim_servers import LOOPBACK, TRUE, WRONG, standing_in

CRANE = "The new crane is safe for use in high winds."


@pytest.fixture
def site():
    with standing_in() as server:
        yield server


@pytest.fixture
def submit(log, site):
    def run(*sentences, file="report.md", page="report", **options):
        cited = "".join(f"{sentence}[^1]\n\n" for sentence in sentences)
        Path(file).write_text(f"# Ports\n\n{cited}Staff grew by 30.\n\n[^1]: [Port log]({site.url}/{page})\n")
        return log.claims.submit_report(file, **options)

    return run


def test_cited_sentences_are_claims_that_keep_their_place(log, submit):
    report = submit(TRUE, WRONG, TRUE, by="newsdesk")
    assert [(c.statement, c.place.report, c.place.line, c.source_title) for c in report.claims] == [
        (TRUE, "report.md", 3, "Port log"),
        (WRONG, "report.md", 5, "Port log"),
    ]
    assert [(each.line, each.text, each.lack) for each in report.unchecked] == [
        (9, "Staff grew by 30.", "no-citation")
    ]
    assert [(c.status, c.place.line) for c in log.claims.verify(limits=LOOPBACK)] == [
        ("deviated", 5),
        ("verified", 3),
    ]
    assert replay(".claimledger").ok


def test_an_edited_report_keeps_what_has_not_changed_and_says_what_became_of_the_rest(log, submit):
    true, wrong, crane = submit(TRUE, WRONG, CRANE).claims
    log.claims.verify(limits=LOOPBACK)
    edited = submit("The harbour handled 413 ships in 2024.", "Gulls nest here.", TRUE)
    reworded, gulls, kept = edited.claims
    assert (edited.edition, edited.added) == (2, (reworded.id, gulls.id))
    assert (kept.id, kept.status, kept.place.line) == (true.id, "verified", 7)
    assert [(each.claim.id, each.claim.status, each.replaced_by) for each in edited.removed] == [
        (wrong.id, "deviated", reworded.id),
        (crane.id, "deviated", None),
    ]
    assert {c.id for c in log.claims.list(removed=True)} == {wrong.id, crane.id}
    assert {c.id for c in log.claims.list()} == {c.id for c in edited.claims}
    assert log.claims.verify(status="deviated", limits=LOOPBACK) == []
    assert log.claims.show(crane).removed


def test_a_sentence_that_is_put_back_has_its_finding_again(log, submit):
    submit(TRUE, WRONG)
    log.claims.verify(limits=LOOPBACK)
    submit(TRUE)
    restored = submit(TRUE, WRONG)
    assert (restored.added, restored.claims[1].status, restored.claims[1].removed) == ((), "deviated", False)


def test_another_source_makes_another_claim(submit):
    submit(TRUE)
    edited = submit(TRUE, page="other")
    assert [each.replaced_by for each in edited.removed] == list(edited.added) != []


def test_a_correction_keeps_its_claim_before_and_after_the_report_has_it(log, submit):
    (claim,) = submit(WRONG).claims
    log.claims.verify(limits=LOOPBACK)
    log.claims.resolve(claim.id, "corrected", statement=TRUE, by="editor", rationale="A slip.")
    for words in (WRONG, TRUE):
        assert [(each.id, each.status) for each in submit(words).claims] == [(claim.id, "resolved")]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_the_same_report_saved_another_way_records_nothing(log, encoding, end):
    text = "The café [took £412](https://example.com/a)\nin 2024.\n\nIt has 9 seats.\n"
    Path("report.md").write_text(text, encoding="utf-8")
    first, size = log.claims.submit_report("report.md"), verify(".claimledger").size
    Path("report.md").write_bytes(text.replace("\n", end).encode(encoding))
    again = log.claims.submit_report("report.md")
    assert (again.claims, again.edition, again.added, verify(".claimledger").size) == (
        first.claims,
        1,
        (),
        size,
    )


def test_a_page_is_read_in_the_encoding_that_it_declares(log):
    page = '<meta charset="windows-1251"><p>Порт <a href="https://example.com/a">принял</a> 412 судов.'
    Path("report.html").write_bytes(page.encode("cp1251"))
    assert [each.statement for each in log.claims.submit_file("report.html")] == ["Порт принял 412 судов."]


def test_reports_are_told_apart_by_name(log, submit):
    first = submit(TRUE, file="first.md")
    assert submit(CRANE, file="second.md").removed == ()
    assert submit(TRUE, file="first-v2.md", name="first.md").claims == first.claims
    with pytest.raises(ConflictError, match="shares no claim"):
        submit(CRANE, file="first.md")
    assert len(submit(CRANE, file="first.md", name="first.md").removed) == 1


def test_a_batch_saved_as_markdown_is_still_a_batch(log):
    Path("claims.md").write_text('```json\n[{"claim": "It rose.", "url": "https://example.com/a"}]\n```\n')
    assert [(each.statement, each.place) for each in log.claims.submit_file("claims.md")] == [
        ("It rose.", None)
    ]


@pytest.mark.parametrize(
    ("file", "data", "message"),
    [
        ("a.md", b" \n", "is empty"),
        ("a.md", b"Nothing is cited.", "no sentence with a link"),
        ("a.md", b"PK\x03\x04word/", "Save it as Markdown or HTML"),
        ("a.html", b"%PDF-1.7", "Save it as Markdown or HTML"),
        ("a.html", b"<meta charset=utf-8><p>It cost \xa340.", "Save it as UTF-8"),
        ("a.txt", b"It [rose](https://example.com).", "Give its format"),
    ],
)
def test_a_file_that_is_no_report_is_refused(log, file, data, message):
    Path(file).write_bytes(data)
    with pytest.raises(InputError, match=message):
        log.claims.submit_report(file)
    assert log.claims.list() == []
