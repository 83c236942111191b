"""Writes a verified log as static files, or brings an earlier export of it up to date."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, TypeAlias

from ledger.audit.certificates import ERASED_SINCE, certificate_bytes
from ledger.audit.checkpoints import Signed
from ledger.audit.contents import LogContents
from ledger.audit.export_files import is_remote
from ledger.audit.export_folder import Folder
from ledger.audit.export_source import ExportSource
from ledger.errors import ConflictError, DamageError
from ledger.files import StrPath
from ledger.log import tiles
from ledger.log.tiles import BODIES, CHECKPOINT, ENTRIES, TILES, WIDTH, WITNESSED, WITNESSED_LIST, Tile
from ledger.progress import Progress
from projections.merkle import leaf_hash

if TYPE_CHECKING:
    from ledger.audit.remote import Bucket

_IN_MEMORY = 16 << 20

_Place: TypeAlias = "Folder | Bucket"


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
    with _place(path) as folder:
        _check_destination(folder, contents)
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
        if contents.witnessed:
            folder.put(WITNESSED_LIST, BytesIO(b"".join(b"%d\n" % each.size for each in contents.witnessed)))
        if later := contents.log.erased_since:
            folder.put(ERASED_SINCE, BytesIO(certificate_bytes(later)))
        folder.keep_only(BODIES, {tile.path for tile in tiles.tiles_of(BODIES, size)})
        folder.sync()
        # A bucket has no lock, so another export may have passed this one.
        _check_extends(folder, contents)
        folder.put(CHECKPOINT, BytesIO(contents.signed.data))
        folder.sync()
    key, erased = str(contents.log.chain.latest), contents.log.totals.erased_runs
    return Exported(os.fspath(path), size, key, erased, folder.written, folder.removed)


def _place(path: StrPath) -> AbstractContextManager[_Place]:
    if not is_remote(path):
        return Folder.locked(Path(path))
    from ledger.audit.remote import Bucket

    return nullcontext(Bucket(str(path)))


def _check_destination(folder: _Place, contents: LogContents) -> None:
    names = {name for name in folder.names() if not name.startswith(".")}
    # Tiles alone are what an interrupted export leaves.
    begun = TILES in names and names <= {TILES, BODIES, WITNESSED, WITNESSED_LIST, ERASED_SINCE}
    if names and CHECKPOINT not in names and not begun:
        raise ConflictError(f"{folder.name} is not empty, and is not an export. Name a new or empty folder.")
    _check_extends(folder, contents)


def _check_extends(folder: _Place, contents: LogContents) -> None:
    if not folder.files.exists(CHECKPOINT):
        return
    path = folder.name
    try:
        held = Signed.parse(ExportSource(folder.files, False).note(CHECKPOINT)).checkpoint
    except DamageError:
        raise ConflictError(f"{path} has a checkpoint that cannot be read. Export to a new folder.") from None
    ours = contents.signed.checkpoint
    if held.origin != ours.origin or held.size > ours.size or held.root != contents.root_at(held.size):
        raise ConflictError(
            f"{path} holds an export that this ledger does not extend: of another log, or of a longer or"
            " forked one. Keep it, since it may be evidence, and export to a new folder."
        )


def _write_events(folder: _Place, contents: LogContents, tile: Tile, progress: Progress | None) -> bytes:
    start, entries = tile.n * WIDTH, []
    with SpooledTemporaryFile(_IN_MEMORY, dir=folder.scratch) as bodies:
        for row in contents.rows_at(range(start, start + tile.width)):
            entries.append(row.entry)
            bodies.write((row.body or b"") + b"\n")
        _put_tile(folder, tile, BytesIO(tiles.pack_entries(entries)))
        folder.put(tile._replace(folder=BODIES).path, bodies)
    if progress:
        progress(start + tile.width, contents.signed.size)
    return _write_hashes(
        folder, tile._replace(folder=tiles.hash_folder(0)), b"".join(map(leaf_hash, entries))
    )


def _write_hashes(folder: _Place, tile: Tile, hashes: bytes) -> bytes:
    _put_tile(folder, tile, BytesIO(hashes))
    return tiles.subtree_hash(hashes)


def _put_tile(folder: _Place, tile: Tile, content: IO[bytes]) -> None:
    """Partial tiles stay until the full one exists, for clients that hold an earlier checkpoint."""
    folder.put(tile.path, content)
    if tile.width == WIDTH:
        folder.keep_only(tile.partials, set())
