import ast
import json
import shutil
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest

from projections import merkle
from scripts import verify_standalone
from tests.support.witnesses import serving
from tests.tampering import make_sample, tampers


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return make_sample(tmp_path_factory.mktemp("sample"))


def verify(path, key, *options):
    return verify_standalone.main([str(each) for each in (path, "--key", key, *options)])


@pytest.mark.parametrize("kind", ["export", "bundle"])
def test_it_accepts_the_genuine_under_either_key(sample, kind):
    for signer in sample.signers:
        assert verify(sample.path(kind), signer.key, "--since", sample.since, "--strict") == 0


@pytest.mark.parametrize("tamper", tampers("export", "bundle"), ids=str)
def test_it_catches_all_that_the_product_must(sample, tamper, tmp_path):
    path = tamper.applied(sample, tmp_path)
    assert verify(path, sample.vkey) == (0 if tamper.since else 1)
    assert not tamper.since or verify(path, sample.vkey, "--since", sample.since) == 1


def test_it_says_what_it_could_not_check(sample, tmp_path, capsys):
    export, bundle = sample.copy("export", tmp_path), sample.copy("bundle", tmp_path)
    shutil.rmtree(export / "bodies")
    bundle.write_text(json.dumps(json.loads(bundle.read_text()) | {"manifest": None}))
    assert verify(export, sample.vkey) == verify(bundle, sample.vkey) == 0
    said = capsys.readouterr().out
    assert all(words in said for words in ("No content was checked", "not vouched for", "Without --since"))
    assert verify(export, sample.vkey, "--strict") == verify(bundle, sample.vkey, "--strict") == 1


def test_it_follows_a_witnessed_log_that_is_exported_as_it_grows(log):
    first, kept = log.vkey, []
    with serving(Path("witness"), first) as server:
        for step in (lambda: log.run("a").message("user", "Hello"), log.rotate_key):
            step()
            log.cosign(server.url, "witness/witness.vkey")
            log.export("export")
            kept.append(Path(f"checkpoint-{log.size}"))
            kept[-1].write_bytes(log.checkpoint().encode())
    log.run("b").record_many([("count", {}, n) for n in range(260)])
    log.export("export")
    log.bundle("a", "bundle")
    for path in ("export", "bundle"):
        assert [verify(path, first, "--since", since) for since in kept] == [0, 0]
    Path("export/tile/0/001.p/3").write_bytes(bytes(96))
    assert verify("export", first) == 1


def test_its_own_merkle_code_agrees_on_every_small_tree():
    nodes = merkle.nodes_of([merkle.leaf_hash(b"%d" % i) for i in range(20)])
    for size in range(1, 21):
        root = merkle.root(nodes, size)
        for old in range(1, size + 1):
            inclusion, consistency = (
                [b64encode(each).decode() for each in proof]
                for proof in (
                    merkle.prove_inclusion(nodes, old - 1, size),
                    merkle.prove_consistency(nodes, old, size),
                )
            )
            assert verify_standalone.climb(inclusion, nodes(0, old - 1), old - 1, size - 1)[1] == root
            assert verify_standalone.consistent(consistency, old, merkle.root(nodes, old), size, root)
            assert not verify_standalone.consistent(consistency, old, bytes(32), size, root)


def test_it_runs_by_itself_and_imports_only_cryptography(sample):
    script = Path(shutil.copy(verify_standalone.__file__, "."))
    nodes = list(ast.walk(ast.parse(script.read_bytes())))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {"cryptography"}
    command = [sys.executable, "-I", script, "--key", sample.path("ledger") / "log.vkey"]
    assert subprocess.run([*command, sample.path("export")]).returncode == 0
    assert subprocess.run([*command, "missing"]).returncode == 2
