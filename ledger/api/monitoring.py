"""Watching a published log from one look to the next."""

import json
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

from ledger.audit.audited_paths import source_at
from ledger.audit.checkpoints import Signed
from ledger.audit.export_source import ExportSource
from ledger.audit.growth import Evidence, Kept, Parted, check_growth
from ledger.audit.questions import signer_answer
from ledger.audit.results import AuditFailure, AuditOutcome
from ledger.audit.source import Fault
from ledger.audit.trust import trust_from
from ledger.audit.verification import Terms
from ledger.errors import DamageError, InputError
from ledger.files import StrPath, read_text, write_atomically
from ledger.log.keychain import KeyChain
from ledger.log.note import VerifierKey
from ledger.progress import Progress

DEFAULT_STATE = "claimledger-monitor.json"
_FORMAT = "claimledger/monitor/v1"


@dataclass(frozen=True)
class Monitored:
    ok: bool
    origin: str
    # The size of the checkpoint that is now kept, and how many entries were new. Both are 0 until one passes.
    size: int
    new: int = 0
    failure: AuditFailure | None = None
    # If the log forked or shrank. It is also saved beside the state.
    evidence: Evidence | None = None
    evidence_path: str | None = None
    # False if the log is published without them, so that only entries were checked.
    bodies: bool = True

    def __bool__(self) -> bool:
        return self.ok


def monitor(
    url: StrPath, key: StrPath, *, state: StrPath = DEFAULT_STATE, progress: Progress | None = None
) -> Monitored:
    """Check what the export at `url` has added since the checkpoint kept in `state`, and keep the new one.

    The first look checks the whole log. A failed check is a result whose `ok` is false, and leaves the kept
    checkpoint as it was. A server that cannot be reached is a StorageError.
    """
    terms, file = Terms(trust_from(key)), Path(state)
    if (trusted := terms.trust.key) is None or not file.parent.is_dir():
        raise InputError("Give the log's --key, and a --state file in a folder that exists.")
    kept = _kept(file, trusted) if file.exists() else None
    size, source = kept.signed.size if kept else 0, source_at(url, terms)
    if not isinstance(source, ExportSource):
        source.close()
        raise InputError(f"{url} is a ledger. `monitor` watches an export, or the tiles that `serve` gives.")
    try:
        now = _looked(source, kept, progress or (lambda done, total: None))
        if (signer := signer_answer(now.chain, trusted, None)).answer != AuditOutcome.YES:
            raise DamageError(signer.detail)
    except Parted as error:
        data = _json(asdict(error.evidence))
        saved = file.with_name(f"{file.stem}.evidence-{sha256(data).hexdigest()[:12]}.json")
        write_atomically(saved, data)
        return Monitored(
            False, trusted.name, size, 0, AuditFailure(None, str(error)), error.evidence, str(saved)
        )
    except DamageError as error:
        failure = AuditFailure(error.index if isinstance(error, Fault) else None, str(error))
        return Monitored(False, trusted.name, size, 0, failure)
    keys = [entry.decode() for entry in now.chain.entries]
    write_atomically(file, _json({"format": _FORMAT, "checkpoint": now.signed.data.decode(), "keys": keys}))
    return Monitored(True, trusted.name, now.signed.size, now.signed.size - size, bodies=source.has_bodies)


def _looked(source: ExportSource, kept: Kept | None, progress: Progress) -> Kept:
    """Exporting again replaces some files, so a failure during that earns a second look."""
    note = source.checkpoint()
    try:
        return check_growth(source, note, kept, progress)
    except DamageError as error:
        if isinstance(error, Parted) or (later := source.checkpoint()) == note:
            raise
    return check_growth(ExportSource(source.files), later, kept, progress)


def _kept(file: Path, trusted: VerifierKey) -> Kept:
    try:
        held, chain = json.loads(read_text(file)), KeyChain()
        for entry in held["keys"]:
            chain.add(entry.encode())
        signed = Signed.parse(held["checkpoint"].encode())
        signed.check(chain)
    except (ValueError, LookupError, TypeError, AttributeError, DamageError):
        raise InputError(f"{file} is not a state that `monitor` wrote. Name another with --state.") from None
    if signed.checkpoint.origin != trusted.name:
        raise InputError(f"{file} keeps another log, {signed.checkpoint.origin}. Name another with --state.")
    return Kept(signed, chain)


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode() + b"\n"
