// Checks an export with Go's sumdb packages, which share no code with claimledger.
//
// Usage: check EXPORT VKEY PROOFS [quick]. It exits 1 with the first thing that they reject.
// A fourth argument leaves out the entries' signatures, which take nearly all of the time.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// Inclusion proofs by index, and consistency proofs by old size.
type proofs struct {
	Inclusion   map[int64]tlog.RecordProof
	Consistency map[int64]tlog.TreeProof
}

func must(what string, err error) {
	if err != nil {
		fmt.Printf("%s: %v\n", what, err)
		os.Exit(1)
	}
}

func require(what string, holds bool) {
	if !holds {
		must(what, fmt.Errorf("does not match"))
	}
}

func read(path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	must("file", err)
	return data
}

// tlog-tiles leaves the height out of a path, and names the level of records "entries".
func readTile(tile tlog.Tile) []byte {
	return read(os.Args[1], strings.NewReplacer("tile/8/data", "tile/entries", "tile/8", "tile").Replace(tile.Path()))
}

func main() {
	verifier, err := note.NewVerifier(os.Args[2])
	must("vkey", err)
	known := note.VerifierList(verifier)

	checkpoint, err := note.Open(read(os.Args[1], "checkpoint"), known)
	must("checkpoint", err)
	// Go parses only checkpoints of its own origin.
	tree, err := tlog.ParseTree([]byte(strings.Replace(checkpoint.Text, verifier.Name(), "go.sum database tree", 1)))
	must("checkpoint", err)

	var stored []tlog.Hash
	hashes := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, err error) {
		for _, index := range indexes {
			found = append(found, stored[index])
		}
		return found, nil
	})
	var count int64
	tiles := tlog.NewTiles(8, 0, tree.N)
	for _, tile := range tiles {
		if tile.L != 0 || !current(tile, tree) {
			continue
		}
		tile.L = -1
		for packed := readTile(tile); len(packed) > 0; count++ {
			end := 2 + int(binary.BigEndian.Uint16(packed))
			entry := packed[2:end]
			packed = packed[end:]
			if len(os.Args) == 4 {
				_, err := note.Open(entry, known)
				must("entry", err)
			}
			more, err := tlog.StoredHashes(count, entry, hashes)
			must("entry", err)
			stored = append(stored, more...)
		}
	}
	require("size", count == tree.N)
	root, err := tlog.TreeHash(tree.N, hashes)
	must("root", err)
	require("root", root == tree.Hash)

	checked := 0
	for _, tile := range tiles {
		if current(tile, tree) {
			data, err := tlog.ReadTileData(tile, hashes)
			must("tile", err)
			require("tile", bytes.Equal(data, readTile(tile)))
			checked++
		}
	}

	var ours proofs
	must("proofs", json.Unmarshal(read(os.Args[3]), &ours))
	for index, proof := range ours.Inclusion {
		must("inclusion", tlog.CheckRecord(proof, tree.N, root, index, stored[tlog.StoredHashIndex(0, index)]))
	}
	for size, proof := range ours.Consistency {
		old, err := tlog.TreeHash(size, hashes)
		must("consistency", err)
		must("consistency", tlog.CheckTree(proof, tree.N, root, size, old))
	}
	fmt.Println(count, "entries", checked, "tiles", len(ours.Inclusion)+len(ours.Consistency), "proofs")
}

// NewTiles also lists the narrower tiles that the tree had as it grew.
func current(tile tlog.Tile, tree tlog.Tree) bool {
	return tile.W == 256 || tile.N*256+int64(tile.W) == tree.N>>(8*tile.L)
}
