import dataclasses
import datetime
from decimal import Decimal

import pydantic
import pytest

import ledger
from ledger import ConflictError, InputError, Ledger, LimitError, NotFoundError
from ledger.files import MAX_CONTENT
from projections.events.encoding import bytes_of


@dataclasses.dataclass
class Line:
    price: Decimal
    due: datetime.date


class Order(pydantic.BaseModel):
    total: Decimal
    tags: tuple[str, ...]


def nested(depth):
    value = []
    for _ in range(depth - 1):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ('{"sd":  7.10}', '{"sd":  7.10}'),
        ("plain words", "plain words"),
        ({"a": 7.0, "b": [1, None, True]}, '{"a": 7.0, "b": [1, null, true]}'),
        (Line(Decimal("7.10"), datetime.date(2031, 3, 4)), '{"price": 7.10, "due": "2031-03-04"}'),
        (Order(total=Decimal("19.90"), tags=("é",)), '{"total": 19.90, "tags": ["é"]}'),
        ({1: Decimal("NaN"), None: float("inf")}, '{"1": NaN, "null": Infinity}'),
        pytest.param([10**5000], "[1" + "0" * 5000 + "]", id="long integer"),
        pytest.param(nested(5000), "[" * 5000 + "]" * 5000, id="deep"),
        (None, "null"),
    ],
)
def test_a_result_is_recorded_with_its_numbers_as_they_were_spelled(log, result, text):
    assert log.event(log.run("r").record("tool", {}, result)).body.result == text


@pytest.mark.parametrize(
    "result",
    ["\ud800", '"\\ud800"', "[" * 100_000, "1e999999999", "9" * 5000, '{"base64":"QQ=="}', b"\xc3\x00"],
    ids=range(7),
)  # fmt: skip
def test_no_content_stops_a_result_from_being_recorded_judged_and_replayed(log, result):
    run = log.run("r")
    receipt = run.record("tool", result, result)
    claim = {"op": ">", "left": "$", "right": 1, "scope": "marginal"}
    assert run.check(receipt, [claim]).claims[0].verdict == "undefined"
    run.answer(result)
    stored = bytes_of(log.event(receipt).body.result)
    assert stored == (result if isinstance(result, bytes) else result.encode("utf-8", "surrogatepass"))
    assert ledger.replay(log.path).identical == 2


def test_a_result_over_the_limit_is_refused_by_its_bytes(log):
    for result in (bytes(MAX_CONTENT + 1), "é" * (MAX_CONTENT // 2 + 1)):
        with pytest.raises(LimitError, match="64 MiB"):
            log.run("r").record("tool", {}, result)
    assert log.size == 1


def test_a_value_that_json_cannot_hold_is_named(log):
    loop = []
    loop.append(loop)
    for value, cause in ((object(), "object cannot be written"), (loop, "contains itself")):
        with pytest.raises(InputError, match=cause):
            log.run("r").record("tool", {}, value)


def test_record_many_writes_all_or_none(log):
    with pytest.raises(InputError, match="Result 2: The tool's name is empty"):
        log.run("r").record_many([("a", {}, 1), ("", {}, 2)])
    assert (log.size, log.run("r").record_many([])) == (1, [])
    receipts = log.run("r").record_many((f"t{n}", {"n": n}, n) for n in range(3))
    assert [log.event(receipt.id).body.result for receipt in receipts] == ["0", "1", "2"]


def test_a_receipt_of_another_ledger_is_not_taken_for_ours(log):
    ours = log.run("r").record("tool", {}, 1)
    assert log.run_of(ours.id).name == "r"
    foreign = ours.id[:-1] + ("0" if ours.id[-1] != "0" else "1")
    with pytest.raises(NotFoundError, match="no receipt"):
        log.run_of(foreign)


def test_a_run_is_found_again_by_name_or_id(log):
    run = log.run("отчёт 7")
    run.message("user", "hello")
    with Ledger.open(log.path) as again:
        assert again.run("отчёт 7").id == again.run(run.id, create=False).id == run.id
        with pytest.raises(NotFoundError):
            again.run("another", create=False)


def test_an_entry_holds_nothing_of_the_runs_content(log):
    receipt = log.run("secret-name").record("secret-tool", {}, "secret-result")
    assert all("secret" not in log.event(index).entry for index in range(receipt.index + 1))


def test_opening_says_what_is_wrong(log, tmp_path):
    (tmp_path / "file").write_text("x")
    with pytest.raises(NotFoundError, match="no ledger at missing"):
        Ledger.open("missing")
    with pytest.raises(InputError, match="is a file"):
        Ledger.open("file", create=True)
    with pytest.raises(ConflictError, match="already the ledger"):
        Ledger.open(log.path, create=True, origin="example.com/other")
    for origin in ("claimledger/x", "a b", "a+b", ""):
        with pytest.raises(InputError, match="origin"):
            Ledger.open("new", create=True, origin=origin)
    assert not (tmp_path / "new").exists()
    log.close()
    with pytest.raises(InputError, match="closed"):
        log.run("r").message("user", "hello")


def test_a_key_used_again_for_another_result_is_refused_and_not_skipped(log):
    def record(result, request=b""):
        with log.idempotent(f"key {request}", request):
            return log.run("job").record("track", {}, result)

    assert record("first") == record("first")
    with pytest.raises(ConflictError, match="different request"):
        record("second")
    assert record("third", b"the same request") == record("fourth", b"the same request")
    assert log.summary("job").results == 2
