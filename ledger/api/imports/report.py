"""What an import recorded, what it passed over, and which answers a person should look at."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class FlaggedAnswer:
    """An answer that holds values which the record does not support, or contradicts."""

    run: str
    index: int
    standing: str
    values: tuple[str, ...]
    # The words around the first of them.
    context: str
    # What is wrong with them, with what the record holds.
    sentences: tuple[str, ...] = ()
    # The sub-agent whose answer it is. None for an answer to the user.
    scope: str | None = None


@dataclass(frozen=True)
class BrokenRecord:
    file: str
    # 0 where the fault is of the whole file.
    line: int
    problem: str


@dataclass(frozen=True)
class ImportReport:
    """The counts up to `spans` are of what was newly recorded."""

    runs: int
    messages: int
    calls: int
    results: int
    answers: int
    spans: int
    # Conversations that had grown; that the ledger held already; and that were skipped, having been erased.
    extended: int
    unchanged: int
    erased: int
    # How many of the new answers have each standing.
    standings: dict[str, int]
    unsupported: tuple[FlaggedAnswer, ...]
    # How many conversations were read in each format.
    formats: dict[str, int]
    # What the source does not hold, and what it holds that was not recorded: how many of each kind.
    gaps: dict[str, int]
    skipped: dict[str, int]
    broken: tuple[BrokenRecord, ...]
    # The runs in which release 1.0 recorded another reading of these files. `afresh` imports them again.
    misread: tuple[str, ...] = ()
    # How many of the new runs hold no answer, and so have had nothing judged.
    unanswered: int = 0
    # How many of the answers are those of sub-agents.
    sub_agent_answers: int = 0
    # For a gate: the runs that hold these files, and how many of the answers are theirs, or None for all.
    _covered: dict[str, int | None] = field(default_factory=dict, repr=False, compare=False)


def covered_by(report: ImportReport) -> dict[str, int | None]:
    return report._covered
