import sys
from pathlib import Path

import pytest

from ledger import InputError, MissingExtraError
from ledger.sources.capture_bodies import capture_file, capture_text, capture_url
from ledger.sources.limits import CaptureLimits
from tests.support.sites import pdf

RUSSIAN = "Москва является столицей России и крупнейшим по населению городом страны, её главным центром."
CHINESE = "北京是中华人民共和国的首都，也是全国的政治和文化中心，有三千多年的历史。"


def blocks(text, media_type=None):
    return [(block.kind, block.text) for block in capture_text(text, media_type=media_type).blocks.blocks]


def saved(name, data, **options):
    Path(name).write_bytes(data)
    return capture_file(name, **options)


def test_html_gives_each_kind_of_block_and_the_text_of_bare_divs():
    page = """<title>Tides</title><style>p{}</style><h2>Spring <i>tides</i></h2><!-- note -->
        <div>Bare
          text<p>A &amp; B</p>tail<script>x()</script></div><ul><li><p>One<ul><li>Two</ul></ul>
        <blockquote><p>Said</p></blockquote><pre>a\n  b</pre>
        <table><tr><th>Port<th><th>Range<tr><td><p>Avon</p><td>UK<td>10<sup>2</sup></table>x<br><br>y"""
    assert blocks(page, "text/html") == [
        *[("heading", "Tides"), ("heading", "Spring tides")],
        *[("paragraph", "Bare text"), ("paragraph", "A & B"), ("paragraph", "tail")],
        *[("list_item", "One"), ("list_item", "Two"), ("quote", "Said"), ("code", "a\n  b")],
        *[("table_row", "Port |  | Range"), ("table_row", "Avon | UK | 10²")],
        *[("paragraph", "x"), ("paragraph", "y")],
    ]


def test_a_table_that_lays_out_a_page_is_not_one_row():
    page = "<table><tr><td>Menu<td><h1>Title</h1><p>Text<table><tr><td>a<td>b</table></table>"
    assert [text for _, text in blocks(page, "text/html")] == ["Menu", "Title", "Text", "a | b"]


@pytest.mark.parametrize(
    "page",
    [
        "<div>" * 5000 + "needle",
        "<p>a</p></body></html><p>needle",
        "<p>a\0b</p><p>needle",
        "<b>" * 3000 + "needle",
    ],
    ids=["deep", "after the end", "NUL", "unclosed"],
)
def test_broken_html_loses_no_text(page):
    assert blocks(page, "text/html")[-1][1] == "needle"


def test_a_block_has_its_place():
    html = capture_text("<div><p>a</p><p>b</p></div>", media_type="text/html").blocks.blocks
    assert [block.place for block in html] == ["/html/body/div/p", "/html/body/div/p[2]"]
    assert [block.place for block in capture_text("a\r\nb\r\n \r\nc").blocks.blocks] == ["line 1", "line 4"]


def test_markdown_is_read_as_it_renders():
    text = "# Tides\n\nA [link](x) and\n*more*.\n\n- One\n\n> Said\n\n"
    text += "```\ncode\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n<div>Raw</div>"
    assert blocks(text, "text/markdown") == [
        *[("heading", "Tides"), ("paragraph", "A link and more."), ("list_item", "One"), ("quote", "Said")],
        *[("code", "code"), ("table_row", "a | b"), ("table_row", "1 | 2"), ("paragraph", "Raw")],
    ]


def test_markdown_nested_past_the_parser_is_incomplete():
    assert capture_text("a\n\n" + ">" * 300 + " b", media_type="text/markdown").captured.losses == (
        "unparsed",
    )


@pytest.mark.parametrize("text", ["- tide\n" * 9, "tide\n" * 21], ids=["tokens", "lines"])
def test_markdown_with_too_many_parts_is_captured_in_part(monkeypatch, text):
    monkeypatch.setattr("ledger.sources.markdown.MAX_PARTS", 20)
    content, captured = saved("t.md", text.encode())
    assert content.blocks[0].text.startswith("tide") and captured.losses == ("block_cap",)


def test_a_markdown_link_reads_as_its_words_wherever_its_target_is_defined():
    content = saved("t.md", b"See [the tides][t] &amp; *more*.\n\n[t]: https://a.invalid\n").blocks
    assert [block.text for block in content.blocks] == ["See the tides & more."]


def test_a_csv_file_is_read_by_row():
    content = saved("t.csv", b'port;range\r\n"Avon; UK";14\r\n').blocks
    assert [block.text for block in content.blocks] == ["port | range", "Avon; UK | 14"]


@pytest.mark.parametrize("start", [b"", b"sep=;\r\n"])
def test_decimal_commas_do_not_split_the_cells_of_a_csv_file(start):
    content = saved("t.csv", start + b"port;tides\r\nAvon;1,5 to 12,5 or 13,5\r\n").blocks
    assert [block.text for block in content.blocks] == ["port | tides", "Avon | 1,5 to 12,5 or 13,5"]
    assert content.blocks[1].place == f"line {3 if start else 2}"


def test_a_long_paragraph_is_split_between_sentences_and_nothing_is_lost():
    text = " ".join(f"Sentence {n} is here." for n in range(1000))
    parts = [text for _, text in blocks(text)]
    assert " ".join(parts) == text and len(parts) > 4 and all(part.endswith("here.") for part in parts)


def test_a_pdf_is_read_by_page_and_one_without_text_makes_it_incomplete():
    content, captured = saved("report", pdf(["The tide rose", "by 4 m.", "Then it fell."], [], ["The end."]))
    assert [(block.place, block.text) for block in content.blocks] == [
        *[("page 1", "The tide rose\nby 4 m."), ("page 1", "Then it fell."), ("page 3", "The end.")]
    ]
    assert (captured.complete, captured.losses) == (False, ("page_without_text",))


def test_a_sentence_that_runs_over_the_end_of_a_page_is_one_block():
    start, end = "The engineers who saw it in the spring did not find that", "the dam is safe."
    content = saved("report", pdf(["It rained.", start], [end, "Page 2"], ["Then it fell.", start])).blocks
    assert [(block.place, block.text) for block in content.blocks] == [
        *[("page 1", "It rained."), ("pages 1-2", f"{start}\n{end}"), ("page 2", "Page 2")],
        *[("page 3", "Then it fell."), ("page 3", start)],
    ]


@pytest.mark.parametrize("data", [b"%PDF-1.4 nonsense", bytes(range(256)) * 4], ids=["pdf", "binary"])
def test_an_unreadable_file_is_refused_by_name(data):
    with pytest.raises(InputError, match=r"odd\.bin"):
        saved("odd.bin", data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (CHINESE, "gbk"),
        (RUSSIAN, "utf-16"),
        ("Café “crème”", "cp1252"),
    ],
)
def test_an_encoding_is_taken_from_the_header_the_page_or_the_bytes(text, encoding):
    data, page = text.encode(encoding), f"<meta charset='{encoding}'><p>{text}".encode(encoding)
    assert blocks(data, f"text/plain; charset={encoding}") == [("paragraph", text)]
    assert blocks(page, "text/html") == [("paragraph", text)]
    assert blocks(data) == [("paragraph", text)]


@pytest.mark.parametrize("charset", ["iso-8859-1", "zlib", "nonsense", "unicode_escape"])
def test_utf8_survives_a_wrong_label(charset):
    assert blocks(RUSSIAN.encode(), f"text/plain; charset={charset}") == [("paragraph", RUSSIAN)]


def test_a_bad_byte_or_a_cap_makes_a_capture_incomplete():
    assert capture_text(RUSSIAN.encode() + b"\xff.").captured.losses == ("undecodable",)
    assert capture_text("a\ud800").captured.losses == ("undecodable",)
    assert capture_text(RUSSIAN.encode(), CaptureLimits(max_bytes=7)).blocks.blocks[0].text == "Мос"
    for media_type in ("text/plain", "text/html"):
        captured = capture_text("<p>a\n\n<p>b\n\n<p>c", CaptureLimits(max_blocks=2), media_type).captured
        assert (captured.count, captured.losses) == (2, ("block_cap",))


def test_only_text_can_be_captured_without_the_extra(monkeypatch):
    for module in ("httpx", "lxml", "pypdf", "markdown_it"):
        monkeypatch.setitem(sys.modules, module, None)
    for module in ("download", "html", "plain"):
        monkeypatch.delitem(sys.modules, f"ledger.sources.{module}", raising=False)
    assert blocks("a") == [("paragraph", "a")]
    with pytest.raises(MissingExtraError):
        capture_text("<p>a", media_type="text/html")
    with pytest.raises(MissingExtraError):
        capture_url("no address")


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<meta charset='x-cp1251'><p>Цена 75".encode("cp1251"), "Цена 75"),
        ("<!-- <meta charset='koi8-r'> --><meta charset='utf-8'><p>Quai: 9 €".encode(), "Quai: 9 €"),
        ("<meta charset='iso-8859-1'><p>Quai: 9 €".encode(), "Quai: 9 €"),
        ("<meta charset='iso-8859-1'><p>Quai: 9 €".encode("cp1252"), "Quai: 9 €"),
        ("<meta charset='koi8-r'><p>Цена 75".encode("utf-8-sig"), "Цена 75"),
        ("<meta charset='utf-16'><p>Цена 75".encode(), "Цена 75"),
        ("<meta charset='utf-8'><p>Цена 75".encode("utf-32"), "Цена 75"),
        ("<?xml version='1.0' encoding='koi8-r'?><html><p>Цена 75".encode("koi8-r"), "Цена 75"),
    ],
    ids=["alias", "comment", "mislabelled", "Latin-1", "mark", "not UTF-16", "UTF-32", "XML"],
)
@pytest.mark.parametrize("name", ["page.html", "page"])
def test_a_page_is_read_in_the_encoding_that_it_has(page, text, name):
    content, captured = saved(name, page)
    assert ([block.text for block in content.blocks], captured.complete) == ([text], True)


@pytest.mark.parametrize(
    ("table", "last"),
    [
        ("Harbour dues\n\nport;range\nAvon;14,5\nWye;3,2\n", "Wye | 3,2"),
        ("port,low,high\nAvon,1\nUsk\nWye,1,2\n", "Wye | 1 | 2"),
        ("port;note\nWye;x\nAvon;ships, 'big', boats\n", "Avon | ships, 'big', boats"),
        ("port\trange\nAvon, UK\t14\n", "Avon, UK | 14"),
        ("port\nAvon\nWye\n", "Wye"),
    ],
)
def test_a_tables_delimiter_is_found_whatever_its_shape(table, last):
    assert blocks(table, "text/csv")[-1] == ("table_row", last)


def test_a_nul_in_a_cell_does_not_stop_a_table_being_read():
    assert blocks("port;note\nAvon;a\0\nWye;b\n", "text/csv")[-1] == ("table_row", "Wye | b")
