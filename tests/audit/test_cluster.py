import random
import shutil
from pathlib import Path

import pytest

import projections
from ledger import InputError, Ledger, replay, verify
from ledger.audit.cluster import tasks
from ledger.audit.cluster.regrouping import FAN, regrouped
from scripts.benchmark.cluster import cluster
from tests.support.published import website
from tests.tampering import Forgery, signer_of, tampers

heavy = pytest.mark.heavy


@pytest.mark.parametrize(("lists", "places"), [(1, 1), (40, 1), (1, 40), (17, 16), (300, 300)])
def test_every_parcel_reaches_its_place_through_tasks_of_few_inputs(lists, places):
    def submit(task, *arguments):
        assert len(arguments) <= FAN
        return task(*arguments)

    chance, places = random.Random(1), range(0, 3 * places, 3)
    held = [[(chance.choice(places), chance.randbytes(4)) for _ in range(20)] for _ in range(lists)]
    expected = [sorted(each for some in held for each in some if each[0] == place) for place in places]
    assert list(map(sorted, regrouped(submit, held, places))) == expected


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster"), 2) as started:
        yield started


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Three shares, with runs that interleave, a rotation, a hold and erasures."""
    folder = tmp_path_factory.mktemp("large")
    with Ledger.open(folder / "ledger", create=True) as log:
        signers = [signer_of(log)]
        for number in range(360):
            run = log.run(f"run {number % 90}")
            receipts = run.record_many([("count", {}, {"n": n + number}) for n in range(90)])
            run.check(receipts[3], [{"op": "<=", "left": "n", "right": 200, "scope": "marginal"}])
            if number == 200:
                log.rotate_key()
                signers.append(signer_of(log))
        log.hold("run 1", "A dispute.")
        log.erase_many(["run 2", "run 3", "run 4"], "Asked.")
        log.export(folder / "export")
        assert tasks.shares_of(log.size) == 3
    key = str(signers[0].key)
    return folder, key, signers, replay(folder / "export", key)


@heavy
def test_a_cluster_gives_the_result_and_the_digest_of_one_machine(two, large, cli):
    folder, key, _, alone = large
    assert (alone.ok, alone.identical, alone.erased) == (True, 348, 3)
    with website(folder / "export") as site:
        assert replay(site.url, key, cluster=two.address) == alone
    assert replay(folder / "ledger", cluster=two.address) == replay(folder / "ledger")
    assert verify(folder / "export", key, cluster=two.address) == verify(folder / "export", key)
    assert alone.digest in cli("replay", folder / "export", "--key", key, "--cluster", two.address).out


@heavy
def test_verdicts_that_were_signed_again_are_listed_alike(two, large):
    folder, key, signers, _ = large
    forgery = Forgery(folder / "ledger", signers)
    for draft in forgery.drafts:
        if draft.body and draft.type == "verdict.issued":
            draft.body = draft.body.replace(b'"refuted"', b'"entailed"').replace(b'"of":', b'"of":1')
    forgery.write("forged", "export")
    spread = replay("forged", key, cluster=two.address)
    assert spread == replay("forged", key) and (spread.different, len(spread.differences)) == (348, 100)


@heavy
@pytest.mark.parametrize("tamper", tampers("export", "ledger"), ids=str)
def test_tampering_is_blamed_alike(two, sample, tmp_path, tamper):
    path, since = tamper.applied(sample, tmp_path), sample.since if tamper.since else None
    spread = replay(path, sample.vkey, since, cluster=two.address)
    assert spread == replay(path, sample.vkey, since) and not spread.ok


@heavy
@pytest.mark.parametrize("at", [0.25, 0.6])
def test_a_worker_that_is_killed_midway_changes_nothing(large, tmp_path, at):
    folder, key, _, alone = large
    with cluster(tmp_path, 1) as started:
        doomed = started.add_worker()

        def progress(done, total):
            if done / total > at:
                doomed.kill()

        assert replay(folder / "export", key, cluster=started.address, progress=progress) == alone
        assert doomed.poll() is not None


@heavy
def test_a_stretch_that_is_read_again_must_be_the_one_that_was_verified(large, tmp_path):
    folder, key, signers, _ = large
    shutil.copytree(folder / "export", "export")
    forgery = Forgery(folder / "ledger", signers)
    forgery.drafts[5].body = forgery.drafts[5].body.replace(b"count", b"other")
    with cluster(tmp_path, 0) as started:
        doomed = [started.add_worker()]

        def progress(done, total):
            if doomed and done / total > 0.49:
                forgery.write("export", "export")
                shutil.copy(folder / "export/checkpoint", "export")
                doomed.pop().kill()
                started.add_worker()

        result = replay("export", key, cluster=started.address, progress=progress)
        assert result.failure.message == "The log changed after it was verified."


@heavy
def test_a_worker_with_other_rule_code_is_refused_even_if_it_joins_late(large, tmp_path):
    folder, key, _, _ = large
    other = Path(shutil.copytree(projections.__path__[0], "other/projections"))
    with open(other / "versions.py", "a") as file:
        file.write("PATCHED = True\n")
    with cluster(tmp_path, 0) as started:
        honest = [started.add_worker()]

        def progress(done, total):
            if honest:
                started.add_worker({"PYTHONPATH": str(other.parent.absolute())})
                honest.pop().kill()

        for watcher in (progress, None):
            with pytest.raises(InputError, match=r"The worker tcp://\S+ has other rule code"):
                replay(folder / "export", key, cluster=started.address, progress=watcher)


@heavy
def test_workers_read_an_export_in_s3(large, bucket, tmp_path):
    folder, key, _, alone = large
    with Ledger.open(folder / "ledger") as log:
        log.export(bucket)
    with cluster(tmp_path, 2) as started:
        assert replay(bucket, key, cluster=started.address) == alone


def test_one_file_and_a_bad_address_are_refused(sample, cli):
    assert (
        "--cluster is for" in cli("replay", sample.path("bundle"), "--key", sample.vkey, "--cluster", "x").err
    )
    assert cli("replay", sample.path("ledger"), "--cluster", " ").code == 2
