from base64 import b64encode

import pytest

from ledger.log.keyfile import LocalKey
from ledger.log.note import FormatError, Note, NoteSigner, VerifierKey, parse_base64, parse_count

SIGNER, OTHER = (NoteSigner.named("example.com/log", LocalKey()) for _ in range(2))
TEXT = b"First line.\n\nAfter an empty line.\n"
NOTE = SIGNER.sign(TEXT)
ORDER = 2**252 + 27742317777372353535851937790883648493


def test_a_note_is_split_at_its_last_empty_line():
    note = Note.parse(NOTE)
    assert note.text == TEXT and note.signed_by(SIGNER.key) and not note.signed_by(OTHER.key)


def test_a_bad_signature_matters_only_from_a_known_key():
    note = Note.parse(NOTE + OTHER.line(b"other\n"))
    assert note.signed_by(SIGNER.key)
    with pytest.raises(FormatError, match="is wrong"):
        note.signed_by(OTHER.key)


def test_a_good_signature_does_not_excuse_a_bad_one_from_the_same_key():
    with pytest.raises(FormatError):
        Note.parse(NOTE + SIGNER.line(b"other\n")).signed_by(SIGNER.key)


def test_a_signature_has_no_second_form():
    signature = SIGNER.signer.sign(TEXT)
    larger = (int.from_bytes(signature[32:], "little") + ORDER).to_bytes(32, "little")
    assert SIGNER.key.verifies(TEXT, signature)
    assert not SIGNER.key.verifies(TEXT, signature[:32] + larger)
    assert not SIGNER.key.verifies(TEXT[1:], signature + TEXT[:1])


def test_a_key_of_small_order_verifies_nothing():
    identity = (1).to_bytes(32, "little")
    assert not VerifierKey("weak", identity).verifies(TEXT, identity + bytes(32))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        TEXT,
        TEXT + b"\n",
        NOTE[:-1],
        NOTE + b"\n",
        NOTE + b"junk\n",
        NOTE[:-1] + b" \n",
        NOTE.replace(b"\n", b"\r\n"),
        NOTE.replace("—".encode(), b"-"),
        NOTE.replace(b"/log ", b"/log  "),
        NOTE.replace(b"/log ", b"+log "),
        NOTE.replace(b"/log ", "\xa0log ".encode()),
        NOTE.replace(b"=\n", b"\n"),
        b"\xff" + NOTE,
        b"\xed\xa0\x80" + NOTE,
        b"\t" + NOTE,
        NOTE + OTHER.line(TEXT) * 100,
        TEXT + b"\n" + SIGNER.key.signature_line(b""),
    ],
    ids=lambda _: "",
)
def test_a_malformed_note_is_refused(data):
    with pytest.raises(FormatError):
        Note.parse(data)


@pytest.mark.parametrize(
    "text", [b"QQ", b"QQ=", b"QR==", b"QQ==\n", b" QQ==", b"QQ==QQ==", b"-_-_", b"QUFB="]
)
def test_base64_has_one_spelling(text):
    with pytest.raises(FormatError):
        parse_base64(text)


@pytest.mark.parametrize(
    "text",
    [b"", b"01", b"+1", b"-1", b"1_0", b" 1", b"1\n", b"1.0", "١".encode(), b"%d" % 2**63, b"9" * 5000],
    ids=lambda _: "",
)
def test_a_count_has_one_spelling(text):
    with pytest.raises(FormatError):
        parse_count(text)


def test_a_vkey_may_hold_a_plus_in_its_base64():
    key = VerifierKey("example.com/é", b"\xef\xbe" + b"\xfb\xef\xbe" * 10)
    assert "+++" in str(key) and VerifierKey.parse(str(key)) == key


def test_a_malformed_vkey_is_refused():
    name, key_id, material = str(VerifierKey("a", bytes(32))).split("+")
    for vkey in [
        "",
        f"{name}+{key_id}",
        f"b+{key_id}+{material}",
        f"{name}+0{key_id}+{material}",
        f"{name}+{key_id}+{material}\n",
        f"{name}+{key_id}+{material[:-1]}é",
        f"{name}+{key_id}+{b64encode(bytes(32)).decode()}",
        f"\udc80+{key_id}+{material}",
        str(VerifierKey("a", bytes(32), 2)),
        str(VerifierKey("a b", bytes(32))),
    ]:
        with pytest.raises(FormatError):
            VerifierKey.parse(vkey)


def test_the_published_example_verifies(data):
    folder = data / "tlog/checkpoints"
    key = VerifierKey.parse((folder / "c2sp-example.vkey").read_text().strip())
    assert Note.parse((folder / "c2sp-example.note").read_bytes()).signed_by(key)
