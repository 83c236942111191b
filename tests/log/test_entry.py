from contextlib import suppress

import pytest

from ledger.log.entry import LOG_RUN, Entry, entry_signed_by, now, parse_entry, valid_origin
from ledger.log.keyfile import LocalKey
from ledger.log.note import FormatError, Note, NoteSigner

SIGNER, OTHER = (NoteSigner.named("example.com/log", LocalKey()) for _ in range(2))
TIME = "2026-02-28T23:59:59.000001Z"
ENTRY = Entry("example.com/log", 41, b"p" * 32, "ab" * 16, b"r" * 32, TIME, "result.served", b"b" * 32)
ROTATION = ENTRY._replace(run=LOG_RUN, type="key.rotated", key=str(OTHER.key))
ERASURE = ENTRY._replace(run=LOG_RUN, type="run.erased", target="ab" * 16)
NOTE = SIGNER.sign(ENTRY.text())


@pytest.mark.parametrize("entry", [ENTRY, ROTATION, ERASURE, ENTRY._replace(type="from.later", time=now())])
def test_an_entry_is_a_note_that_reads_back(entry):
    note = SIGNER.sign(entry.text())
    assert parse_entry(note) == entry and Note.parse(note).signed_by(SIGNER.key)
    assert entry_signed_by(note, SIGNER.key) and not entry_signed_by(note, OTHER.key)


def test_no_single_changed_bit_passes():
    note = SIGNER.sign(ROTATION.text())
    for bit in range(len(note) * 8):
        changed = (int.from_bytes(note) ^ 1 << bit).to_bytes(len(note))
        with suppress(FormatError):
            parse_entry(changed)
            assert not entry_signed_by(changed, SIGNER.key)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"/v1", b"/v2", "first"),
        (b"origin example", b"origin ex ample", "origin"),
        (b"index 41", b"index 041", "index"),
        (b"index 41", b"index 4_1", "index"),
        (b"index 41", b"index " + b"9" * 19, "index"),
        (b"index 41\n", b"index 41\r\n", "index"),
        (b"index 41\n", b"index 41\nindex 42\n", "prev"),
        (b"cHA=", b"cHB=", "prev"),
        (b"run abab", b"run ABAB", "run"),
        (b"02-28", b"02-29", "time"),
        (b"59.000001", b"60.000001", "time"),
        (b".000001Z", b"Z", "time"),
        (b"001Z", b"001+00:00", "time"),
        (b"result.served", b"served", "type"),
        (b"YmI=\n", b"YmI=\nnote hello\n", "last line"),
    ],
)
def test_a_malformed_line_is_named_though_signed(old, new, said):
    assert old in ENTRY.text()
    with pytest.raises(FormatError, match=said):
        parse_entry(SIGNER.sign(ENTRY.text().replace(old, new)))


@pytest.mark.parametrize(
    "entry",
    [
        ROTATION._replace(key=None),
        ROTATION._replace(run=ENTRY.run),
        ROTATION._replace(type="run.erased"),
        ERASURE._replace(target=None),
        ERASURE._replace(run=ENTRY.run),
        ERASURE._replace(type="result.served"),
        ENTRY._replace(origin="example.com/another"),
    ],
)
def test_lines_must_fit_the_type_the_run_and_the_signer(entry):
    with pytest.raises(FormatError):
        parse_entry(SIGNER.sign(entry.text()))


def test_an_entry_has_exactly_one_signature():
    with pytest.raises(FormatError, match="more than one signature"):
        parse_entry(NOTE + OTHER.line(ENTRY.text()))


def test_the_longest_origin_fits_a_key_entry():
    origin = "é" * 127 + "a"
    signer = NoteSigner.named(origin, LocalKey())
    entry = ROTATION._replace(origin=origin, key=str(signer.key))
    assert valid_origin(origin) and parse_entry(signer.sign(entry.text())) == entry
    assert not any(map(valid_origin, [origin + "a", "", "a b", "a+b", "a\n", "claimledger/event/v1"]))
