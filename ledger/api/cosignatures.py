"""Having the log's checkpoint cosigned by a witness, or timestamped."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from ledger.api.connection import Connection
from ledger.errors import DamageError, InputError, LimitError
from ledger.files import StrPath
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.cosignature import cosigned_at
from ledger.log.note import MAX_SIGNATURES, Note, Signature
from ledger.log.witness_client import WitnessClient
from ledger.log.witness_keys import read_witness_key
from ledger.log.witness_protocol import Submission
from ledger.store.head import key_entries
from ledger.store.tables import Tables, read_only
from projections import merkle


@dataclass(frozen=True, slots=True)
class Cosigned:
    """A witness's word that the log had these first `size` entries by `time`, on the witness's clock."""

    witness: str
    size: int
    time: str
    # With every cosignature that the ledger holds for this size.
    checkpoint: str


@dataclass(frozen=True, slots=True)
class Timestamp:
    """An authority's word that the log had these first `size` entries by `time`."""

    authority: str
    size: int
    time: str
    # With every cosignature and timestamp that the ledger holds for this size.
    checkpoint: str


def timestamp(connection: Connection, url: str, tsa_root: StrPath | None, timeout: float) -> Timestamp:
    if not timeout > 0:
        raise InputError("The timeout must be a number of seconds above 0.")
    from ledger.log.timestamp import Token, read_roots, request_timestamp

    roots, store = [] if tsa_root is None else read_roots(tsa_root), connection.store()
    if connection.read_only:
        raise read_only()
    checkpoint = _submission(connection, 0).checkpoint
    parsed, _ = parse_checkpoint(checkpoint)
    line = request_timestamp(url, parsed.text(), roots, timeout)

    def is_sound(earlier: Signature) -> bool:
        return not roots or Token.parse(earlier.value, parsed.text()).is_from(roots)

    with store.writing() as session:
        note, kept = _keep(Tables(session), checkpoint, line, is_sound)
    token = Token.parse(kept.value, parsed.text())
    return Timestamp(token.authority, parsed.size, f"{token.by:%Y-%m-%dT%H:%M:%SZ}", note.decode())


def cosign(connection: Connection, url: str, witness: StrPath, timeout: float) -> Cosigned:
    key = read_witness_key(witness)
    client = WitnessClient(url, key, timeout, rotated=len(connection.read(key_entries)) > 1)
    store = connection.store()
    if connection.read_only:
        raise read_only()
    checkpoint, line = client.cosign(partial(_submission, connection))
    with store.writing() as session:
        note, _ = _keep(Tables(session), checkpoint, line)
    parsed, signed = parse_checkpoint(note)
    time = datetime.fromtimestamp(cosigned_at(signed, key) or 0, UTC)
    return Cosigned(str(key), parsed.size, f"{time:%Y-%m-%dT%H:%M:%SZ}", note.decode())


def _submission(connection: Connection, old_size: int) -> Submission:
    submission = _latest(connection, old_size)
    connection.await_standby()
    return submission


def _latest(connection: Connection, old_size: int) -> Submission:
    with connection.store().reading() as session:
        tables = Tables(session)
        note = tables.checkpoint() or b""
        checkpoint, _ = parse_checkpoint(note)
        if not 0 < old_size <= checkpoint.size:
            return Submission(old_size, (), note)
        proof = merkle.prove_consistency(tables.node, old_size, checkpoint.size)
        old_root = merkle.root(tables.node, old_size)
    # A proof spoiled by damage here would otherwise be reported as a fork.
    if not merkle.check_consistency(proof, old_size, old_root, checkpoint.size, checkpoint.root):
        raise DamageError("The stored tree does not match the checkpoint. Run verify to see the damage.")
    return Submission(old_size, tuple(proof), note)


def _keep(
    tables: Tables, checkpoint: bytes, line: bytes, is_sound: Callable[[Signature], bool] = bool
) -> tuple[bytes, Signature]:
    """Add a line to those of its size. Of two from one signer, the first stays if it is sound."""
    parsed, submitted = parse_checkpoint(checkpoint)
    kept = tables.witnessed_at(parsed.size) or checkpoint
    note, (new,) = Note.parse(kept), Note.parse(submitted.text + b"\n" + line).signatures
    if note.text != submitted.text:
        raise DamageError(f"The ledger holds another witnessed checkpoint of size {parsed.size}. Run verify.")
    for earlier in note.signatures:
        if (earlier.name, earlier.key_id) == (new.name, new.key_id):
            if is_sound(earlier):
                return kept, earlier
            kept = kept.replace(earlier.line(), b"")
    if len(note.signatures) >= MAX_SIGNATURES:
        raise LimitError(f"A checkpoint can carry at most {MAX_SIGNATURES} signatures.")
    tables.store_witnessed(parsed.size, kept + line)
    return kept + line, new
