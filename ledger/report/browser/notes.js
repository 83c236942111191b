// Keys and signed notes, as docs/reference/format.md gives them.

import { fromBase64, sha256, toHex, utf8 } from "./bytes.js";

const HASH = "([A-Za-z0-9+/]{43}=)";
const COUNT = "(0|[1-9][0-9]{0,14})";
const ENTRY = new RegExp(
  `^claimledger/event/v1\norigin (\\S+)\nindex ${COUNT}\nprev ${HASH}\nrun ([0-9a-f]{32})\nrun-prev ${HASH}\n` +
    `time (\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{6}Z)\ntype ([a-z0-9_.-]+)\nbody ${HASH}\n` +
    "(?:key (\\S+)\n|target ([0-9a-f]{32})\n)?\n— \\S+ \\S+\n$",
);
const CHECKPOINT = new RegExp(`^(\\S+)\n${COUNT}\n${HASH}\n\n(?:— \\S+ \\S+\n)+$`);

export function parseEntry(entry) {
  const match = ENTRY.exec(entry);
  if (!match) throw new Error("an entry is not in the signed form");
  const [, origin, index, prev, run, runPrev, time, type, bodyHash, key, target] = match;
  return { entry, origin, index: Number(index), prev, run, runPrev, time, type, bodyHash, key, target };
}

export function parseCheckpoint(note) {
  const match = CHECKPOINT.exec(note);
  if (!match) throw new Error("the checkpoint is not in the signed form");
  return { note, origin: match[1], size: Number(match[2]), root: match[3] };
}

export async function parseKey(vkey) {
  const [, name, id, encoded] = /^([^+\s]+)\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/.exec(vkey) ?? [];
  if (!name) throw new Error("a key has a name, eight hex digits and 44 more characters, joined by +");
  const bytes = fromBase64(encoded);
  if (bytes[0] !== 1) throw new Error("it is not a log's key, though it may be a witness's");
  const fingerprint = toHex(await sha256(utf8(`${name}\n`), bytes));
  if (!fingerprint.startsWith(id)) throw new Error("its parts do not agree, so it may have been mistyped");
  const verifier = await crypto.subtle.importKey("raw", bytes.subarray(1), "Ed25519", false, ["verify"]);
  return { vkey, name, id, fingerprint, verifier };
}

export function textOf(note) {
  return note.slice(0, note.lastIndexOf("\n\n") + 1);
}

// The key must have a line, and each of its lines must be good. Those of other keys are skipped.
export async function signedBy(note, key) {
  const text = textOf(note);
  let signed = false;
  for (const line of note.slice(text.length + 1, -1).split("\n")) {
    const [, name, encoded] = line.split(" ");
    if (name !== key.name) continue;
    const bytes = fromBase64(encoded);
    if (toHex(bytes.subarray(0, 4)) !== key.id) continue;
    signed = await crypto.subtle.verify("Ed25519", key.verifier, bytes.subarray(4), utf8(text));
    if (!signed) return false;
  }
  return signed;
}
