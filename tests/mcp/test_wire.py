import os

from ledger.mcp import wire
from ledger.mcp.wire import Line, Outlet, lines


def read(tmp_path, data):
    (tmp_path / "in").write_bytes(data)
    with open(tmp_path / "in", "rb") as file:
        return list(lines(file.fileno()))


def test_marks_blank_lines_and_line_endings_make_no_difference(tmp_path):
    assert read(tmp_path, b"\xef\xbb\xbfa\r\n\n \r\nb\xff\nc") == [Line("a"), Line("b\udcff"), Line("c")]


def test_only_the_ends_of_an_overlong_line_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(wire, "MAX_LINE", 5000)
    monkeypatch.setattr(wire, "_CHUNK", 700)
    long, after = read(tmp_path, b"<" + b"x" * 50_000 + b">\nnext\n")
    assert long == Line("<" + "x" * 1998 + ">", overlong=True)
    assert after == Line("next")


def test_a_message_is_one_line_to_every_reader_and_a_reader_may_go():
    reading, writing = os.pipe()
    outlet = Outlet(writing)
    outlet.send('{"a":\r"\udcff"}')
    assert os.read(reading, 100) == b'{"a": "\xff"}\n'
    os.close(reading)
    outlet.send("{}")
    assert outlet.closed
