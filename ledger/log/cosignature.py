"""A witness's signature on a checkpoint (c2sp.org/tlog-cosignature, the Ed25519 kind).

It signs `cosignature/v1`, `time T` and the checkpoint's text. Its line holds keyID || uint64 T || signature.
"""

from ledger.log.note import COSIGNATURE, FormatError, Note, Signer, VerifierKey

# The last second of the year 9999. The format allows later times, which no calendar library can show.
MAX_TIME = 253_402_300_799


def cosigner_key(name: str, signer: Signer) -> VerifierKey:
    return VerifierKey(name, signer.public_key(), COSIGNATURE)


def cosignature_line(text: bytes, time: int, name: str, signer: Signer) -> bytes:
    """`text` is the checkpoint without its signatures, and `time` is in seconds since 1970."""
    signature = signer.sign(_message(text, time))
    return cosigner_key(name, signer).signature_line(time.to_bytes(8, "big") + signature)


def cosigned_at(note: Note, key: VerifierKey) -> int | None:
    """The earliest time at which this witness cosigned the note, or None if it did not.

    Signatures of other keys are skipped. A bad one from this key raises FormatError.
    """
    if key.type != COSIGNATURE:
        return None
    times = []
    for signature in note.signatures:
        if signature.is_from(key):
            time = int.from_bytes(signature.value[:8], "big")
            if time > MAX_TIME or not key.verifies(_message(note.text, time), signature.value[8:]):
                raise FormatError(f"the cosignature of {key.name}+{key.id.hex()} is wrong")
            times.append(time)
    return min(times, default=None)


def _message(text: bytes, time: int) -> bytes:
    return b"cosignature/v1\ntime %d\n%b" % (time, text)
