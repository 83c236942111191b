import json
from pathlib import Path

import pytest

from ledger import InputError, LimitError
from ledger.api.lifecycle.batches import Submission, batch_of, read_batch

URL = "https://a.invalid/r"
WORDS = 'Café sales rose 1,5%; "so"\nthey say'
CELL = '"Café sales rose 1,5%; ""so""\nthey say"'
CLAIM = {"statement": WORDS, "source_url": URL, "source_title": "T"}


def read(content, encoding="utf-8", name="batch"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return read_batch(name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"statement,source_url,source_title\n{CELL},{URL},T",
        f"Statement;Source URL;Source Title\r\n{CELL};{URL};T\r\n;;\r\n",
        f"sep=;\r\nclaim;url;title\r\n{CELL};{URL};T\r\n",
        f"Claims for the report\t\t\n\nTitle\tNo.\tLink\tClaim\t\nT\t1\t {URL} \t{CELL}\t\n",
        f"statement, source, url, title\r{CELL}, Press, {URL}, T\rstatement,source,url,title\r",
        json.dumps({"claims": [CLAIM]}, ensure_ascii=False),
        json.dumps([CLAIM], indent=2),
        f"```json\n{json.dumps([CLAIM])}\n```\n",
        f"```csv\r\nstatement,url,title\r\n{CELL},{URL},T\r\n```",
        json.dumps(CLAIM) + "\n",
    ],
)
def test_a_batch_reads_the_same_however_it_was_saved(text, encoding):
    assert read(text, encoding) == [Submission(WORDS, URL, "T", None)]


def test_json_lines_are_a_batch():
    assert len(read(f"{json.dumps(CLAIM)}\n\n{json.dumps(CLAIM)}\n")) == 2


def test_a_claims_own_submitter_comes_before_the_batchs_and_by_before_both(log):
    batch = {"submitted_by": "desk", "claims": [CLAIM, CLAIM | {"submitted_by": "Ann"}]}
    assert [each.submitted_by for each in log.claims.submit_many(batch)] == ["desk", "Ann"]
    assert [each.submitted_by for each in log.claims.submit_many(batch, by="token")] == ["token", "token"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"statement,url\nA,{URL}\nB,\n", 'batch, row 3: "source_url" is empty. Give each claim the address'),
        (f"statement,url\n,{URL}\n", 'row 2: "statement" is empty'),
        ("statement,url\nA,www.a.invalid\n", "begins with https://"),
        (f"statement,url\nA,{URL} {URL}\n", "one address"),
        ("statement,url\nA,https://me:pw@a.invalid\n", "password"),
        (f"statement,url\nA,{URL},B\n", "row 2: it has more cells"),
        (f'url,statement\n{URL},"A\n{URL},B\n', "row 2: unexpected end of data"),
        (f"statement,url\nA,{URL}\nstatement,url,title\nB,{URL},T\n", "row 3: it has more cells"),
        (f"statement,url,URL\nA,{URL},{URL}\n", "two columns"),
        (f"A,{URL}\n", "no row names the columns"),
        ("statement,url\n", "holds no claims"),
        ("", "batch is empty"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        ('{"claims": [}', "line 1, column 13"),
        ('{"claims": "A"}', "not a list"),
        ('["A"]', "claim 1: this is not a claim"),
        (f'[{{"statement": 7, "url": "{URL}"}}]', '"statement" is not text'),
        (f'[{{"statement": "A", "statement": "B", "url": "{URL}"}}]', "given twice"),
    ],
)
def test_a_bad_batch_is_refused_with_its_place_and_a_remedy(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_batch_holds_ten_thousand_claims_and_no_more():
    assert len(batch_of([CLAIM] * 10_000)) == 10_000
    with pytest.raises(LimitError, match="10,000 claims"):
        read("statement,url\n" + f"A,{URL}\n" * 10_001)
