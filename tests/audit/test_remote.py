import json
import shutil
from pathlib import Path

import fsspec
import pytest

from ledger import (
    ConflictError,
    InputError,
    Ledger,
    NotFoundError,
    StorageError,
    monitor,
    rejudge,
    replay,
    verify,
)
from tests.support.http_service import served
from tests.support.published import free_ports, website
from tests.support.witnesses import serving
from tests.tampering import tampers


def fill(log, events=300):
    run, gone = log.run("kept"), log.run("gone")
    gone.message("user", "Forget me")
    receipts = run.record_many([("count", {}, {"n": n}) for n in range(events)])
    run.check(receipts[3], [{"op": "<=", "left": "n", "right": 5, "scope": "marginal"}])
    run.answer("The count is 7, and not 99999.")


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_export_on_a_website_gives_what_its_folder_gives(log, eager_workers, jobs):
    fill(log)
    log.erase("gone", "Asked.")
    with serving("witness", log.vkey) as witness, website(".") as site:
        terms = {"witnesses": str(witness.witness.key), "jobs": jobs}
        log.cosign(witness.url, terms["witnesses"])
        log.export("the export")
        url = f"{site.url}/the%20export/"
        there = replay(url, log.vkey, **terms)
        assert there == replay("the export", log.vkey, **terms) and (there.ok, there.identical) == (True, 2)
        assert site.asked.count("/the%20export/bodies/000") <= 2
        assert verify(url, log.vkey, **terms) == verify("the export", log.vkey, **terms)
        assert rejudge(url, log.vkey) == rejudge("the export", log.vkey)


@pytest.mark.heavy
@pytest.mark.parametrize("tamper", tampers("export"), ids=str)
def test_tampering_is_found_over_http_as_in_a_folder(sample, tmp_path, tamper):
    path, since = tamper.applied(sample, tmp_path), sample.since if tamper.since else None
    with website(path) as site:
        try:
            there = verify(site.url, sample.vkey, since)
        except NotFoundError:
            assert not (path / "checkpoint").is_file()
            return
    assert not there.ok and there.failure.index == verify(path, sample.vkey, since).failure.index


def test_a_server_that_fails_is_not_taken_for_a_damaged_log(log, cli):
    fill(log)
    log.export("export")
    with website("export") as site:
        for path, status in (("/tile/0", 503), ("/bodies", 500), ("/checkpoint", 401), ("/bodies/001", 403)):
            site.refusals = {path: status}
            outcome = cli("verify", site.url, "--key", log.vkey)
            assert (outcome.code, f"status {status}" in outcome.err) == (3, True)
        site.refusals = {"/bodies": 403}
        assert "has no bodies" in verify(site.url, log.vkey, strict=True).failure.message
        assert cli("verify", site.url + "/elsewhere", "--key", log.vkey).code == 2
        assert "--key is needed" in cli("verify", site.url).err
        with pytest.raises(InputError, match="a folder or to s3://"):
            log.export(site.url)
    with pytest.raises(StorageError, match="could not be reached"):
        verify(f"http://127.0.0.1:{free_ports(1)[0]}", log.vkey)
    for mistyped in ("http://me:secret@127.0.0.1/", "http://127.0.0.1:99999/", "http://[127.0.0.1/", "s3://"):
        with pytest.raises(InputError, match="no password or query"):
            verify(mistyped, log.vkey)


def test_a_file_that_is_too_long_is_not_fetched_to_its_end(log):
    log.export("export")
    with open("export/tile/entries/000.p/1", "ab") as file:
        file.truncate(1 << 40)
    with website("export") as site:
        assert "longer than it can be" in verify(site.url, log.vkey).failure.message


def test_a_servers_public_tiles_can_be_verified_and_watched(log):
    fill(log)
    with served(log, public_tiles=True) as server:
        assert verify(server.url, log.vkey).size == monitor(server.url, log.vkey).new == log.size
        log.run("kept").message("user", "More")
        assert monitor(server.url, log.vkey).new == 1


@pytest.mark.heavy
def test_an_export_is_written_to_s3_kept_up_to_date_and_read_there(log, bucket, cli):
    def objects():
        s3 = fsspec.filesystem("s3", use_listings_cache=False)
        return {name.split("/", 2)[2]: s3.cat_file(name) for name in s3.find(bucket)}

    def files():
        return {
            str(f.relative_to("export")): f.read_bytes() for f in Path("export").rglob("*") if f.is_file()
        }

    fill(log, 100)
    shutil.copytree(log.path, "backup")
    for step in (lambda: None, lambda: fill(log), lambda: log.erase("gone", "Asked.")):
        step()
        assert cli("export", bucket).code == 0 and log.export("export")
        assert objects() == files()
        assert monitor(bucket, log.vkey).size == log.size
    assert not any(b"Forget me" in data for data in objects().values())
    assert (log.export(bucket).written, log.export(bucket).removed) == (0, 0)
    assert replay(bucket, log.vkey) == replay("export", log.vkey) and replay(bucket, log.vkey).identical == 4
    assert json.loads(cli("rejudge", bucket, "--key", log.vkey, "--json").out)["verdicts"] == 4
    with Ledger.open("backup") as older, pytest.raises(ConflictError, match="does not extend"):
        older.export(bucket)
    with pytest.raises(ConflictError, match="is not an export"):
        log.export(bucket + "/bodies")
    assert cli("verify", bucket + "-not", "--key", log.vkey).code == 2


@pytest.mark.heavy
def test_wrong_credentials_are_the_machines_failure(log, bucket, cli_process):
    for command in (("export", bucket), ("verify", bucket, "--key", log.vkey)):
        outcome = cli_process(*command, env={"AWS_SECRET_ACCESS_KEY": "wrong"})
        assert outcome.code == 3 and "could not be reached" in outcome.err and "Traceback" not in outcome.err
