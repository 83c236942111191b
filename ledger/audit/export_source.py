"""An export: a tiled log in a folder or at an address, with or without its bodies."""

import os
import re
from array import array
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import lru_cache
from itertools import accumulate, groupby, islice

from ledger.audit.checkpoints import Signed
from ledger.audit.export_files import Files
from ledger.audit.source import Fault, Kind, Top
from ledger.errors import DamageError
from ledger.log import tiles
from ledger.log.tiles import BODIES, CHECKPOINT, ENTRIES, HEIGHT, WIDTH, WITNESSED, WITNESSED_LIST, Tile
from ledger.store.tables import Row
from projections.merkle import HASH_SIZE

# No database of ours can hold a longer one.
_LONGEST_BODY = 1 << 30
_LONGEST_NOTE = 1 << 20
# An entry that parses is under 2 KB.
_LONGEST_TILE = 1 << 20
_BUFFER = 1 << 16
_NUMBER = re.compile(r"[1-9][0-9]{0,18}")


class ExportSource:
    """Its own Reader, since files need no transaction."""

    kind = Kind.EXPORT

    def __init__(self, files: Files, has_bodies: bool | None = None) -> None:
        self.files = files
        self.has_bodies = self._any_bodies() if has_bodies is None else has_bodies
        # Each tile's file, and where its items begin: 16 bytes an event in all.
        self._offsets: dict[Tile, tuple[str, array[int]]] = {}
        self._hashes = lru_cache(64)(self._read_hashes)
        self._node = lru_cache(4096)(self._derive_node)

    def __reduce__(self) -> tuple[object, ...]:
        return ExportSource, (self.files, self.has_bodies)

    def reading(self) -> AbstractContextManager["ExportSource"]:
        return nullcontext(self)

    def close(self) -> None:
        self._hashes.cache_clear()
        self._node.cache_clear()

    def top(self) -> Top:
        witnessed = []
        if (names := self.files.names(WITNESSED)) is None:
            listed = self.note(WITNESSED_LIST) if self.files.exists(WITNESSED_LIST) else b""
            names = sorted(set(listed.decode(errors="replace").split()))
        for name in names:
            if not _NUMBER.fullmatch(name):
                raise DamageError(f"{WITNESSED}/{name[:80]} is not named for a checkpoint's size.")
            witnessed.append((int(name), self.note(f"{WITNESSED}/{name}")))
        return Top(self.note(CHECKPOINT), sorted(witnessed), self.has_bodies)

    def checkpoint(self) -> bytes:
        self.files.await_writer()
        return self.note(CHECKPOINT)

    def rows(self, start: int, stop: int, size: int) -> Iterator[Row]:
        for n in range(start // WIDTH, -(-stop // WIDTH)):
            index = n * WIDTH
            try:
                for row in self._tile_rows(n, size):
                    yield row
                    index = min(index + 1, (n + 1) * WIDTH - 1, size - 1)
            except DamageError as error:
                raise Fault(index, str(error).rstrip(".")) from None

    def rows_at(self, indexes: Sequence[int], size: int) -> Iterator[Row]:
        for n, within in groupby(indexes, lambda index: index // WIDTH):
            with ExitStack() as stack:
                path, entry_at = self._located(Tile.within(ENTRIES, n, size))
                entries, bodies = stack.enter_context(self.files.open(path, 0)).fileno(), None
                if self.has_bodies:
                    path, body_at = self._located(Tile.within(BODIES, n, size))
                    bodies = stack.enter_context(self.files.open(path, 0)).fileno()
                for index in within:
                    i = index % WIDTH
                    entry = os.pread(entries, entry_at[i + 1] - entry_at[i] - 2, entry_at[i] + 2)
                    body = bodies is not None and os.pread(
                        bodies, body_at[i + 1] - body_at[i] - 1, body_at[i]
                    )
                    yield Row(index, entry, body or None, None)

    def node(self, level: int, n: int, size: int) -> bytes:
        return self._node(level, n, size)

    def place(self, level: int, n: int, size: int) -> str:
        return self._found(_hash_tile(level, n, size)).path

    def _derive_node(self, level: int, n: int, size: int) -> bytes:
        span = 1 << level % HEIGHT
        first = n * span % WIDTH * HASH_SIZE
        return tiles.subtree_hash(self._hashes(_hash_tile(level, n, size))[first : first + span * HASH_SIZE])

    def _tile_rows(self, n: int, size: int) -> Iterator[Row]:
        wanted = Tile.within(ENTRIES, n, size)
        tile, hash_tile = self._found(wanted), self._found(_hash_tile(0, n * WIDTH, size))
        packed = self._read(tile.path, _LONGEST_TILE)
        entries = list(islice(tiles.unpack_entries(packed), WIDTH))
        hashes = self._read(hash_tile.path, _LONGEST_TILE)
        bodies = self._bodies(wanted._replace(folder=BODIES)) if self.has_bodies else iter(())
        for i, entry in enumerate(entries[: wanted.width]):
            body = next(bodies, b"")[:-1] or None
            yield Row(n * WIDTH + i, entry, body, hashes[i * HASH_SIZE : (i + 1) * HASH_SIZE])
        # What follows concerns the files' shape, and comes last so that a bad entry is named first.
        if len(entries) != tile.width or sum(map(len, entries)) + 2 * len(entries) != len(packed):
            raise DamageError(f"{tile.path} does not hold exactly {tile.width} entries")
        for earlier in self._narrower(wanted):
            if self._read(earlier.path, len(packed)) != tiles.pack_entries(entries[: earlier.width]):
                raise DamageError(f"{earlier.path} disagrees with {tile.path}")
        self._hashes(_hash_tile(0, n * WIDTH, size))
        next(bodies, None)

    def _bodies(self, wanted: Tile) -> Iterator[bytes]:
        """The lines that are wanted, each with its line feed. Asking for one more checks the file's end."""
        tile = self._found(wanted)
        with ExitStack() as stack:
            file = stack.enter_context(self.files.open(tile.path, _BUFFER))
            stale = [
                (each, stack.enter_context(self.files.open(each.path, _BUFFER)))
                for each in self._narrower(wanted)
            ]
            for i in range(tile.width):
                line = file.readline(_LONGEST_BODY)
                if not line.endswith(b"\n"):
                    raise DamageError(f"{tile.path} is cut short")
                for earlier, copy in stale:
                    if copy.readline(len(line)) != (line if i < earlier.width else b""):
                        raise DamageError(f"{earlier.path} is stale, and disagrees with {tile.path}")
                if i < wanted.width:
                    yield line
            if file.read(1):
                raise DamageError(f"{tile.path} has over {tile.width} lines")

    def _read_hashes(self, wanted: Tile) -> bytes:
        tile = self._found(wanted)
        hashes = self._read(tile.path, WIDTH * HASH_SIZE)
        if len(hashes) != tile.width * HASH_SIZE:
            raise DamageError(f"{tile.path} does not hold exactly {tile.width} hashes.")
        for earlier in self._narrower(wanted):
            if self._read(earlier.path, len(hashes)) != hashes[: earlier.width * HASH_SIZE]:
                raise DamageError(f"{earlier.path} disagrees with {tile.path}.")
        return hashes

    def _located(self, wanted: Tile) -> tuple[str, "array[int]"]:
        if wanted not in self._offsets:
            path = self._found(wanted).path
            if wanted.folder == BODIES:
                lengths = [len(line) for line in self._bodies(wanted)]
            else:
                lengths = [len(entry) + 2 for entry in tiles.unpack_entries(self._read(path, _LONGEST_TILE))]
            if len(lengths) < wanted.width:
                raise DamageError(f"{path} is cut short.")
            self._offsets[wanted] = path, array("q", accumulate(lengths[:WIDTH], initial=0))
        return self._offsets[wanted]

    def _found(self, tile: Tile) -> Tile:
        """The file to read for a tile. A later export may have replaced a partial one with a wider."""
        if tile.width == WIDTH or self.files.exists(tile.path):
            return tile
        if self.files.exists(tile._replace(width=WIDTH).path):
            return tile._replace(width=WIDTH)
        return max([tile, *self._partials(tile)]) if tile.folder == BODIES else tile

    def _narrower(self, tile: Tile) -> list[Tile]:
        """What earlier exports left of the same tile."""
        return [each for each in self._partials(tile) if each.width < tile.width]

    def _partials(self, tile: Tile) -> list[Tile]:
        widths = sorted(
            int(name) for name in self.files.names(tile.partials) or () if _NUMBER.fullmatch(name)
        )
        return [tile._replace(width=width) for width in widths if width < WIDTH]

    def _any_bodies(self) -> bool:
        if self.files.names(BODIES) is not None:
            return self.files.exists(BODIES)
        with suppress(DamageError):
            size = Signed.parse(self.note(CHECKPOINT)).size
            ends = {self._found(Tile.within(BODIES, n, size)) for n in (0, (size - 1) // WIDTH)}
            return any(self.files.exists(tile.path) for tile in ends)
        return False

    def note(self, path: str) -> bytes:
        return self._read(path, _LONGEST_NOTE)

    def _read(self, path: str, limit: int) -> bytes:
        with self.files.open(path, 0, limit) as file:
            return file.read(os.fstat(file.fileno()).st_size)


def _hash_tile(level: int, n: int, size: int) -> Tile:
    """The tile that hash n of a tree level is in, or is derived from."""
    height, above = divmod(level, HEIGHT)
    return Tile.within(tiles.hash_folder(height), (n << above) // WIDTH, size >> height * HEIGHT)
