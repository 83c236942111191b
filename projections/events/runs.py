"""Events that open a run and say under which rules it is judged."""

from projections.events.base import Input, Model, Text


class Imported(Model):
    """Where an imported run came from. Its signatures date from the import, not from the conversation."""

    format: str
    source: Text


class RunOpened(Input):
    TYPE = "run.opened"

    name: Text
    # The version of each rule set, as in "entailment/1".
    versions: tuple[str, ...]
    imported: Imported | None = None


class VersionsRaised(Input):
    """Later verdicts of the run use these versions. None may be lower than the one it replaces."""

    TYPE = "versions.raised"

    versions: tuple[str, ...]


class ImportMarked(Input):
    """How much of an outside conversation the run holds, so that importing it again adds only what is new."""

    TYPE = "import.marked"

    # Keyed hashes under which the conversation can be looked up. They outlive an erasure.
    lookups: tuple[str, ...]
    # How many of the conversation's items have been recorded so far.
    items: int
