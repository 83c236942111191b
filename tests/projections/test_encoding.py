import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projections.events.catalogue import NewerRelease
from projections.events.conversation import MessageRecorded, ResultServed
from projections.events.encoding import BadBody, bytes_of, decode, encode, salted, text_of, unsalted

SALT = bytes(range(16))


def test_the_encoding_has_sorted_keys_raw_utf8_and_no_defaults():
    body = ResultServed(tool="é", arguments="{}", result='a\n"\x7f\u2028')
    assert encode(body) == '{"arguments":"{}","result":"a\\n\\"\x7f\u2028","tool":"é"}'.encode()


def test_every_character_is_escaped_as_the_standard_library_would():
    text = "".join(chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000)
    fields = {"arguments": "{}", "call": 2**70, "failed": True, "result": text, "tool": "t"}
    expected = json.dumps(fields, ensure_ascii=False, separators=(",", ":")).encode()
    assert encode(ResultServed(**fields)) == expected


def test_text_that_is_not_utf8_is_base64():
    stored = salted(encode(MessageRecorded(role="user", text=text_of(b"\xff"))), SALT)
    assert json.loads(stored) == {"salt": SALT.hex(), "role": "user", "text": {"base64": "/w=="}}


@given(st.binary() | st.text().map(str.encode))
def test_any_bytes_survive_as_one_line(data):
    encoding = encode(MessageRecorded(role="user", text=text_of(data)))
    stored = salted(encoding, SALT)
    assert b"\n" not in stored
    assert unsalted(stored) == encoding
    assert bytes_of(decode("message.recorded", stored).text) == data


@pytest.mark.parametrize(
    "stored",
    [b"", b"[]", b"\xff", b'{"role":"user","text":"x"}', b'{"salt":"0","role":"user"}', b"[" * 100_000,
     b'{"salt":"0","role":"user","text":{"base64":"!"}}', b'{"salt":"0","role":"user","text":"x","more":1}',
     b'{"salt":"0","role":"user","text":"x","text":"y"}', b'{"salt":"0","role":"user","text":"\\ud800"}'],
    ids=range(10),
)  # fmt: skip
def test_a_malformed_body_is_refused(stored):
    with pytest.raises(BadBody):
        decode("message.recorded", stored)


@pytest.mark.parametrize("event_type", ["os.system", "verdict.issued"])
def test_what_is_unknown_asks_for_a_newer_release(event_type):
    with pytest.raises(NewerRelease):
        decode(event_type, b'{"salt":"0","kind":"unheard"}')


@pytest.mark.parametrize("member", [b'"failed":"yes"', b'"call":"3"'])
@pytest.mark.parametrize("result", [b'"x"', b'{"base64":"/w=="}'])
def test_a_value_is_never_coerced_to_its_fields_type(member, result):
    with pytest.raises(BadBody, match="type"):
        decode("result.served", b'{"salt":"0","tool":"t","arguments":"{}","result":%b,%b}' % (result, member))
