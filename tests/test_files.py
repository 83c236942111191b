import gzip

import pytest

from ledger import InputError, LimitError
from ledger.files import read_bytes, read_text, verbatim_pieces

WESTERN = 'statement,source\n"Café prices rose by 5 € – says Müller",x\n'
RUSSIAN = "Совет директоров утвердил отчёт о прибылях и убытках за прошлый год без замечаний.\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (WESTERN, name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
        ),
        (RUSSIAN, "cp1251"),
        ("£40", "cp1252"),
        ("Café “crème”", "cp1252"),
        (
            "Zarząd spółki zatwierdził sprawozdanie za ubiegły rok, choć część członków była przeciw.",
            "cp1250",
        ),
        ("東京は日本の首都です。", "cp932"),
        ("北京是中国的首都，人口众多。", "gbk"),
        ("The café fare is £40.\0\n\nMüller paid 5 €.\n", "utf-8"),
        ("BMI rose in Malmö", "utf-8"),
        ("a" * 300_000 + "é.", "utf-8"),
    ],
    ids=lambda value: value[:9],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_is_read_however_it_was_saved(tmp_path, text, encoding, pack):
    (tmp_path / "file").write_bytes(pack(text.encode(encoding)))
    assert read_text("file") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a\n\xff\x00\x81", "file, line 2: this is not utf-8"),
        (b"\xef\xbb\xbfcaf\xc3\xa9\n\xff.", "this is not utf-8"),
        (gzip.compress(b"x" * 99)[:-9], "gzip data is damaged"),
    ],
    ids=["binary", "marked", "cut"],
)
def test_what_cannot_be_read_is_named(tmp_path, data, cause):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_text("file")


def test_the_limit_counts_bytes_after_decompression(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(bytes(5000)))
    assert len(read_bytes("file", limit=5000)) == 5000
    with pytest.raises(LimitError):
        read_bytes("file", limit=4999)


def test_a_streamed_file_keeps_a_stray_byte_and_the_text_around_it(tmp_path):
    text = "Total €120 café\n" * 2000
    (tmp_path / "file").write_bytes(b"\xef\xbb\xbf\xff" + text.encode())
    assert "".join(verbatim_pieces("file")) == "\udcff" + text


def test_gzip_may_come_in_several_members_with_padding(tmp_path):
    (tmp_path / "file").write_bytes(gzip.compress(b"one ") + bytes(9) + gzip.compress(b"two") + bytes(9))
    assert read_bytes("file") == b"one two"
