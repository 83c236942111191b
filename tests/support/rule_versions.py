"""Holds the runs of a test to chosen versions of the rules, whatever the latest are."""

from unittest.mock import patch

from projections import versions

FIRST = ("entailment/1", "evidence/1", "lifecycle/1", "standing/1", "values/1")


def new_runs_pin(pinned):
    """A context in which a ledger takes these versions for the latest."""
    return patch.object(versions, "latest", lambda: tuple(pinned))
