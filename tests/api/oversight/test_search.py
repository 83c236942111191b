import json
from pathlib import Path

import pytest

from ledger import InputError, Ledger
from ledger.api.ledger import connection_of
from ledger.store import following, search_view, writer_level
from tests.support import first_release
from tests.support.bank import names


def on_disk(log):
    return b"".join(file.read_bytes() for file in Path(log.path).iterdir())


def test_it_finds_whole_words_and_phrases_through_escapes_and_accents(log):
    for text, runs in {
        "Mia Li": ["july-1", "august"],
        '"mia li"': ["july-1"],
        "air": [],
        "José": ["july-2"],
        '"JOSE MULLER" airline': ["july-2"],
        "$93.10": ["july-2"],
        "東京": ["today"],
        "京東": [],
        "c-18": ["july-2"],
        "mia OR ' ; * NEAR(": [],
    }.items():
        assert names(log.search(text)) == runs, text
    log.run("north").message("user", "Łukasz Ørsted, Straße 4")
    assert names(log.search('"lukasz orsted" strasse')) == ["north"]
    assert names(log.search("mia", where={"model": "large"})) == ["august"]
    (hit,) = log.search("jose")
    assert "José Müller" in hit.excerpt and log.event(hit.events[0]).type == "result.served"
    with pytest.raises(InputError, match="no word"):
        log.search('"" ?')


def test_it_finds_what_came_since_and_a_phrase_anywhere_in_a_long_text(log):
    assert names(log.search("w500")) == []
    log.run("long").record(
        "log", {}, json.dumps({"inner": json.dumps(" ".join(f"w{n}\né" for n in range(900)))})
    )
    assert all(names(log.search(f'"w{n} e w{n + 1} e w{n + 2}"')) == ["long"] for n in range(100, 260, 7))


def test_an_erasure_purges_the_index_in_its_own_commit(log, database):
    for n in range(30):
        log.run(f"other-{n}").message("user", f"Question {n}")
        assert names(log.search("müller")) == ["july-2"]
    assert database or b"muller" in on_disk(log)
    log.erase("july-2", "Asked.")
    assert connection_of(log).read(lambda session: search_view.find(session, ["muller"])) == {}
    assert b"uller" not in on_disk(log)
    assert names(log.search("mia")) == ["july-1", "august"]


def test_a_run_that_is_erased_while_it_is_being_indexed_stays_out(log, monkeypatch):
    read = following.read_current

    def reading(store, work):
        found = read(store, work)
        if isinstance(found, tuple) and found[0] and not log.summary("july-2").erased:
            log.erase("july-2", "Asked.")
        return found

    monkeypatch.setattr(following, "read_current", reading)
    assert names(log.search("mia")) == ["july-1", "august"]
    assert connection_of(log).read(lambda session: search_view.find(session, ["muller"])) == {}


def test_a_reader_searches_without_changing_the_ledger(log):
    log.close()
    before = on_disk(log)
    with Ledger.open(log.path, read_only=True) as reader:
        assert names(reader.search("jose")) == ["july-2"]
    assert on_disk(log) == before


def test_a_ledger_that_the_first_release_may_still_erase_from_is_given_no_index(cli):
    first_release.cli("message", "user", "My passport is X9941207.", "--run", "old", check=True)
    assert [hit["run_name"] for hit in cli("search", "x9941207", "--json").json] == ["old"]
    with Ledger.open(".claimledger") as log:
        assert connection_of(log).read(writer_level.level_of) == 1 and b"x9941207" not in on_disk(log)
