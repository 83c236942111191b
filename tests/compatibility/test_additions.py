"""The fold and the event models are not sealed, since they must grow. They may only be added to."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from projections.events import catalogue
from tests.compatibility import shapes
from tests.support import first_release


@pytest.fixture(scope="module")
def released():
    return set(first_release.python(shapes.__file__, check=True).stdout.splitlines())


def test_all_that_held_of_the_fold_and_the_events_in_the_first_release_still_holds(released):
    lost = sorted(released - shapes.lines())
    assert not lost, (
        "Stored ledgers depend on these facts, which no longer hold. Undo the change. Add a new field with a"
        " default, a member at the end of its enum, or a new event type instead.\n" + "\n".join(lost)
    )


def test_all_that_holds_of_them_today_is_pinned_for_later_releases():
    pinned, now = set(shapes.PINNED.read_text(encoding="utf-8").splitlines()), shapes.lines()
    assert sorted(pinned - now) == [], "Stored ledgers depend on these facts."
    assert sorted(now - pinned) == [], (
        "If these are meant to last, run: python -m tests.compatibility.shapes --pin"
    )


def test_each_addition_to_an_input_says_which_rules_it_needs(released):
    facts = {line.partition(" ")[0] for line in released}
    for event_type, model in catalogue.inputs().items():
        fields = {name for name in model.model_fields if f"{model.__name__}.{name}" not in facts}
        added = fields if event_type in facts else {event_type}
        assert added <= {*model.ADDED, *model.ADDED_TO_ALL}, f"Name them in {model.__name__}.ADDED."


@pytest.mark.parametrize(
    ("file", "old", "new", "lost"),
    [
        ("events/evidence.py", "limit: int = 3", "limit: int = 5", "SourceSearched.limit defaults to 3"),
        ("events/evidence.py", "limit: int = 3", "limit: float = 3", "SourceSearched.limit is int"),
        ("events/evidence.py", "limit: int = 3", "limit: int = 3\n    depth: int", "SourceSearched needs"),
        ("events/quotes.py", '"quote.submitted"', '"quote.given"', "QuoteSubmitted.TYPE"),
        ("events/quotes.py", 'JUDGED_BY = "values"', "JUDGED_BY = None", "QuoteSubmitted.JUDGED_BY"),
        ("events/quotes.py", "self in (ValueStatus.QUOTED, ", "self in (", "ValueStatus.QUOTED.supported"),
        ("events/standing.py", '    SCHEMA = "', '    NEW = "new"\n    SCHEMA = "', "CheckName member 0"),
        ("events/lifecycle.py", 'LOW = "low"', 'LOW = "low"\n    NIL = "nil"', "Severity is closed"),
        ("fold.py", "self._ruled = False", "self._ruled = True", "After run.opened, result.served"),
        ("events/evidence.py", "limit: int = 3", "limit: int = 3\n    depth: int = 0", None),
        ("events/evidence.py", 'QUOTE = "quote"', 'QUOTE = "quote"\n    NEW = "new"', None),
    ],
)
def test_a_change_loses_a_fact_and_an_addition_does_not(released, monkeypatch, file, old, new, lost):
    path = Path(shutil.copytree(first_release.ROOT / "projections", "projections"), file)
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    missing = released - set(
        subprocess.check_output([sys.executable, shapes.__file__], text=True).splitlines()
    )
    assert any(line.startswith(lost) for line in missing) if lost else not missing
