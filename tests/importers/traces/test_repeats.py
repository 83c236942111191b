import json

from hypothesis import given
from hypothesis import strategies as st

import ledger
from ledger import Ledger
from ledger.api.ledger import connection_of
from ledger.importers.traces import repeats
from ledger.store.history import StoredHistory
from ledger.store.views import Views
from projections.events.encoding import encode
from tests.support.transcripts import bodies, calls, gives, model_span, root, says, send, settle, story, user


def turns(count):
    """The span of each turn's answer, with all that came before it."""
    history = []
    for n in range(count):
        result = json.dumps(
            {"total": 4700 + n, "note": f"Ask zoë{n}@example.com about crate {n * 7919}. " * 6}
        )
        history += [user(f"And order {n}?"), calls("price", "{}", f"c{n}"), gives(result, f"c{n}")]
        yield model_span(n + 2, list(history), [says(f"It comes to {4700 + n}.")], name="chat")
        history.append(says(f"It comes to {4700 + n}."))


def received(log):
    def read(session):
        row = Views(session).run(next(log.runs()).id)
        return list(repeats.whole(StoredHistory(row, lambda: session), -1))

    return connection_of(log).read(read)


def test_a_history_that_each_span_repeats_is_stored_once_and_read_back_whole(log, monkeypatch):
    with Ledger.open("plain", create=True) as plain, monkeypatch.context() as patch:
        patch.setattr(repeats, "_SHORTEST", 2**40)
        send(plain, *turns(40), root())
        expected, told = received(plain), story(plain)
    for span in turns(40):
        send(log, span)
    send(log, root())
    assert [each.attributes for each in received(log)] == [each.attributes for each in expected]
    assert story(log) == told and told[-1] == "answer: It comes to 4739."
    stored = sum(len(encode(each)) for each in bodies(log, "span.received"))
    assert stored < 3 * len(expected[-2].attributes) < sum(len(each.attributes) for each in expected) / 5
    assert ledger.replay(log.path).ok


def test_a_chain_of_spans_has_a_limit(log, monkeypatch):
    monkeypatch.setattr(repeats, "_LONGEST_CHAIN", 5)
    send(log, *turns(20))
    marks = "".join("w" if each.like is None else "." for each in bodies(log, "span.received"))
    assert "w.....w" in marks and "......" not in marks
    assert settle(log).answers == 20


def test_spans_are_redacted_before_they_are_compared():
    with Ledger.open("log", create=True, redact=["emails"]) as log:
        send(log, *turns(12), root())
        assert any(each.like for each in bodies(log, "span.received"))
        assert "@example.com" not in "".join(each.attributes for each in received(log))
        assert {each.outcome for each in log.verdicts() if each.kind == "answer"} == {"consistent"}


PARTS = st.lists(st.sampled_from(['{"a": 1}', ', "', "x" * 60, "é😀" * 30, "], {", "\\", "y"]), max_size=30)


@given(PARTS.map("".join), PARTS.map("".join))
def test_the_pieces_of_any_text_make_it_up(text, earlier):
    pieces = repeats._pieces(text, earlier)
    assert "".join(each if isinstance(each, str) else earlier[slice(*each)] for each in pieces) == text
