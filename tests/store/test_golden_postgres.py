import gzip
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from ledger import Ledger, replay
from tests.golden.test_golden import RELEASES, figures
from tests.support.postgres import programs


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_what_a_release_stored_in_postgresql_replays_and_can_be_appended_to(release, postgres):
    expected = json.loads((release / "expected.json").read_bytes())
    dump = gzip.decompress((release / "postgres.sql.gz").read_bytes())
    psql = [programs() / "psql", "--no-psqlrc", "--set", "ON_ERROR_STOP=1", postgres]
    subprocess.run(psql, input=dump, check=True, capture_output=True)
    shutil.copytree(release / "ledger", "ledger", ignore=shutil.ignore_patterns("ledger.db"))
    with Path("ledger/ledger.toml").open("a") as settings:
        settings.write(f'database = "{postgres}"\n')

    assert figures(replay("ledger", key=expected["key"])) == expected["ledger"]
    with Ledger.open("ledger") as log:
        assert log.run("заказ-注文-طلب", create=False).answer("It was $84.50.").values[0].status == "quoted"
    assert figures(replay("ledger", key=expected["key"]))["verdicts"] == expected["ledger"]["verdicts"] + 1
