import json

import pytest

from ledger import Ledger, replay
from tests.golden.test_golden import RELEASES, figures
from tests.support.postgres import restore_dump


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_what_a_release_stored_in_postgresql_replays_and_can_be_appended_to(release, postgres):
    expected = json.loads((release / "expected.json").read_bytes())
    restore_dump(release, postgres)

    assert figures(replay("ledger", key=expected["key"])) == expected["ledger"]
    with Ledger.open("ledger") as log:
        assert log.run("заказ-注文-طلب", create=False).answer("It was $84.50.").values[0].status == "quoted"
    assert figures(replay("ledger", key=expected["key"]))["verdicts"] == expected["ledger"]["verdicts"] + 1
