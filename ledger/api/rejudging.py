"""What today's rules, or others, would have said of what is recorded. Nothing is written."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ledger.api.gate import DOUBTED, Gate, gate
from ledger.audit import rejudging
from ledger.audit.audited_paths import Audit, audited
from ledger.audit.selection import Selection
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms
from ledger.errors import InputError
from ledger.explain.periods import Where, as_where
from ledger.files import StrPath
from ledger.progress import Progress, halves
from ledger.rules.rules_file import rules_text


@dataclass(frozen=True)
class Shift:
    gained: int = 0
    lost: int = 0


@dataclass(frozen=True)
class Rejudged:
    runs: int
    # Runs that could not be judged again, since they are erased.
    erased: int
    verdicts: int
    changes: tuple[rejudging.Change, ...]
    # Verdicts that would gain or lose their flag: in all, and by each label such as "model=...".
    flags: Shift
    by_label: dict[str, Shift]
    # Verdicts that would gain or lose each reason.
    by_reason: dict[str, Shift]
    # People's decisions on calls that would not have waited for one.
    lapsed_decisions: int
    # Other inputs that these rules would not have taken.
    refused: tuple[str, ...]
    _tally: rejudging.Tally = field(repr=False, compare=False)

    def gate(self, *, fail_on: Iterable[str] | str = DOUBTED, allow_unchecked: bool = False) -> Gate:
        """As `Ledger.gate`, over the answers as they would now stand."""
        return gate(self._tally.answers, fail_on, allow_unchecked, self.refused)


def rejudge(
    path: StrPath,
    key: StrPath | None = None,
    *,
    rules: object = None,
    runs: str | Iterable[str] = (),
    where: Where | Mapping[str, object] | None = None,
    progress: Progress | None = None,
) -> Rejudged:
    """Verify a ledger, an export or a bundle, judge it again, and give each verdict that would change.

    Every run is held to this release's latest rule versions. `rules`, as `Run.declare` takes them, stand in
    for those that were declared, and apply after the fact as on an import. A record that does not verify is a
    DamageError.
    """
    declared, selection = None if rules is None else rules_text(rules), Selection.parse(runs, as_where(where))
    verifying, judging = halves(progress)

    def use(audit: Audit) -> Rejudged:
        contents, tally = audit.verified(), rejudging.Tally()
        if not (audit.verification.kind and audit.verification.kind.has_whole_runs and contents.has_bodies):
            raise InputError(
                "Judging again needs whole runs. Give a ledger, an export with bodies, or a bundle."
            )
        chosen = selection.of(contents, path)
        for done, run in enumerate(chosen, 1):
            if run.erased is None:
                rejudging.rejudge_run(contents.rows(run), declared, tally)
            if judging:
                judging(done, len(chosen))
        moves = Counter(
            tuple(bool(each and each.adverse) for each in (c.before, c.after)) for c in tally.changes
        )
        return Rejudged(
            tally.runs,
            len(chosen) - tally.runs,
            tally.verdicts,
            tuple(tally.changes),
            Shift(moves[False, True], moves[True, False]),
            {label: Shift(**counts) for label, counts in sorted(tally.by_label.items())},
            {reason: Shift(**counts) for reason, counts in sorted(tally.by_reason.items())},
            tally.lapsed_decisions,
            tuple(tally.refused),
            tally,
        )

    return audited(path, Terms(trust_from(key)), use, progress=verifying)
