"""Puts a page together from an audit and the runs to be shown."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from ledger.audit.audited_paths import Audit
from ledger.audit.contents import VerifiedRow
from ledger.audit.log_replay import replay_audit
from ledger.audit.results import Replay
from ledger.audit.source import Kind
from ledger.files import StrPath
from ledger.jsonwrite import public_fields
from ledger.log.note import NoteSigner, VerifierKey
from ledger.progress import Progress
from ledger.report import assets
from ledger.report.commentary import Commentary
from ledger.report.disclosure import disclose
from ledger.report.questions import for_reader, questions
from ledger.report.selection import Selection
from ledger.store.directory import Directory
from ledger.store.keys import Keyring

# Control characters, those that reorder text, and bytes that were not UTF-8.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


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
        disclosure = _embedded(disclose(audit, runs, _signer(path, audit)))
        commentary = _embedded(remarks.__json__() | {"differences": differences})
    return _template().render(
        replay=replay,
        verification=verification,
        questions=questions(verification),
        differences=differences,
        keys=[VerifierKey.parse(key) for key in verification.keys],
        selection=selection,
        shown=len(runs),
        paging=paging,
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


def _embedded(value: object) -> Markup:
    """JSON in ASCII and without `<`, so that no recorded text can end its element or be respelt."""
    return Markup(json.dumps(value, separators=(",", ":"), default=public_fields).replace("<", "\\u003c"))


def _visible(value: Any) -> Any:
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _UNSEEN.sub(lambda match: f"[U+{ord(match[0]):04X}]", value)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["for_reader"] = for_reader
    environment.filters["counted"] = lambda count, one, many="": (
        f"{count:,} {one if count == 1 else many or one + 's'}"
    )
    return environment.get_template("page.html")
