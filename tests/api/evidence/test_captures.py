import json
import socket
from base64 import b64decode
from pathlib import Path

import pytest

import ledger
from ledger import InputError, Ledger, LimitError, NotFoundError
from ledger.sources.limits import CaptureLimits
from projections.evidence.v1.captures import block_leaf
from projections.merkle import check_inclusion
from tests.support.sites import serving

LOCAL = CaptureLimits(allow_private=["127.0.0.1"])
TEXT = "First block.\n\nSecond block.\n\nA hidden remark."


def test_a_match_carries_a_proof_under_the_captures_root(log):
    run = log.run("r")
    source = run.capture(text=TEXT)
    match = run.find(source.id, "second block").matches[0]
    leaf = block_leaf(source.blocks[match.block], b64decode(match.proof.salt))
    path = [b64decode(node) for node in match.proof.path]
    assert match.text == "Second block." and check_inclusion(path, leaf, 1, 3, bytes.fromhex(source.root))
    assert run.attest(source, "second block").match.proof == match.proof
    assert log.source(source.id) == source


def test_bad_input_writes_nothing(log):
    run = log.run("r")
    source, size = run.capture(text=TEXT), log.size
    for error, attempt in [
        (InputError, lambda: run.capture()),
        (InputError, lambda: run.capture("ftp://a.test/")),
        (InputError, lambda: run.capture(path="missing.html")),
        (InputError, lambda: run.find(source, "x", top=0)),
        (LimitError, lambda: run.attest(source, "x" * 10_001)),
        (NotFoundError, lambda: run.find("s99999999999-0000", "x")),
        (NotFoundError, lambda: log.run("other").find(source, "x")),
        (NotFoundError, lambda: log.cite(source, 3)),
        (InputError, lambda: log.cite(source, 0, "no/such/folder.json")),
        (InputError, lambda: log.dataset("d", [Path("missing")], "d.json")),
    ]:
        with pytest.raises(error):
            attempt()
    assert log.size == size


def test_an_idempotent_retry_gives_the_first_capture(log):
    def attempt():
        with log.idempotent("key"):
            return log.run("r").capture(text=TEXT)

    assert attempt() == attempt()


def test_a_citation_verifies_and_discloses_one_block(log):
    source = log.run("r").capture(text=TEXT)
    with Ledger.open(log.path, read_only=True) as reader:
        reader.cite(source.id, 1, "cite.json")
    assert ledger.verify("cite.json", key=log.vkey).ok
    written = Path("cite.json").read_text()
    seed = log.event(source.index - 1).body.seed
    assert "Second block." in written and not any(secret in written for secret in ("First", "hidden", seed))


def test_any_change_to_a_citation_fails_verification(log):
    citation = log.cite(log.run("r").capture(text="a\n\nb\nc\n\nd"), 1)
    member = citation["citation"]
    for change in [
        *(
            {"text": "b\nC"},
            {"place": "line 9"},
            {"kind": "quote"},
            {"kind": "x"},
            {"block": 0},
            {"block": True},
        ),
        *(
            {"salt": member["path"][0]},
            {"salt": "é"},
            {"path": member["path"][:1]},
            {"path": [1]},
            {"more": 1},
        ),
        {"place": "line 3\nb", "text": "c"},
    ]:
        Path("cite.json").write_text(json.dumps(citation | {"citation": member | change}))
        assert not ledger.verify("cite.json", key=log.vkey).ok, change


def test_capturing_again_says_what_became_of_cited_blocks(log):
    run, old = (
        log.run("r"),
        ["Tides turn.", "The toll is 5 euros.", "Ferry A runs daily.", "Ferry B runs daily."],
    )
    first = run.capture(text="\n\n".join(old), name="port")
    log.cite(first, 0)
    log.cite(first, 2)
    run.attest(first, "The toll is 5 euros")
    new = "News.\n\nTides\nturn.\n\nThe toll is 6 euros.\n\nFerry B runs daily."
    assert [(c.block, c.state, c.new_block) for c in run.capture(text=new, name="port").cited] == [
        *[(0, "unchanged", 1), (1, "changed", 2), (2, "removed", None)]
    ]
    capped = run.capture(text=new, name="port", limits=CaptureLimits(max_blocks=2))
    assert [change.state for change in capped.cited] == ["unchanged", "unknown", "unknown"]
    assert run.capture(text=new, name="other").cited == ()
    assert log.source(first.id).blocks[1].text == old[1]


def test_everything_replays_with_the_network_off(log, monkeypatch):
    run = log.run("r")
    with serving() as site:
        url = site.page("/", "<p>The toll is 5 euros.</p>")
        assert run.attest(url, "The toll is 6 euros", limits=LOCAL).status == "contradicted"
        assert run.find(url, "giraffes", limits=LOCAL).proven is True
        assert run.find(site.url + "/gone", "toll", limits=LOCAL).proven is False
        made = log.dataset(
            "set", [url, site.url + "/gone", "nonsense", Path("missing")], "set.json", limits=LOCAL
        )
    assert [(row.ok, bool(row.capture)) for row in made.rows] == [
        *[(True, True), (False, True), (False, True), (False, False)]
    ]
    monkeypatch.setattr(socket, "socket", None)
    replayed = ledger.replay(log.path)
    assert (replayed.ok, replayed.identical) == (True, 3)
    assert not made.ok and ledger.replay("set.json", key=log.vkey).ok


@pytest.mark.parametrize("media_type", ["\ud800", "tëxt/html"], ids=["surrogate", "accent"])
def test_a_media_type_that_is_not_ascii_is_refused(log, media_type):
    with pytest.raises(InputError, match="not a media type"):
        log.run("r").capture(text="t", media_type=media_type)
