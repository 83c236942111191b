"""Today's code gives every verdict that release 1.0 gave, and refuses what it refused."""

import pytest

from tests.compatibility.differential import GROUPS, differences, written

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("group", GROUPS)
def test_what_the_first_release_writes_replays_identically(group, tmp_path, request):
    data = [request.getfixturevalue("data")] if group == "public" else []
    cases = written(group, tmp_path / group, *data)
    found = [difference for case in cases for difference in differences(case)]
    assert cases and not found, "\n".join(found[:5])


def test_a_changed_limit_shows_as_another_verdict_or_a_refusal_that_is_gone(tmp_path, monkeypatch):
    cases = written("standing", tmp_path / "standing")
    monkeypatch.setattr("projections.standing.v1.state.RECENT", 51)
    monkeypatch.setattr("projections.standing.v1.rulebook.MAX_RETRIES", 11)
    assert [case.name for case in cases if any(differences(case))] == ["standing_rulebook", "standing_state"]
