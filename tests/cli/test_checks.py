import json
from pathlib import Path

import pytest

HOLDS = {"op": "<=", "left": "sd", "right": 12, "scope": "marginal"}


@pytest.fixture
def receipt(log):
    return log.run("noise").record("report", {}, '{"sd": 11.42}').id


def test_it_exits_0_when_every_claim_is_entailed(cli, receipt):
    Path("claims.json").write_text(json.dumps(HOLDS), encoding="utf-16")
    done = cli("check", receipt, "claims.json")
    assert (done.code, done.out.splitlines()[0]) == (0, "1  entailed  sd <= 12")


def test_a_malformed_claim_in_a_readable_list_is_recorded(cli, log, receipt):
    done = cli("check", receipt, "-", "--json", stdin=f'[{json.dumps(HOLDS)}, {{"op": NaN}}]')
    assert (done.code, [each["verdict"] for each in done.json["claims"]]) == (1, ["entailed", "unreadable"])
    assert "sd" in done.json["world"]["declared"]["figures"]
    assert [verdict.detail for verdict in log.verdicts("noise")] == ["1 entailed, 1 unreadable"]


def test_a_printed_suggestion_can_be_submitted_as_it_is(cli, receipt):
    done = cli("check", receipt, "-", stdin=json.dumps(HOLDS | {"right": 11.42}))
    assert done.code == 1 and "(wrong shape)" in done.out
    suggestion = done.out.split("Would pass: ")[1].splitlines()[0]
    assert cli("check", receipt, "-", stdin=suggestion).code == 0


def test_a_path_cannot_forge_a_line_of_output(cli, receipt):
    done = cli("check", receipt, "-", stdin=json.dumps(HOLDS | {"left": "x\n2  entailed\x1b(0"}))
    assert len(done.out.splitlines()) == 3 and "\x1b" not in done.out


@pytest.mark.parametrize("text", ["", "sd <= 12", "[]", "12"])
def test_a_file_without_claims_is_named_and_nothing_is_written(cli, log, receipt, text):
    Path("claims.json").write_text(text)
    size = log.size
    done = cli("check", receipt, "claims.json")
    assert (done.code, done.out, log.size) == (2, "", size) and "claims.json" in done.err


def test_an_unknown_receipt_is_bad_input(cli, receipt):
    done = cli("check", "r2-zzzz", "-", stdin=json.dumps(HOLDS))
    assert done.code == 2 and "receipt" in done.err
