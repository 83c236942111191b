"""A tiled log that Tessera wrote, read at each of its sizes."""

import pytest

from ledger.log import tiles
from ledger.log.checkpoint import parse_checkpoint
from ledger.log.note import VerifierKey
from projections import merkle


@pytest.mark.parametrize("size", range(16))
def test_entries_hashes_and_checkpoints_agree(data, size):
    folder = data / "tlog/tiles-log"
    checkpoint, note = parse_checkpoint((folder / f"checkpoint.{size}").read_bytes())
    assert note.signed_by(VerifierKey.parse((folder / "log.vkey").read_text().strip()))

    def joined(kind, count=size):
        return b"".join((folder / tile.path).read_bytes() for tile in tiles.tiles_of(kind, count))

    entries = list(tiles.unpack_entries(joined(tiles.ENTRIES)))
    assert checkpoint.size == len(entries) == size and tiles.pack_entries(entries) == joined(tiles.ENTRIES)
    assert b"".join(map(merkle.leaf_hash, entries)) == joined(tiles.hash_folder(0))
    assert tiles.subtree_hash(joined(tiles.hash_folder(0))) == checkpoint.root

    latest, _ = parse_checkpoint((folder / "checkpoint").read_bytes())
    nodes = merkle.nodes_of(
        [*map(merkle.leaf_hash, tiles.unpack_entries(joined(tiles.ENTRIES, latest.size)))]
    )
    for old in range(1, size + 1):
        proof = merkle.prove_consistency(nodes, old, size)
        older, _ = parse_checkpoint((folder / f"checkpoint.{old}").read_bytes())
        assert merkle.check_consistency(proof, old, older.root, size, checkpoint.root)
