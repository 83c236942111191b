"""Puts a page together from an audit and the runs to be shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from markupsafe import Markup

from ledger.audit.audited_paths import Audit
from ledger.audit.contents import VerifiedRow
from ledger.audit.log_replay import replay_audit
from ledger.audit.results import Replay
from ledger.audit.selection import Selection
from ledger.audit.source import Kind
from ledger.explain.sampling import Sample
from ledger.files import StrPath
from ledger.log.note import NoteSigner, VerifierKey
from ledger.progress import Progress
from ledger.report import assets
from ledger.report.commentary import Commentary
from ledger.report.disclosure import disclose
from ledger.report.markup import embedded, template
from ledger.report.questions import questions
from ledger.store.directory import Directory
from ledger.store.keys import Keyring


@dataclass(frozen=True)
class Paging:
    number: int
    pages: int
    link: Callable[[int], str]
    # The ids of this page's runs for which it had no room.
    left_out: Sequence[str]


def replayed(audit: Audit, progress: Progress | None = None) -> Replay:
    """Unlike `replay`, a report takes an export without bodies, and says that nothing was recomputed."""
    if audit.contents is None or audit.contents.has_bodies:
        return replay_audit(audit, progress=progress)
    unchecked = replace(audit.verification.reproduces, detail="This export has no bodies to replay.")
    return Replay(True, False, replace(audit.verification, reproduces=unchecked))


def render(
    path: StrPath,
    audit: Audit,
    replay: Replay,
    selection: Selection,
    runs: Sequence[Sequence[VerifiedRow]],
    paging: Paging | None = None,
    sample: Sample | None = None,
) -> str:
    """What failed to verify is not shown: the page then has only the audit's answers."""
    verification, ids = replay.verification, {rows[0].run for rows in runs}
    # A difference can quote its run, so those of other runs are only counted.
    differences = [each for each in replay.differences if each.run in ids]
    disclosure = commentary = None
    if audit.contents:
        remarks = Commentary()
        for rows in runs:
            remarks.add(rows)
        disclosure = embedded(disclose(audit, runs, _signer(path, audit)))
        commentary = embedded(remarks.__json__() | {"differences": differences})
    return template("page.html").render(
        replay=replay,
        verification=verification,
        questions=questions(verification),
        differences=differences,
        keys=[VerifierKey.parse(key) for key in verification.keys],
        selection=selection,
        shown=len(runs),
        paging=paging,
        sample=sample,
        disclosure=disclosure,
        commentary=commentary,
        written=datetime.now(UTC),
        release=version("claimledger"),
        policy=assets.policy(),
        style=Markup(assets.style()),
        script=Markup(assets.script()),
    )


def _signer(path: StrPath, audit: Audit) -> NoteSigner | None:
    """As for `bundle`, a manifest vouches for each run's end if the private key is at hand."""
    if audit.verification.kind is not Kind.LEDGER:
        return None
    return Keyring(Directory(path)).signer_at_hand(VerifierKey.parse(audit.verification.keys[-1]))
