import json
import re
from pathlib import Path

import pytest

import ledger
from ledger.store.tables import Row
from ledger.store.views import Tagger
from scripts import vectors

PUBLISHED = json.loads(vectors.FILE.read_bytes())


@pytest.fixture
def files():
    Path("bundle").write_text(json.dumps(PUBLISHED["bundle"]))
    for path, content in vectors.export_of(PUBLISHED).items():
        Path("export", path).parent.mkdir(parents=True, exist_ok=True)
        Path("export", path).write_bytes(content)


def test_this_release_writes_the_published_bytes():
    assert vectors.vectors() == PUBLISHED


@pytest.mark.parametrize("path", ["export", "bundle"])
@pytest.mark.parametrize("key", ["first", "second"])
def test_they_verify_and_replay_to_the_published_digest(cli, files, path, key):
    keys = PUBLISHED["vkeys"]
    assert cli("verify", path, "--key", keys[key], "--witness", keys["witness"]).code == 0
    replayed = ledger.replay(path, key=keys[key])
    assert replayed.ok and replayed.digest == PUBLISHED["replay_digest"]


def test_a_ledger_computes_the_published_lookup():
    class FirstRow:
        def row(self, index):
            return Row(0, b"", PUBLISHED["events"][0]["body"].encode(), None)

    lookup = PUBLISHED["lookup"]
    assert Tagger(FirstRow())(lookup["purpose"], lookup["value"]) == lookup["hash"]


def test_the_format_page_quotes_them_exactly():
    page = (vectors.FILE.parent / "reference/format.md").read_text(encoding="utf-8")
    events = PUBLISHED["events"]
    assert events[4]["entry"] in page and PUBLISHED["checkpoints"]["12"] in page
    assert re.findall(r'^\{"salt".*', page, re.MULTILINE) == [events[index]["body"] for index in (4, 6, 8)]
    assert f"`{PUBLISHED['receipt']['id']}`" in page
