"""The log's side of the witness protocol. A cosignature is checked before it is passed on."""

from collections.abc import Callable

from ledger.errors import CheckFailedError, InputError, StorageError
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.cosignature import cosigned_at
from ledger.log.note import FormatError, Note, VerifierKey, parse_count
from ledger.log.posting import check_address, post
from ledger.log.witness_protocol import ADD_CHECKPOINT, MAX_MESSAGE, Reply, Submission

# Each further attempt follows news that another process reached the witness first.
_ATTEMPTS = 20
_RESTORING = 'If it was restored from a backup, see "Restoring" in docs/reference/operations.md.'


class WitnessRefusedError(CheckFailedError):
    """The witness has seen a history of the log that this one does not extend."""


def check_witness_address(url: str) -> None:
    check_address(url, "a witness's", "https://example.org/w1")


class WitnessClient:
    def __init__(self, url: str, key: VerifierKey, timeout: float, *, rotated: bool = False) -> None:
        check_witness_address(url)
        self._url = url.rstrip("/").removesuffix(ADD_CHECKPOINT)
        self._key = key
        self._timeout, self._rotated = timeout, rotated

    def cosign(self, submission_from: Callable[[int], Submission]) -> tuple[bytes, bytes]:
        """Gives the checkpoint that was cosigned, and the witness's checked line for it.

        `submission_from(old_size)` must read the log afresh each time, since another process may have had a
        later checkpoint cosigned meanwhile.
        """
        # Starting from 0 costs one more request, and lets the witness alone say what it has seen.
        old_size = 0
        for _ in range(_ATTEMPTS):
            submission = submission_from(old_size)
            checkpoint, _note = parse_checkpoint(submission.checkpoint)
            if old_size > checkpoint.size:
                raise WitnessRefusedError(
                    f"The witness refuses: it has seen {checkpoint.origin} with {old_size} entries, and this"
                    f" log has only {checkpoint.size}. The log went back. {_RESTORING}"
                )
            reply = self._post(bytes(submission))
            if reply.status == 200:
                return submission.checkpoint, self._checked_line(submission.checkpoint, reply.body)
            held = _size_in(reply)
            # For another root at the same size, v1.0.0 of the protocol answers 409, and the later text 422.
            same_size = old_size == checkpoint.size and reply.status == 409 and held in (None, old_size)
            if same_size or (reply.status == 422 and old_size):
                raise WitnessRefusedError(
                    f"The witness refuses: the first {old_size} entries of this log are not those that it"
                    f" has seen of {checkpoint.origin}. The log has forked. {_RESTORING}"
                )
            if held is None or held == old_size:
                raise self._failure(reply, checkpoint.origin)
            old_size = held
        raise StorageError(f"{self._url} gave another size on each of {_ATTEMPTS} attempts. Try again later.")

    def _post(self, body: bytes) -> Reply:
        url, who = self._url + ADD_CHECKPOINT, f"The witness at {self._url}"
        return post(url, body, "text/plain; charset=utf-8", who=who, timeout=self._timeout, limit=MAX_MESSAGE)

    def _checked_line(self, checkpoint: bytes, lines: bytes) -> bytes:
        text = Note.parse(checkpoint).text
        try:
            note = Note.parse(text + b"\n" + lines)
            if note.text != text or cosigned_at(note, self._key) is None:
                raise FormatError(f"none is from {self._key.name}+{self._key.id.hex()}")
        except FormatError as error:
            raise CheckFailedError(
                f"{self._url} gave no good cosignature: {error}. Nothing was stored. Check the witness's key."
            ) from None
        return self._key.signature_line(next(s.value for s in note.signatures if s.is_from(self._key)))

    def _failure(self, reply: Reply, origin: str) -> Exception:
        remedy = "Give the witness's operator the key that `claimledger key show` prints."
        if reply.status == 404:
            return InputError(f"{self._url} is not a witness that knows the log {origin}. {remedy}")
        if reply.status == 403:
            # Some witnesses answer so for a log that they have never heard of.
            cause = "has not been told of the rotation" if self._rotated else "has another key for it"
            return InputError(
                f"{self._url} does not trust the key in force: it does not know the log {origin}, or {cause}."
                f" {remedy}"
            )
        said = reply.body[:200].decode(errors="replace").strip()
        return StorageError(f"The witness at {self._url} answered with status {reply.status}: {said!r}.")


def _size_in(reply: Reply) -> int | None:
    try:
        return parse_count(reply.body.removesuffix(b"\n")) if reply.status == 409 else None
    except FormatError:
        return None
