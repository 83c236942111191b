"""One log, in each form that can be audited."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from ledger import Ledger
from ledger.log.note import NoteSigner
from tests.tampering.forgery import Forgery, signer_of

ORIGIN = "example.com/sample"
# In the sample: an event in the middle of the bundled run, the rotation, and the erasure.
AT, ROTATION, ERASURE = 5, 9, 14


@dataclass
class Sample:
    """300 events, with interleaved runs, a rotation, a hold and an erasure."""

    folder: Path
    signers: list[NoteSigner]
    # The ids of the bundled run, of another, and of the erased one.
    run: str
    other: str
    erased: str

    @property
    def vkey(self):
        """The first key. The checkpoint is signed by its successor."""
        return str(self.signers[0].key)

    @property
    def since(self):
        return self.folder / "since"

    def path(self, kind):
        """Of the untouched "ledger", "export", "bundle" or "proof"."""
        return self.folder / kind

    def copy(self, kind, scratch):
        copy = Path(scratch) / f"tampered-{kind}"
        shutil.rmtree(copy, ignore_errors=True)
        (shutil.copytree if self.path(kind).is_dir() else shutil.copyfile)(self.path(kind), copy)
        return copy

    def forgery(self):
        return Forgery(self.path("ledger"), self.signers)


def make_sample(folder):
    folder = Path(folder)
    with Ledger.open(folder / "ledger", create=True, origin=ORIGIN) as log:
        signers = [signer_of(log)]
        run, other, gone = log.run("bundled"), log.run("other"), log.run("gone")
        run.message("user", "How much was the fare?")
        other.message("user", "A secret of another run")
        run.record("fare", {}, '{"fare": 12.50, "note": "café"}')
        run.record("fare", {}, '{"fare": 13.50}')
        gone.message("user", "Forget me")
        log.rotate_key()
        signers.append(signer_of(log))
        run.message("user", "Thank you")
        other.message("user", "Goodbye")
        log.hold(gone, "a dispute")
        log.release(gone)
        assert log.erase(gone, "on request").index == ERASURE
        other.record_many([("count", {}, {"n": n}) for n in range(284)])
        run.message("user", "One last thing")
        log.export(folder / "export")
        log.bundle(run, folder / "bundle")
        (folder / "proof").write_text(json.dumps(log.prove(AT)))
        (folder / "since").write_bytes(log.checkpoint().encode())
        return Sample(folder, signers, run.id, other.id, gone.id)
