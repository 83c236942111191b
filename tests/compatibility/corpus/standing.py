"""Both sides of each limit of the standing rules."""

import json

from projections.events.standing import RulesDeclared

from .book import around, words


def standing_answer_checks(book):
    scene = book.scene({"tools": {"tool": {"arguments": {"query": {"role": "code"}}}}})
    scene.serve({"ok": True}, {"query": "SELECT name FROM ships"})
    scene.answer(*("```sql\nSELECT name FROM ships\n```\n" * blocks for blocks in around(100)))


def standing_outcome(book):
    scene = book.scene().user("Try them all.")
    for tool in words(22):
        scene.serve("It timed out.", tool=tool, failed=True).answer("It failed.")
    for number in (200, 201):
        book.scene().user("List them.").answer(" ".join(f"KX-{7000 + n}" for n in range(number)))
    for length in around(300):
        book.scene().serve("[]", tool="t" * length).answer("Nothing came.")


def standing_periods(book):
    scene = book.scene({"tools": {"tool": {"arguments": {"when": {"role": "period"}}}}})
    for held in ("2031-03-04", {"from": "2031-03-04T00:00:00Z", "to": "2031-03-04T23:59:59Z"}):
        for asked in (
            "2031-03-04",
            "2031-03-04T23:59:59Z",
            "2031-03-04T23:00-01:00",
            "2031-03-05T00:59+01:00",
        ):
            scene.serve({"ok": True}, {"when": asked}, marks={"period": held})


def standing_rulebook(book):
    scene = book.scene({"answer": {"retries": 10}})
    scene.refuses(RulesDeclared(rules=json.dumps({"answer": {"retries": 11}})))


def standing_sameness(book):
    for number in around(1000):
        book.scene().user("Use the quay.").call({"to": ["quay"] * number}, {"to": "user"})
        book.scene().user("xquay " * number + "quay").call({"to": "quay"}, {"to": "user"})


def standing_sources(book):
    for number in around(100):
        names = words(number)
        book.scene().user("Use the quay.").call(dict.fromkeys(names, "pier"), dict.fromkeys(names, "user"))


def standing_state(book):
    for later in around(50):
        book.scene().user("Use the quay.", *["Go on."] * later).call({"to": "quay"}, {"to": "user"})


CASES = [
    standing_answer_checks,
    standing_outcome,
    standing_periods,
    standing_rulebook,
    standing_sameness,
    standing_sources,
    standing_state,
]
