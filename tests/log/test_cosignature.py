from base64 import b64decode
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from ledger.log.cosignature import MAX_TIME, cosignature_line, cosigned_at, cosigner_key
from ledger.log.keyfile import LocalKey
from ledger.log.note import FormatError, Note, NoteSigner

SIGNER = LocalKey()
KEY = cosigner_key("example.org/w1", SIGNER)
TEXT = b"example.com/log\n1\n" + b"A" * 43 + b"=\n"


def line(time, text=TEXT, signer=SIGNER):
    return cosignature_line(text, time, KEY.name, signer)


def note(*lines):
    return Note.parse(TEXT + b"\n" + b"".join(lines))


def test_a_line_has_the_standard_layout():
    dash, name, encoded = line(258).decode().split()
    signed, public = b64decode(encoded), SIGNER.public_key()
    assert (dash, name) == ("—", "example.org/w1")
    assert signed[:12] == sha256(b"example.org/w1\n\x04" + public).digest()[:4] + b"\0\0\0\0\0\0\1\2"
    Ed25519PublicKey.from_public_bytes(public).verify(signed[12:], b"cosignature/v1\ntime 258\n" + TEXT)


def test_the_earliest_time_of_this_witness_counts():
    assert cosigned_at(note(line(9), line(1, signer=LocalKey()), line(7)), KEY) == 7
    assert cosigned_at(note(line(1, signer=LocalKey())), KEY) is None


def test_a_logs_signature_is_no_cosignature():
    signer = NoteSigner.named(KEY.name, SIGNER)
    assert cosigned_at(note(signer.line(TEXT)), KEY) is None
    assert cosigned_at(note(signer.line(TEXT)), signer.key) is None


def test_a_bad_one_from_this_witness_fails():
    backdated = KEY.signature_line(bytes(8) + note(line(9)).signatures[0].value[8:])
    for bad in (backdated, line(9, b"other\n"), line(MAX_TIME + 1), KEY.signature_line(b"short")):
        with pytest.raises(FormatError, match="cosignature"):
            cosigned_at(note(line(9), bad), KEY)
