import os
import shutil
from pathlib import Path

import pytest

from ledger import ConflictError, DamageError, InputError, Ledger, replay, verify
from ledger.log.tiles import Tile
from tests.tampering import AT, flipped, sql


def files(folder):
    found = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}


def grow(log, size, run="filler"):
    opened = log.run(run)
    assert opened.id
    opened.record_many([("count", {}, n) for n in range(size - log.size)])


@pytest.mark.parametrize(
    ("tile", "path"),
    [
        (Tile("tile/0", 5), "tile/0/005"),
        (Tile("tile/entries", 1000, 7), "tile/entries/x001/000.p/7"),
        (Tile("bodies", 1234067), "bodies/x001/x234/067"),
    ],
)
def test_tiles_are_numbered_in_groups_of_three(tile, path):
    assert tile.path == path


def test_an_export_is_byte_for_byte_what_another_writer_makes(sample, tmp_path):
    sample.forgery().write(tmp_path / "other", "export")
    assert files(sample.path("export")) == files(tmp_path / "other")


def test_exporting_again_adds_what_is_new_and_drops_partial_tiles_once_they_are_whole(log):
    log.export("out")
    assert set(files("out")) == {"checkpoint", "tile/0/000.p/1", "tile/entries/000.p/1", "bodies/000.p/1"}
    for size in (255, 256, 257):
        earlier = log.checkpoint()
        grow(log, size)
        log.export("out")
        assert verify("out", log.vkey, earlier).size == size
        assert replay("out", log.vkey, earlier).ok
    partial = {"tile/0/001.p/1", "tile/1/000.p/1", "tile/entries/001.p/1", "bodies/001.p/1"}
    assert set(files("out")) == {"checkpoint", "tile/0/000", "tile/entries/000", "bodies/000", *partial}
    assert log.export("out").written == 0


def test_exporting_again_removes_what_was_erased(log):
    log.run("gone").message("user", "first secret")
    grow(log, 260)
    log.run("gone").message("user", "second secret")
    log.export("out")
    log.erase("gone", "on request")
    assert log.export("out").erased == 1
    assert not any(b"secret" in data for data in files("out").values())
    assert replay("out", log.vkey).erased == 1


def test_bodies_left_over_from_an_erasure_are_not_exported(sample, tmp_path):
    path, forgery = sample.copy("ledger", tmp_path), sample.forgery()
    forgery.order(300, "run.erased", sample.other)
    forgery.write(path, "ledger")
    with Ledger.open(path, read_only=True) as log:
        log.export("out")
    assert not any(b"secret" in data for data in files("out").values())


def test_the_checkpoint_comes_last_so_an_interrupted_export_is_the_old_one(log, monkeypatch):
    grow(log, 250)
    log.export("first")
    grow(log, 270)
    for survived in (0, 1, 4, 7):
        shutil.copytree("first", out := f"out{survived}")
        steps, rename = iter(range(survived)), Path.replace
        with monkeypatch.context() as patch, pytest.raises(OSError):
            patch.setattr(Path, "replace", failing(steps, rename))
            log.export(out)
        assert verify(out, log.vkey, quick=True).events == 250
        log.export(out)
        assert verify(out, log.vkey, quick=True).events == 270


def failing(steps, rename):
    def replace(*paths):
        if next(steps, None) is None:
            raise OSError("the disk is full")
        return rename(*paths)

    return replace


@pytest.mark.parametrize("folder", ["tile/0", "tile/entries", "bodies"])
def test_what_an_earlier_export_left_must_agree_too(log, folder):
    log.export("out")
    stale = Path("out", folder, "000.p/1")
    data = stale.read_bytes()
    grow(log, 5)
    log.export("out")
    stale.write_bytes(data)
    assert verify("out", log.vkey).ok
    stale.write_bytes(flipped(data, 20))
    assert f"{folder}/000.p/1" in verify("out", log.vkey).failure.message


def test_an_export_without_bodies_verifies_and_says_so_and_cannot_be_replayed(sample, tmp_path, cli):
    path = sample.copy("export", tmp_path)
    shutil.rmtree(path / "bodies")
    outcome = cli("verify", path, "--key", sample.vkey)
    assert outcome.code == 0 and "no bodies, so none was checked" in outcome.out
    assert cli("verify", path, "--key", sample.vkey, "--strict").code == 1
    with pytest.raises(InputError, match="no bodies"):
        replay(path, sample.vkey)


@pytest.mark.parametrize("name", ["checkpoint", "tile/0/000", "tile/entries/000", "bodies/000"])
@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda file: os.symlink(file, file)])
def test_what_is_not_a_file_is_damage_and_is_not_waited_for(sample, tmp_path, name, make):
    path = sample.copy("export", tmp_path)
    (path / name).unlink()
    make(path / name)
    assert name in verify(path, sample.vkey).failure.message


def test_a_damaged_ledger_is_not_exported(sample, tmp_path):
    path = sample.copy("ledger", tmp_path)
    sql(f"DELETE FROM bodies WHERE idx = {AT}")(path)
    with Ledger.open(path) as log, pytest.raises(DamageError, match=f"Entry {AT}"):
        log.export("out")
    assert not Path("out").exists()


def test_a_folder_that_holds_anything_else_is_left_alone(log, sample, tmp_path, cli):
    Path("notes").mkdir()
    Path("notes/todo.txt").write_text("x")
    for folder in ("notes", log.path, sample.copy("export", tmp_path)):
        before = set(files(folder))
        assert cli("export", folder).code == 2
        assert set(files(folder)) == before
    assert cli("export", "notes/todo.txt").code == 2


def test_an_export_of_a_longer_or_forked_log_is_not_overwritten(sample, tmp_path):
    out = sample.copy("export", tmp_path)
    for edit in (lambda drafts: drafts.pop(), lambda drafts: drafts.insert(20, drafts[20])):
        path, forgery = sample.copy("ledger", tmp_path), sample.forgery()
        edit(forgery.drafts)
        forgery.write(path, "ledger")
        with Ledger.open(path, read_only=True) as log, pytest.raises(ConflictError, match="does not extend"):
            log.export(out)
