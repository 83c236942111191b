import pytest

from ledger.log.checkpoint import Checkpoint, parse_checkpoint
from ledger.log.keyfile import LocalKey
from ledger.log.note import FormatError, NoteSigner, VerifierKey

SIGNER = NoteSigner.named("example.com/log", LocalKey())
CHECKPOINT = Checkpoint("example.com/log", 12, bytes(32))
TEXT = b"example.com/log\n12\n" + b"A" * 43 + b"=\n"


def test_it_is_three_lines():
    assert CHECKPOINT.text() == TEXT
    assert parse_checkpoint(SIGNER.sign(TEXT))[0] == CHECKPOINT


def test_extension_lines_stay_under_the_signature():
    checkpoint, note = parse_checkpoint(SIGNER.sign(TEXT + b"more\n"))
    assert checkpoint == CHECKPOINT and note.text == TEXT + b"more\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"example.com/log", b""),
        (b"example.com/log", b"claimledger/event/v1"),
        (b"12\n", b""),
        (b"12", b"012"),
        (b"12", b"-12"),
        (b"12", b"%d" % 2**64),
        (b"A=", b"B="),
        (b"A=", b"AA"),
        (b"=\n", b"=\n\nmore\n"),
    ],
)
def test_a_malformed_one_is_refused_though_signed(old, new):
    with pytest.raises(FormatError):
        parse_checkpoint(SIGNER.sign(TEXT.replace(old, new)))


@pytest.mark.parametrize("size", [6476701, 35225469])
def test_checkpoints_of_gos_checksum_database_verify(data, size):
    folder = data / "tlog/checkpoints"
    checkpoint, note = parse_checkpoint((folder / f"sumdb-{size}.checkpoint").read_bytes())
    assert checkpoint.size == size and checkpoint.text() == note.text
    assert note.signed_by(VerifierKey.parse((folder / "sumdb.vkey").read_text().strip()))
