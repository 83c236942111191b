import json
import shutil
from pathlib import Path

import pytest

from ledger import replay
from scripts.seal import ADVICE, LIST, ROOT, breaches, seal, sealed, sealed_versions
from tests.support.rule_versions import FIRST


def test_the_seal_on_the_released_rules_is_unbroken():
    broken = breaches(ROOT)
    assert not broken, "\n".join([*broken, ADVICE])


def test_every_version_in_a_golden_ledger_is_under_the_seal():
    released = set()
    for folder in ROOT.glob("tests/golden/ledgers/*"):
        key = json.loads((folder / "expected.json").read_text(encoding="utf-8"))["key"]
        released.update(replay(folder / "export", key=key).rules)
    assert released >= set(FIRST)
    unsealed = sorted(released - sealed_versions(ROOT))
    assert not unsealed, f"Run: python -m scripts.seal {' '.join(unsealed)}"


@pytest.fixture
def copy(tmp_path):
    """The rules, with values/1 and standing/1 sealed."""
    shutil.copytree(ROOT / "projections", "projections")
    LIST.parent.mkdir(parents=True)
    seal(tmp_path, ["values/1", "standing/1"])
    return tmp_path


def edit(file, old, new):
    path = Path("projections", file)
    assert old in path.read_text(encoding="utf-8")
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("values/v1/recent.py", "RESULTS = 8", "RESULTS = 16"),
        ("exactjson.py", "MAX_DEPTH = 200", "MAX_DEPTH = 400"),
        ("unicode14/tables.py", "LETTER", "LETTERS"),
        ("events/encoding.py", "sort_keys=True", "sort_keys=False"),
        ("events/standing.py::CORRECTION", "[Automatic check]", "[Check]"),
        ("events/conversation.py::_RECEIPT", "{0,17}", "{0,18}"),
        ("versions.py::_values_1", '"values/1", v1.ValueRecord', '"values/1", dict'),
    ],
)
def test_a_change_to_what_a_version_runs_breaks_the_seal(copy, name, old, new):
    edit(name.partition("::")[0], old, new)
    assert breaches(copy) == [f"projections/{name} was changed"]


def test_a_file_that_is_added_or_removed_breaks_the_seal(copy):
    Path("projections/values/v1/rows.py").rename("projections/values/v1/lines.py")
    assert breaches(copy) == [
        "projections/values/v1/lines.py was added",
        "projections/values/v1/rows.py was removed",
    ]


def test_the_event_models_and_other_versions_may_grow_under_the_seal(copy):
    edit("events/standing.py", "class Code(StrEnum):", "class Code(StrEnum):\n    NEW = 'new'")
    edit("evidence/v1/context.py", "CONTEXT = 150", "CONTEXT = 300")
    assert breaches(copy) == []


def test_sealing_a_further_version_only_adds(copy):
    before = sealed(copy)
    seal(copy, ["evidence/1"])
    assert before.items() < sealed(copy).items()
    assert {"projections/merkle.py::root", "projections/events/evidence.py::MAX_CLAIM"} < set(sealed(copy))
    with pytest.raises(SystemExit, match="values/99 is not in"):
        seal(copy, ["values/99"])


def test_a_broken_seal_is_made_again_only_by_force_which_stays_in_the_list(copy):
    before = LIST.read_text()
    edit("values/v1/recent.py", "RESULTS = 8", "RESULTS = 16")
    with pytest.raises(SystemExit, match="write a new version"):
        seal(copy, ["values/1"])
    assert LIST.read_text() == before
    seal(copy, [], "A reason.")
    seal(copy, ["evidence/1"])
    assert breaches(copy) == []
    assert "# FORCED: A reason.\n#   projections/values/v1/recent.py was changed\n" in LIST.read_text()
