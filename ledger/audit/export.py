"""Writes a verified log as static files, or brings an earlier export of it up to date."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from ledger.audit.certificates import ERASED_SINCE, certificate_bytes
from ledger.audit.checkpoints import Signed
from ledger.audit.contents import LogContents
from ledger.audit.export_source import ExportSource
from ledger.errors import ConflictError, DamageError, InputError
from ledger.files import StrPath, flocked, sync_directory
from ledger.log import tiles
from ledger.log.tiles import BODIES, CHECKPOINT, ENTRIES, TILES, WIDTH, WITNESSED, Tile
from ledger.progress import Progress
from projections.merkle import leaf_hash

_BLOCK = 1 << 20
# Only one export writes to a folder at a time, so one name will do, and a crash leaves no more than one copy.
_SCRATCH = ".export.tmp"


@dataclass(frozen=True)
class Exported:
    path: str
    size: int
    # The key in force, which a verifier should get by another route than the export.
    vkey: str
    erased: int
    # Files that this export wrote and removed.
    written: int
    removed: int


def write_export(contents: LogContents, path: StrPath, progress: Progress | None = None) -> Exported:
    size = contents.signed.size
    with _Folder.locked(Path(path)) as folder:
        _check_destination(folder.path, contents)
        hashes = [_write_events(folder, contents, tile, progress) for tile in tiles.tiles_of(ENTRIES, size)]
        level = 1
        while count := size >> level * tiles.HEIGHT:
            hashes = [
                _write_hashes(folder, tile, b"".join(hashes[tile.n * WIDTH :][: tile.width]))
                for tile in tiles.tiles_of(tiles.hash_folder(level), count)
            ]
            level += 1
        for signed in contents.witnessed:
            folder.put(f"{WITNESSED}/{signed.size}", BytesIO(signed.data))
        if later := contents.log.erased_since:
            folder.put(ERASED_SINCE, BytesIO(certificate_bytes(later)))
        folder.keep_only(BODIES, {tile.path for tile in tiles.tiles_of(BODIES, size)})
        folder.sync()
        folder.put(CHECKPOINT, BytesIO(contents.signed.data))
        folder.sync()
    key, erased = str(contents.log.chain.latest), contents.log.totals.erased_runs
    return Exported(os.fspath(path), size, key, erased, folder.written, folder.removed)


def _check_destination(path: Path, contents: LogContents) -> None:
    names = {name for name in os.listdir(path) if not name.startswith(".")}
    if CHECKPOINT not in names:
        # Tiles alone are what an interrupted export leaves.
        if names and not (TILES in names and names <= {TILES, BODIES, WITNESSED, ERASED_SINCE}):
            raise ConflictError(f"{path} is not empty, and is not an export. Name a new or empty folder.")
        return
    try:
        held = Signed.parse(ExportSource(path).note(CHECKPOINT)).checkpoint
    except DamageError:
        raise ConflictError(f"{path} has a checkpoint that cannot be read. Export to a new folder.") from None
    ours = contents.signed.checkpoint
    if held.origin != ours.origin or held.size > ours.size or held.root != contents.root_at(held.size):
        raise ConflictError(
            f"{path} holds an export that this ledger does not extend: of another log, or of a longer or"
            " forked one. Keep it, since it may be evidence, and export to a new folder."
        )


def _write_events(folder: "_Folder", contents: LogContents, tile: Tile, progress: Progress | None) -> bytes:
    start, entries = tile.n * WIDTH, []
    with SpooledTemporaryFile(16 * _BLOCK, dir=str(folder.path)) as bodies:
        for row in contents.rows_at(range(start, start + tile.width)):
            entries.append(row.entry)
            bodies.write((row.body or b"") + b"\n")
        folder.put_tile(tile, BytesIO(tiles.pack_entries(entries)))
        folder.put(tile._replace(folder=BODIES).path, bodies)
    if progress:
        progress(start + tile.width, contents.signed.size)
    return _write_hashes(
        folder, tile._replace(folder=tiles.hash_folder(0)), b"".join(map(leaf_hash, entries))
    )


def _write_hashes(folder: "_Folder", tile: Tile, hashes: bytes) -> bytes:
    folder.put_tile(tile, BytesIO(hashes))
    return tiles.subtree_hash(hashes)


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.written = self.removed = 0
        self._unsynced: set[Path] = set()

    @classmethod
    @contextmanager
    def locked(cls, path: Path) -> Iterator["_Folder"]:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{path} is a file. An export is a folder: name another.") from None
        with flocked(path):
            try:
                yield cls(path)
            finally:
                (path / _SCRATCH).unlink(missing_ok=True)

    def put(self, name: str, content: IO[bytes]) -> None:
        """A file that is already right is left alone, so that caches and copies see no change."""
        file, scratch = self.path / name, self.path / _SCRATCH
        if file.is_file() and _holds(file, content):
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch.unlink(missing_ok=True)
        with scratch.open("xb") as out:
            content.seek(0)
            shutil.copyfileobj(content, out, _BLOCK)
            out.flush()
            os.fsync(out.fileno())
        scratch.replace(file)
        self._unsynced.update(self.path / parent for parent in Path(name).parents)
        self.written += 1

    def put_tile(self, tile: Tile, content: IO[bytes]) -> None:
        """Partial tiles stay until the full one exists, for clients that hold an earlier checkpoint."""
        self.put(tile.path, content)
        if tile.width == WIDTH:
            self.keep_only(tile.partials, set())

    def keep_only(self, folder: str, names: set[str]) -> None:
        for parent, _, files in os.walk(self.path / folder, topdown=False):
            for file in (Path(parent, name) for name in files):
                if file.relative_to(self.path).as_posix() not in names:
                    file.unlink()
                    self._unsynced.update((file.parent, file.parent.parent))
                    self.removed += 1
            with suppress(OSError):
                os.rmdir(parent)

    def sync(self) -> None:
        while self._unsynced:
            with suppress(FileNotFoundError):
                sync_directory(self._unsynced.pop())


def _holds(file: Path, content: IO[bytes]) -> bool:
    content.seek(0)
    with file.open("rb") as existing:
        while block := content.read(_BLOCK):
            if existing.read(len(block)) != block:
                return False
        return not existing.read(1)
