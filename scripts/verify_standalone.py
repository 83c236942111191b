"""Verify a claimledger export or bundle with nothing but `cryptography`. It shares no code with claimledger.

Exit: 0 verified, 1 not verified, 2 bad usage. It does not recompute verdicts. See docs/reference/format.md.
"""

import argparse
import json
import re
import sys
from base64 import b64decode, b64encode
from collections import defaultdict
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

NO_HASH, LOG_RUN, COUNT = b64encode(bytes(32)).decode(), "0" * 32, "0|[1-9][0-9]{0,17}"
ENTRY = re.compile(
    rf"claimledger/event/v1\norigin (?P<origin>\S+)\nindex (?P<index>{COUNT})\nprev (?P<prev>\S{{44}})\n"
    r"run (?P<run>[0-9a-f]{32})\nrun-prev (?P<run_prev>\S{44})\n"
    r"time (?P<time>\d{4}-\d\d-\d\dT(?!24)\d\d:\d\d:\d\d\.\d{6}Z)\n"
    r"type (?P<type>[a-z][a-z0-9_-]*\.[a-z][a-z0-9_-]*)\n"
    r"body (?P<body>\S{44})\n(?:key (?P<key>\S+)\n|target (?P<target>[0-9a-f]{32})\n)?\n— (?P=origin) \S+\n",
    re.ASCII,
)
KEY_TYPES, TARGET_TYPES = ("log.opened", "key.rotated"), ("run.erased", "hold.placed", "hold.released")
BUNDLE = "checkpoint events format keys witnessed"
SHAPES = {BUNDLE, "entry proof", "body entry proof", "checkpoint consistency"}
LISTS = {"events", "keys", "witnessed", "consistency"}


def need(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def decoded(text: str) -> bytes:
    need(b64encode(data := b64decode(text)).decode() == text, "bad base64")
    return data


def hashed(*parts: bytes) -> bytes:
    return sha256(b"".join(parts)).digest()


def signed(note: str, vkey: str) -> bool:
    """Whether this key signed the note. Other keys' lines are skipped, and a bad one of its own fails."""
    name, key_id, key = vkey.split("+", 2)
    material, found = decoded(key), False
    need(material[:1] == b"\1" and hashed(name.encode(), b"\n", material)[:4].hex() == key_id, "bad vkey")
    text, _, lines = note.rpartition("\n\n")
    need(re.fullmatch(r"(— [^\s+]+ \S{8,}\n){1,100}", lines), "a note's signature lines are malformed")
    for signer, encoded in re.findall(r"— (\S+) (\S+)\n", lines):
        if (signature := decoded(encoded))[:4].hex() == key_id and signer == name:
            try:
                Ed25519PublicKey.from_public_bytes(material[1:]).verify(signature[4:], f"{text}\n".encode())
            except InvalidSignature:
                raise ValueError(f"a wrong signature on {text[:100]!r}") from None
            found = True
    return found


def checkpoint_in(note: str) -> tuple[int, bytes]:
    match = re.match(rf"[^\s+]+\n({COUNT})\n(\S{{44}})\n\n—", note)
    if not match or note.startswith("claimledger/"):
        raise ValueError("a checkpoint is malformed")
    return int(match[1]), decoded(match[2])


class Keys:
    """The chain of keys, each with the index of the entry that names it."""

    def __init__(self) -> None:
        self.chain: list[tuple[int, str]] = []

    def at(self, size: int) -> str:
        return [key for index, key in self.chain if index < max(size, 1)][-1]

    def entry(self, note: str) -> dict[str, Any]:
        """Parse an entry and check its signature. A key event extends the chain."""
        if not (match := ENTRY.fullmatch(note)):
            raise ValueError(f"an entry is malformed: {note[:100]!r}")
        entry: dict[str, Any] = match.groupdict() | {"leaf": hashed(b"\0", note.encode())}
        index = entry["index"] = int(entry["index"])
        key, target, kind = entry["key"], entry["target"], entry["type"]
        datetime.fromisoformat(entry["time"])
        fits = bool(key) == (kind in KEY_TYPES) and bool(target) == (kind in TARGET_TYPES)
        need(fits, f"the last line of entry {index} does not fit its type")
        need(entry["run"] == LOG_RUN or not (key or target), f"entry {index} belongs in the log's own run")
        need((kind == "log.opened") == (index == 0) == (not self.chain), "the log must open once, at entry 0")
        need(signed(note, self.at(index) if index else key), f"entry {index} is not by the key in force")
        if key:
            need(key.startswith(entry["origin"] + "+"), f"entry {index} names a key of another origin")
            need(not self.chain or self.chain[-1][0] < index, "the key events are out of order")
            self.chain.append((index, key))
        return entry

    def checkpoint(self, note: str) -> tuple[int, bytes]:
        size, root = checkpoint_in(note)
        need(self.at(size).startswith(note.partition("\n")[0] + "+"), "a checkpoint is of another log")
        signers = {key for _, key in self.chain if signed(note, key)}
        need({self.at(size), self.at(size - 1)} <= signers, f"checkpoint {size} is not by the key in force")
        return size, root


def tile(folder: Path, n: int, count: int) -> bytes:
    """The n-th file of a folder whose files hold `count` items in all, 256 to a file."""
    *groups, last = (f"{int(group):03}" for group in f"{n:,}".split(","))
    name = "/".join([*(f"x{group}" for group in groups), last])
    width = min(256, count - 256 * n)
    data = read(folder / (name if width == 256 else f"{name}.p/{width}"))
    for older in folder.glob(f"{name}.p/[1-9]*"):
        need(int(older.name) >= width or data.startswith(read(older)), f"{older} is stale")
    return data


def read(path: Path) -> bytes:
    need(path.is_file(), f"{path} is missing")
    return path.read_bytes()


def verify_export(folder: Path, keys: Keys, since: list[str], strict: bool) -> str:
    witnessed = {path.name: read(path).decode() for path in folder.glob("witnessed/[!.]*")}
    need(all(name == str(checkpoint_in(note)[0]) for name, note in witnessed.items()), "misnamed checkpoint")
    notes = [read(folder / "checkpoint").decode(), *witnessed.values(), *since]
    size, has_bodies = checkpoint_in(notes[0])[0], (folder / "bodies").exists()
    roots = {checkpoint_in(note)[0]: b"" for note in notes}
    peaks: list[bytes] = []
    rows: dict[int, bytearray] = defaultdict(bytearray)
    prev, time, heads, held, erased, bodiless = NO_HASH, "", dict[str, str](), dict[str, bool](), set(), {}
    for index in range(size):
        if index % 256 == 0:
            packed, at, width = tile(folder / "tile/entries", index // 256, size), 0, min(256, size - index)
            bodies = tile(folder / "bodies", index // 256, size).split(b"\n") if has_bodies else []
            need(not has_bodies or bodies[width:] == [b""], f"the bodies from {index} are miscounted")
        start, at = at + 2, at + 2 + int.from_bytes(packed[at : at + 2], "big")
        need(at == len(packed) if index % 256 == width - 1 else at < len(packed), f"entry {index}: bad tile")
        entry = keys.entry(packed[start:at].decode())
        run, target, kind = entry["run"], entry["target"], entry["type"]
        need(entry["index"] == index and entry["prev"] == prev, f"entry {index} breaks the chain")
        need(entry["run_prev"] == heads.get(run, NO_HASH), f"entry {index} breaks its run's chain")
        need(entry["time"] >= time, f"entry {index} goes back in time")
        need(run not in erased, f"entry {index} is in a run that was erased")
        need(target != LOG_RUN, f"entry {index} targets the log's own run")
        if kind == "run.erased":
            need(not held.get(target), f"entry {index} erases a run under a hold")
            erased.add(target)
        elif target:
            held[target] = kind == "hold.placed"
        if has_bodies and (body := bodies[index % 256]):
            need(hashed(body) == decoded(entry["body"]), f"the body of entry {index} was changed")
            for name in filter(entry.get, ("key", "target")):
                need(json.loads(body)[name] == entry[name], f"entry {index} and its body differ in {name}")
        elif has_bodies:
            bodiless[run] = index
        node, level, time = entry["leaf"], 0, entry["time"]
        prev = heads[run] = b64encode(node).decode()
        rows[0] += node
        while index >> level & 1:
            node, level = hashed(b"\1", peaks.pop(), node), level + 1
            if level % 8 == 0:
                rows[level // 8] += node
        peaks.append(node)
        if index + 1 in roots:
            for peak in reversed(peaks[:-1]):
                node = hashed(b"\1", peak, node)
            roots[index + 1] = node
    for run, index in bodiless.items():
        need(run in erased, f"the body of entry {index} is missing, and no erasure covers it")
    for level, row in rows.items():
        for n, at in enumerate(range(0, len(row), 256 * 32)):
            stored = tile(folder / f"tile/{level}", n, len(row) // 32)
            need(stored == row[at : at + 256 * 32], f"tile {n} of level {level} is wrong")
    need(size, "the log is empty")
    need(has_bodies or not strict, "the export has no bodies")
    for earlier, root in map(keys.checkpoint, notes):
        need(roots[earlier] == root, f"the log does not match or extend the checkpoint of size {earlier}")
    return f"{size} entries; runs erased: {len(erased)}." + ("" if has_bodies else " No content was checked.")


def climb(path: list[str], node: bytes, index: int, last: int) -> tuple[bytes, bytes]:
    """Hash a node up a path (RFC 9162). Gives the root of the tree that ends with it, and the whole root."""
    old = node
    for sibling in map(decoded, path):
        need(last > 0 and len(sibling) == len(node) == 32, "a proof is malformed")
        if index & 1 or index == last:
            old, node = hashed(b"\1", sibling, old), hashed(b"\1", sibling, node)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            node = hashed(b"\1", node, sibling)
        index, last = index >> 1, last >> 1
    need(last == 0, "a proof is too short")
    return old, node


def consistent(path: list[str], old_size: int, old_root: bytes, size: int, root: bytes) -> bool:
    if not 0 < old_size < size:
        return (old_size, old_root, path) == (size, root, [])
    # The climb starts at the old tree's last complete subtree, which a proof omits if it is the whole tree.
    level = (old_size & -old_size).bit_length() - 1
    start, rest = (old_root, path) if old_size == 1 << level else (decoded(path[0]), path[1:])
    return climb(rest, start, (old_size - 1) >> level, (size - 1) >> level) == (old_root, root)


def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    names = " ".join(sorted(found)).replace("keys manifest", "keys")
    need(names in SHAPES and len(found) == len(pairs), "a member is unknown, repeated or missing")
    need(all(type(found[name]) is list for name in LISTS & found.keys()), "a member is not a list")
    return found


def verify_bundle(file: Path, keys: Keys, since: list[str], strict: bool) -> str:
    bundle = json.loads(read(file).decode(), object_pairs_hook=members)
    need(bundle["format"] == "claimledger/bundle/v1" and bundle["events"], "this is not a bundle")
    size, root = checkpoint_in(bundle["checkpoint"])

    def proved(item: dict[str, str], is_key: bool) -> dict[str, Any]:
        entry = keys.entry(item["entry"])
        index, (head, _, checkpoint) = entry["index"], item["proof"].partition("\n\n")
        first, second, *path = head.split("\n")
        need((first, second) == ("c2sp.org/tlog-proof@v1", f"index {index}"), f"entry {index}: bad proof")
        need(checkpoint == bundle["checkpoint"] and index < size, f"entry {index}: a proof for another log")
        need(climb(path, entry["leaf"], index, size - 1)[1] == root, f"entry {index} is not in the log")
        need(bool(entry["key"]) == is_key == ("body" not in item), f"entry {index} is in the wrong list")
        return entry

    for item in bundle["keys"]:
        proved(item, is_key=True)
    keys.checkpoint(bundle["checkpoint"])
    known: dict[int, bytes] = {}
    for item in bundle["witnessed"]:
        old_size, old_root = keys.checkpoint(item["checkpoint"])
        extends = consistent(item["consistency"], old_size, old_root, size, root)
        need(extends, f"the log does not extend the witnessed checkpoint {old_size}")
        need(old_size > max(known, default=0), "the witnessed checkpoints are out of order")
        known[old_size] = old_root
    for old_size, old_root in map(keys.checkpoint, since):
        need((old_size, old_root) in [*known.items(), (size, root)], "it is not shown to extend --since")
    last: dict[str, Any] = {"index": -1, "time": "", "leaf": bytes(32)}
    for item in bundle["events"]:
        entry = proved(item, is_key=False)
        index, run = entry["index"], entry["run"]
        need(hashed(item["body"].encode()) == decoded(entry["body"]), f"entry {index}: its body was changed")
        need(decoded(entry["run_prev"]) == last["leaf"], f"an event before entry {index} is missing")
        need(index > last["index"] + 1 or entry["prev"] == entry["run_prev"], f"entry {index}: bad prev")
        need(LOG_RUN != run == last.get("run", run), f"entry {index} is of another run")
        need(index > last["index"] and entry["time"] >= last["time"], f"entry {index} is out of order")
        last = entry
    summary = f"{len(bundle['events'])} events of run {last['run']}, in a log of {size}."
    if (manifest := bundle.get("manifest")) is None:
        need(not strict, "the bundle has no manifest")
        return summary + " It has no manifest, so its end is not vouched for."
    text = (
        f"claimledger/manifest/v1\norigin {last['origin']}\nsize {size}\nroot {b64encode(root).decode()}\n"
        f"run {last['run']}\ncount {len(bundle['events'])}\nlast {b64encode(last['leaf']).decode()}\n"
    )
    need(re.fullmatch(re.escape(text) + "\n.+\n", manifest), "the manifest does not match the events")
    need(signed(manifest, keys.at(size)), "the manifest is not by the key in force")
    return summary


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="an export's folder, or a bundle")
    parser.add_argument("--key", required=True, help="the vkey that you trust, or a file that holds it")
    parser.add_argument("--since", type=Path, help="a checkpoint that you kept, which the log must extend")
    parser.add_argument("--strict", action="store_true", help="require a manifest, or an export's bodies")
    options, keys = parser.parse_args(arguments), Keys()
    try:
        trusted = options.key if options.key.count("+") > 1 else Path(options.key).read_text("utf-8-sig")
        since = [options.since.read_text("utf-8-sig")] if options.since else []
        options.path.stat()
    except (OSError, ValueError) as error:
        parser.error(str(error))
    try:
        verify = verify_export if options.path.is_dir() else verify_bundle
        summary = verify(options.path, keys, since, options.strict)
        need(trusted.strip() in dict(keys.chain).values(), "the key that you trust is not one of this log's")
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OSError) as error:
        # Whatever is not of the shape that the checks expect fails here too.
        print(f"FAILED: {ascii(str(error))[1:-1]}.")
        return 1
    print(f"Verified: {summary}" + ("" if since else " Without --since, a log cut back would pass too."))
    return 0


if __name__ == "__main__":
    sys.exit(main())
