"""Go's sumdb/note and sumdb/tlog as a second opinion on all that an export holds."""

import json
import os
import shutil
import subprocess
from base64 import b64encode
from pathlib import Path

import pytest

from ledger.log.checkpoint import Checkpoint
from ledger.store.tables import Tables
from projections import merkle
from projections.events.conversation import MessageRecorded

pytestmark = pytest.mark.heavy

DEBIAN_GOPATH = "/usr/share/gocode"


@pytest.fixture(scope="module")
def checker(tmp_path_factory):
    roots = [*filter(None, os.environ.get("GOPATH", "").split(os.pathsep)), DEBIAN_GOPATH]
    if not shutil.which("go") or not any(Path(root, "src/golang.org/x/mod/sumdb").is_dir() for root in roots):
        pytest.skip("needs Go with x/mod in GOPATH: on Debian, golang-go and golang-golang-x-mod-dev")
    folder = tmp_path_factory.mktemp("go")
    settings = {"GO111MODULE": "off", "GOPATH": os.pathsep.join(roots), "GOCACHE": str(folder / "cache")}
    source = Path(__file__).with_name("check.go")
    subprocess.run(["go", "build", "-o", folder / "check", source], env=os.environ | settings, check=True)

    def check(vkey, *options):
        command = [folder / "check", "export", vkey, "proofs", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stdout.strip()

    return check


def publish(log, size):
    """Grow the log in one commit, export it, and write proofs around each edge of a tile."""

    def fill(transaction):
        run, body = transaction.open_run("a"), MessageRecorded(role="user", text="Hello")
        while transaction.size < size:
            transaction.append(run, body)

    if size > 1:
        log._connection.commit(fill)
    log.export("export")
    places = sorted({n for n in (*range(258), size // 3, size - 2, size - 1) if 0 <= n < size})
    with log._connection.store().reading() as session:
        nodes = Tables(session).node
        proofs = {
            "inclusion": {n: merkle.prove_inclusion(nodes, n, size) for n in places},
            "consistency": {n + 1: merkle.prove_consistency(nodes, n + 1, size) for n in places},
        }
    write(proofs)
    return proofs


def write(proofs):
    Path("proofs").write_text(json.dumps(proofs, default=lambda value: b64encode(value).decode()))


@pytest.mark.parametrize(("size", "tiles"), [(1, 1), (255, 1), (256, 2), (257, 3), (65_537, 259)])
def test_go_accepts_an_export_and_our_proofs_and_rejects_each_part_when_altered(checker, log, size, tiles):
    proofs = publish(log, size)
    assert checker(log.vkey) == (0, f"{size} entries {tiles} tiles {2 * len(proofs['inclusion'])} proofs")

    def rejected(path, change, options=("quick",)):
        original = path.read_bytes()
        path.write_bytes(change(original))
        code, said = checker(log.vkey, *options)
        path.write_bytes(original)
        return code == 1 and said.partition(":")[0]

    def files(folder):
        return sorted(filter(Path.is_file, folder.rglob("*")))

    def backdated(packed):
        return packed.replace(b"time 2", b"time 1", 1)

    checkpoint, entries = Path("export/checkpoint"), files(Path("export/tile/entries"))
    signer = log._connection.commit(lambda transaction: transaction.head.signer)
    other_root = signer.sign(Checkpoint(log.origin, size, bytes(32)).text())
    assert rejected(checkpoint, lambda note: note.replace(b"\n%d\n" % size, b"\n2\n")) == "checkpoint"
    assert rejected(checkpoint, lambda _: other_root) == "root"
    assert rejected(entries[0], backdated, options=()) == "entry"
    assert rejected(entries[-1], backdated) == "root"
    for level in Path("export/tile").glob("[0-9]"):
        assert rejected(files(level)[-1], lambda hashes: hashes[:-32] + bytes(32)) == "tile"
    for kind, by_place in proofs.items():
        place = min(by_place)
        write({kind: {place: [bytes(32), *by_place[place][1:]]}})
        assert checker(log.vkey, "quick")[1].startswith(f"{kind}:")
