"""Has release 1.0 write the corpus, and finds where today's code disagrees with what it wrote."""

import json
from pathlib import Path

from ledger import Ledger, replay
from projections.events.base import Event
from projections.events.encoding import decode
from projections.fold import Fold
from projections.history import ListHistory
from projections.ruleset import Refused
from tests.support import first_release

GROUPS = ("generated", "public", "entailment", "sources", "standing", "values")

_WRITE = "import sys; sys.path.append(sys.argv[1]); import corpus; corpus.write(*sys.argv[2:])"


def written(group, folder, *data):
    """The folder of each case of the group. "public" needs the folder of the public data."""
    folder.mkdir()
    first_release.script(_WRITE, Path(__file__).parent, group, folder, *data)
    return sorted(folder.iterdir())


def differences(case):
    """Replay verifies the log, and compares each verdict with the recorded one byte for byte."""
    expected = json.loads((case / "expected.json").read_text(encoding="utf-8"))
    result = replay(case / "ledger", key=expected["key"], jobs=1)
    for each in result.differences:
        yield f"{case.name}: {each.message}\n  1.0:   {each.recorded}\n  today: {each.recomputed}"
    if not result.ok:
        yield f"{case.name}: {result.failure.message}"
    elif result.verification.size != expected["size"] or not result.verdicts:
        yield f"{case.name}: {result.verdicts} verdicts in {result.verification.size} events were replayed."
    for refusal in expected["refusals"]:
        if not _is_refused(case / "ledger", refusal):
            yield f"{case.name}: 1.0 refused a {refusal['type']} that is now accepted."


def _is_refused(path, refusal):
    history = ListHistory()
    with Ledger.open(path, read_only=True) as log:
        for event in log.events(refusal["run"]):
            history.append(last := Event(event.index, event.time, event.body))
    fold = Fold(refusal["run"], history)
    fold.catch_up(last.index)
    try:
        fold.step(Event(last.index + 1, last.time, decode(refusal["type"], refusal["body"].encode())))
    except Refused:
        return True
    return False
