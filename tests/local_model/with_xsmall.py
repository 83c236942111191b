"""The local model, for real. `scripts/test-model` runs this, and its name keeps it out of `scripts/test`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from ledger import InputError, LocalModel

XSMALL = "cross-encoder/nli-deberta-v3-xsmall"
PAGE = """The council voted to keep the library open on Sundays.

Ferry fares were cut sharply in the spring.

The museum has a collection of old maps."""
SUPPORTED = "The council decided that the library will stay open on Sundays."
UNCLEAR = "The museum's old maps attract many visitors from abroad."
CONTRADICTED = "Ferry fares became much more expensive in the spring."


@pytest.fixture(scope="module")
def model():
    return LocalModel(XSMALL)


@pytest.fixture
def folder(model):
    kept = ["*.json", "*.safetensors", "*.model"]
    return shutil.copytree(snapshot_download(XSMALL, allow_patterns=kept), Path("my-model"))


def test_it_orders_the_queue_and_is_recorded_and_verifies_nothing(cli, log, model):
    Path("page.txt").write_text(PAGE)
    for statement in (SUPPORTED, UNCLEAR, CONTRADICTED):
        log.claims.submit(statement, "https://example.com/news")
    log.claims.verify(copy="page.txt")
    claims = cli("claims", "score", "--model", XSMALL, "--json").json
    assert [claim["statement"] for claim in claims] == [CONTRADICTED, UNCLEAR, SUPPORTED]
    assert {claim["status"] for claim in claims} == {"unverified"}
    assert {(claim["scored"]["model"], claim["scored"]["revision"]) for claim in claims} == {
        (XSMALL, model.revision)
    }
    assert re.fullmatch("[0-9a-f]{40}", model.revision)
    shown = " ".join(cli("claims", "review", "--by", "editor", stdin="s\ns\ns\n").out.split())
    assert re.findall(r"Passage 1 may (\w+)", shown) == ["contradict", "support"]
    assert cli("replay").code == 0


def test_a_folder_gives_the_same_scores_under_its_digest(model, folder):
    mine = LocalModel(folder)
    listing = "sha256sum $(LC_ALL=C ls) | sha256sum"
    digest = subprocess.run(listing, shell=True, cwd=folder, capture_output=True, text=True).stdout.split()[0]
    assert (mine.name, mine.revision) == ("my-model", f"sha256:{digest}")
    assert mine.relate([PAGE], SUPPORTED) == model.relate([PAGE], SUPPORTED)


def test_a_commit_can_be_pinned(model):
    assert LocalModel(XSMALL, revision=model.revision).revision == model.revision


def test_long_text_and_stray_bytes_are_scored(model):
    (relation,) = model.relate(["Ferry \udcff fares fell. " * 500], CONTRADICTED)
    assert abs(sum(relation) - 1_000_000) < 5


def test_a_model_for_another_task_is_refused(folder):
    config = json.loads((folder / "config.json").read_text())
    config["id2label"] = {"0": "sad", "1": "calm", "2": "glad"}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(InputError, match="answers sad, calm, glad"):
        LocalModel(folder)


def test_a_folder_without_sound_weights_is_refused(folder):
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="could not be loaded"):
        LocalModel(folder)
    with pytest.raises(InputError, match="could not be loaded"):
        LocalModel("./no/such/folder")
