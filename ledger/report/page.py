"""Puts a page together from an audit and the runs to be shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from markupsafe import Markup

from ledger.audit.audited_paths import Audit
from ledger.audit.contents import ExcerptContents, VerifiedRow
from ledger.audit.log_replay import replay_audit
from ledger.audit.results import Replay
from ledger.audit.selection import Selection
from ledger.audit.source import Kind
from ledger.explain.sampling import Sample
from ledger.files import StrPath
from ledger.log.entry import LOG_RUN
from ledger.log.note import NoteSigner, VerifierKey
from ledger.progress import Progress
from ledger.report import assets
from ledger.report.commentary import Commentary
from ledger.report.disclosure import disclose
from ledger.report.markup import embedded, template
from ledger.report.questions import questions
from ledger.store.directory import Directory


@dataclass(frozen=True)
class Paging:
    number: int
    pages: int
    link: Callable[[int], str]
    # The ids of this page's runs for which it had no room.
    left_out: Sequence[str]


def replayed(audit: Audit, progress: Progress | None = None) -> Replay:
    """Unlike `replay`, a page takes what cannot be replayed, and says that nothing was recomputed."""
    if audit.contents is None or (audit.contents.has_bodies and not is_part(audit)):
        return replay_audit(audit, progress=progress)
    why = "Replay needs a whole run." if is_part(audit) else "This export has no bodies to replay."
    unchecked = replace(audit.verification.reproduces, detail=why)
    return Replay(True, False, replace(audit.verification, reproduces=unchecked))


def is_part(audit: Audit) -> bool:
    return audit.verification.kind is not None and not audit.verification.kind.has_whole_runs


def rows_of_part(audit: Audit) -> list[list[VerifiedRow]]:
    """The views are of runs, so they have no place for the log's own events."""
    rows = list(audit.verified().rows())
    return [] if rows[0].run == LOG_RUN else [rows]


def views(
    audit: Audit, replay: Replay, runs: Sequence[Sequence[VerifiedRow]], signer: NoteSigner | None = None
) -> dict[str, object]:
    """What the templates need to show these runs. What failed to verify is not shown."""
    contents, ids = audit.contents, {rows[0].run for rows in runs}
    # A difference can quote its run, so those of other runs are only counted.
    differences = [each for each in replay.differences if each.run in ids]
    disclosure = commentary = None
    if contents and (runs or not is_part(audit)):
        remarks = Commentary()
        for rows in runs:
            remarks.add(rows, whole=not is_part(audit))
        # A report's own record also has its holds and its erased runs.
        whole = (
            isinstance(contents, ExcerptContents) and len(runs) == len(contents.documents) and contents.record
        )
        disclosure = embedded(whole.given if whole else disclose(audit, runs, signer))
        commentary = embedded(remarks.__json__() | {"differences": differences})
    return {
        "replay": replay,
        "verification": replay.verification,
        "differences": differences,
        "keys": [VerifierKey.parse(key) for key in replay.verification.keys],
        "part": is_part(audit) and replay.ok,
        "disclosure": disclosure,
        "commentary": commentary,
    }


def render(
    path: StrPath,
    audit: Audit,
    replay: Replay,
    selection: Selection,
    runs: Sequence[Sequence[VerifiedRow]],
    paging: Paging | None = None,
    sample: Sample | None = None,
) -> str:
    return template("page.html").render(
        views(audit, replay, runs, _signer(path, audit) if audit.contents else None),
        questions=questions(replay.verification),
        selection=selection,
        shown=len(runs),
        paging=paging,
        sample=sample,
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
    from ledger.store.keys import Keyring

    return Keyring(Directory(path)).signer_at_hand(VerifierKey.parse(audit.verification.keys[-1]))
