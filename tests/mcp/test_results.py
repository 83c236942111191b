import pytest

from ledger.jsonread import RawObject
from ledger.mcp.results import recorded_text
from tests.mcp.exchanges import block, texts

IMAGE = '{"type":"image","data":"iVBO","mimeType":"image/png"}'


def structured(value, *words):
    return texts(*words, more=f',"structuredContent":{value}')


CASES = {
    "one text": (texts(' {"a": 7.10}\n'), ' {"a": 7.10}\n'),
    "prose": (texts("It is 7.10."), "It is 7.10."),
    "nothing": (texts(), ""),
    "a repeat through floats": (structured('{"b":1,"a":7.1}', '{"a": 7.10, "b": 1}'), '{"a": 7.10, "b": 1}'),
    "a wrapped string": (structured('{"content":"hi"}', "hi"), "hi"),
    "a wrapped number": (structured('{"result":7.1}', "7.10"), "7.10"),
    "a wrapped list": (
        structured('{"result":[{"a":1},{"a":2}]}', '{"a": 1}', '{"a": 2}'),
        '{"result":[{"a":1},{"a":2}]}',
    ),
    "structured alone": (structured('{"a": 7.10}'), '{"a": 7.10}'),
    "structured without content": ('{"structuredContent":{"a":1.50}}', '{"a":1.50}'),
    "structured and prose": (structured('{"a":7.10}', "Mild."), '{"a":7.10,"_content":["Mild."]}'),
    "two that disagree": (structured('{"a":1}', '{"a":true}'), '{"a":1,"_content":[{"a":true}]}'),
    "an array and prose": (structured("[1.0]", "Hi"), '{"structuredContent":[1.0],"_content":["Hi"]}'),
    "a key of the same name": (
        structured('{"_content":1}', "Hi"),
        '{"structuredContent":{"_content":1},"_content":["Hi"]}',
    ),
    "an object and an image": (
        '{"content":[' + block('{"a":2.50}') + f",{IMAGE}]}}",
        f'{{"a":2.50,"_content":[{IMAGE}]}}',
    ),
    "an image": (f'{{"content":[{IMAGE}]}}', f"[{IMAGE}]"),
    "several texts": (texts('{"a":1.0}', "{oops", '{"a":2}'), '[{"a":1.0},"{oops",{"a":2}]'),
    "no known shape": ('{"toolResult":1.0}', '{"toolResult":1.0}'),
    "content given twice": ('{"content":[1],"content":[]}', '{"content":[1],"content":[]}'),
}


@pytest.mark.parametrize(("result", "recorded"), CASES.values(), ids=CASES)
def test_paths_start_at_the_tools_own_json_and_nothing_served_is_lost(result, recorded):
    assert recorded_text(RawObject(result)) == recorded
