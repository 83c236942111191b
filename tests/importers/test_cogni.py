import json
from hashlib import sha256
from pathlib import Path

import pytest

from ledger import ConflictError, InputError
from tests.support.claim_servers import LOOPBACK, TRUE, WRONG, standing_in

URL = "https://harbour.invalid/report"
SOURCE = f"sources/{sha256(URL.encode()).hexdigest()[:16]}.json"
DEVIATION = {"id": "dev-x", "type": "new_kind", "severity": "high", "source_excerpt": TRUE, "extra": [1]}


def sample():
    corrected = {"action": "corrected", "corrected_statement": TRUE, "resolved_by": "editor", "ticket": None}
    claims = [
        {
            "id": "claim-zz",
            "statement": WRONG,
            "source_url": URL,
            "status": "deviated",
            "deviations": [DEVIATION],
        },
        {
            "id": "claim-old",
            "statement": WRONG,
            "source_url": URL,
            "status": "resolved",
            "resolution": corrected,
        },
        {"id": "../../out", "statement": "Häfen \ud83d", "status": "verified", "ref": {"base64": "AA=="}},
        {"statement": "No id.", "status": "pending"},
    ]
    events = [
        {"event": "verified", "timestamp": "2026-02-02"},
        {"event": "submitted", "timestamp": "2026-02-01"},
    ]
    return {
        "claims.json": {"version": "1.0.0", "updated_at": "2026-02-02", "claims": claims, "project": "p"},
        "history/claim-zz.json": {"claim_id": "claim-zz", "events": events, "note": "n"},
        "history/claim-gone.json": {"claim_id": "claim-gone", "events": []},
        SOURCE: {"url": URL, "status": "ok", "content": TRUE, "etag": "e"},
    }


def write(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder


def read(folder):
    return {
        f.relative_to(folder).as_posix(): json.loads(f.read_bytes()) for f in Path(folder).rglob("*.json")
    }


def exported(log, **options):
    log.claims.export_folder("out", overwrite=True, **options)
    return read("out")


def test_a_folder_goes_out_as_it_came_in(log):
    done = log.claims.import_folder(Path(write("project/cogni-claims", sample())).parent)
    assert (done.added, len(done.warnings)) == (4, 1)
    assert exported(log) == sample()


def test_numbers_keep_their_spelling(log):
    log.claims.import_folder(
        write("in", {"claims.json": '{"claims": [{"statement": "s", "n": [7.10, 1e400]}]}'})
    )
    exported(log)
    assert "7.10,\n        1e400" in Path("out/claims.json").read_text()


def test_imported_statuses_are_marked_and_asserted(log):
    log.claims.import_folder(write("in", sample()))
    claims = log.claims.list()
    assert [each.status for each in claims] == ["deviated", "unverified", "resolved", "verified"]
    assert all(each.imported and each.asserted for each in claims)
    assert [each.asserted for each in log.verdicts()] == [True] * 4
    assert [move.event for move in claims[0].history] == ["submitted", "verified", "imported"]
    assert claims[2].statement == TRUE


def test_importing_again_adds_nothing_and_undoes_nothing(log):
    log.claims.import_folder(write("in", sample()))
    log.claims.resolve("claim-zz", "disputed", by="editor", rationale="No.")
    Path("copy.txt").write_text(TRUE)
    log.claims.verify("claim-old", copy="copy.txt")
    exported(log)
    size = log.size
    for path in ("in", "out", write("bare", {"claims.json": sample()["claims.json"]})):
        assert log.claims.import_folder(path).skipped == 4
    assert log.size == size


def test_a_claim_that_the_folder_has_changed_is_updated(log):
    files = sample()
    log.claims.import_folder(write("in", files))
    files["claims.json"]["claims"][0]["status"] = "verified"
    done = log.claims.import_folder(write("in", files))
    assert (done.added, done.updated, done.skipped) == (0, 1, 3)
    assert exported(log) == files


def test_later_moves_are_exported_with_every_imported_field_kept(log):
    files = sample()
    log.claims.import_folder(write("in", files))
    log.claims.resolve("claim-zz", "discarded", by="editor", rationale="No.")
    Path("copy.txt").write_text(TRUE)
    log.claims.verify("claim-old", "claim-zz", status="resolved", copy="copy.txt")
    log.claims.resolve("claim-zz", "corrected", by="editor", rationale="A slip.", statement=TRUE)
    log.claims.verify("../../out", copy="copy.txt")
    out = exported(log)
    resolved, again, odd, _ = out["claims.json"]["claims"]
    assert (resolved["status"], resolved["resolution"]["original_statement"]) == ("resolved", WRONG)
    assert (again["status"], again["statement"], again["resolution"]) == ("verified", TRUE, None)
    assert (odd["ref"], out["claims.json"]["project"], out[SOURCE]["etag"]) == ({"base64": "AA=="}, "p", "e")
    history = out["history/claim-zz.json"]
    assert history["note"] == "n"
    assert [each["event"] for each in history["events"]][1:] == [
        "submitted",
        "resolved",
        "verified",
        "resolved",
    ]
    assert len(out) == 7 and not Path("out.json").exists()


def test_resolving_an_imported_claim_keeps_its_deviations_whole(log):
    log.claims.import_folder(write("in", sample()))
    log.claims.resolve("claim-zz", "disputed", by="editor", rationale="No.")
    assert exported(log)["claims.json"]["claims"][0]["deviations"] == [DEVIATION]


def test_claims_made_here_are_exported_with_their_sources_and_can_be_imported(log):
    with standing_in() as site:
        for path in ("/report", "/gone"):
            log.claims.submit(WRONG, site.url + path, "Report")
        claims = log.claims.verify(limits=LOOPBACK)
    out = exported(log)
    found, gone = (out[f"sources/{sha256(c.source_url.encode()).hexdigest()[:16]}.json"] for c in claims)
    assert (found["status"], found["content_length"]) == ("success", len(found["content"]))
    assert TRUE in found["content"] and (gone["status"], gone["content"]) == ("failed", None)
    assert len(out["claims.json"]["claims"][0]) == 12 and out["claims.json"]["version"] == "1.0.0"
    log.claims.import_folder("out", run="elsewhere")
    assert exported(log, run="elsewhere") == out
    with pytest.raises(ConflictError, match="exists"):
        log.claims.export_folder("out")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"other.json": {}}, "has no claims.json"),
        ({"claims.json": "{"}, "line 1"),
        ({"claims.json": {"version": "1.0.0"}}, 'no list of "claims"'),
        ({"claims.json": {"claims": [7]}}, "claim 1: this is not a claim"),
        ({"claims.json": {"claims": [{"id": "a"}]}}, '"statement" is empty'),
        ({"claims.json": {"claims": [{"id": "a", "statement": "s"}] * 2}}, "claim 2: an earlier claim"),
        (
            {"claims.json": '{"claims": [{"statement": "s", "a": 1, "a": 2}]}'},
            "claims.0.a: the key is repeated",
        ),
        (sample() | {"history/claim-zz.json": "{]"}, "claim-zz.json, line 1"),
    ],
)
def test_a_bad_folder_is_refused_whole(log, files, message):
    size = log.size
    with pytest.raises(InputError, match=message):
        log.claims.import_folder(write("in", files))
    assert log.size == size


def test_the_public_samples_lose_nothing(log, data):
    registry, life = (data / "cogni" / name for name in ("claims.json", "claim-lifecycle.json"))
    log.claims.import_folder(registry)
    assert exported(log) == {"claims.json": json.loads(registry.read_bytes())}
    log.claims.import_folder(life, run="life")
    original, out = json.loads(life.read_bytes()), exported(log, run="life")
    assert out["claims.json"]["claims"] == [original["claim"]]
    assert out["claims.json"]["description"] == original["description"]
    assert out[f"history/{original['claim']['id']}.json"]["events"] == original["history"]
