"""RFC 3161 timestamps on a checkpoint.

A token is kept as one more signature line of the checkpoint: `— claimledger/rfc3161/v1 base64(id || reply)`.
The reply is the authority's DER `TimeStampResp` over the checkpoint's three lines, and the id is the start of
the SHA-256 of its address. So tokens travel wherever cosignatures do, and a reader of signed notes that knows
nothing of them passes them over.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256

from ledger.errors import CheckFailedError, InputError, MissingExtraError, StorageError
from ledger.files import StrPath, name_of, narrowed, read_bytes
from ledger.log.note import TIMESTAMP, FormatError, Note, Signature
from ledger.log.posting import check_address, post

try:
    import rfc3161_client as rfc3161
except ImportError:
    raise MissingExtraError("timestamps") from None
from cryptography import x509

# Real ones are 1 to 7 KB, with their certificates.
_LONGEST = 32 << 10


@dataclass(frozen=True)
class Token:
    # The authority's time plus the error that it admits to, rounded up to a second.
    by: datetime
    # The subject of its certificate. Like the time, it is only the token's word until `is_from` holds.
    authority: str
    _response: rfc3161.TimeStampResponse

    @classmethod
    def parse(cls, reply: bytes, text: bytes) -> "Token":
        """Raises FormatError unless it is a granted timestamp of this text."""
        try:
            response = rfc3161.decode_timestamp_response(reply)
            if response.status != rfc3161.tsp.PKIStatus.GRANTED:
                raise FormatError(f"it is a refusal: {' '.join(response.status_string)[:200]!r}")
            info, (signer,) = response.tst_info, response.signed_data.signer_infos
            (certificate,) = (
                each
                for each in map(x509.load_der_x509_certificate, response.signed_data.certificates)
                if (each.issuer, each.serial_number) == (signer.issuer, signer.serial_number)
            )
            if info.message_imprint.message != sha256(text).digest():
                raise FormatError("it is the timestamp of something else")
            by = info.gen_time.astimezone(UTC)
            if error := info.accuracy:
                by += timedelta(0, error.seconds or 0, error.micros or 0, error.millis or 0)
            by += timedelta(microseconds=-by.microsecond % 1_000_000)
            return cls(by, certificate.subject.rfc4514_string(), response)
        except (ValueError, TypeError, KeyError, OverflowError, x509.InvalidVersion):
            raise FormatError("it is not an RFC 3161 reply with its signer's certificate") from None

    def is_from(self, roots: Sequence[x509.Certificate]) -> bool:
        """Whether its signature holds, by a timestamping certificate that led to one of these at its time."""
        verifier = rfc3161.VerifierBuilder(roots=list(roots)).build()
        with suppress(rfc3161.VerificationError, ValueError):
            return verifier.verify(self._response, self._response.tst_info.message_imprint.message)
        return False


def tokens_in(note: Note) -> list[Token]:
    return [Token.parse(each.value, note.text) for each in note.signatures if each.name == TIMESTAMP]


def read_roots(path: StrPath) -> list[x509.Certificate]:
    data = read_bytes(path, limit=4 << 20)
    with suppress(ValueError):
        return [x509.load_der_x509_certificate(data)]
    try:
        return x509.load_pem_x509_certificates(narrowed(data))
    except ValueError:
        raise InputError(
            f"--tsa-root: {name_of(path)} holds no certificate. Give the authority's root, as PEM or DER."
        ) from None


def check_authority_address(url: str) -> None:
    check_address(url, "a timestamp authority's", "https://example.org/tsr")


def request_timestamp(url: str, text: bytes, roots: Sequence[x509.Certificate], timeout: float) -> bytes:
    """Gives the checked signature line. The authority is sent a hash, and learns nothing of the log."""
    check_authority_address(url)
    request = rfc3161.TimestampRequestBuilder(text, rfc3161.HashAlgorithm.SHA256).build()
    who = f"The timestamp authority at {url}"
    reply = post(
        url, request.as_bytes(), "application/timestamp-query", who=who, timeout=timeout, limit=_LONGEST
    )
    if reply.status != 200:
        raise StorageError(f"{who} answered with status {reply.status}.")
    try:
        token = Token.parse(reply.body, text)
        if token._response.tst_info.nonce != request.nonce:
            raise FormatError("it is the reply to another request")
        if roots and not token.is_from(roots):
            raise FormatError("its signature does not lead to your --tsa-root")
    except FormatError as error:
        raise CheckFailedError(f"{who} gave no good timestamp: {error}. Nothing was stored.") from None
    return Signature(TIMESTAMP, sha256(url.encode()).digest()[:4], reply.body).line()
