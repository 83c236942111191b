// The reviewer's own key. It is made in the browser and kept there, and no script can read it out.

import { sha256, toBase64, toHex, utf8 } from "./bytes.js";
import { el, folded, recorded } from "./dom.js";

function done(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function keptPair(person) {
  const opening = indexedDB.open("claimledger");
  opening.onupgradeneeded = () => opening.result.createObjectStore("keys");
  const database = await done(opening);
  const fresh = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  // In one transaction, so that two tabs end up with one key.
  const keys = database.transaction("keys", "readwrite").objectStore("keys");
  return (await done(keys.get(person))) ?? (await done(keys.add(fresh, person)), fresh);
}

// Null where the browser cannot sign, as over plain HTTP to another machine.
export async function ownKey(person) {
  const pair = await keptPair(person).catch(() => null);
  if (!pair) return null;
  const name = person.replace(/[^\p{L}\p{N}_.@-]+/gu, "-");
  const typed = Uint8Array.of(1, ...new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)));
  const id = (await sha256(utf8(`${name}\n`), typed)).subarray(0, 4);
  return { name, id, vkey: `${name}+${toHex(id)}+${toBase64(typed)}`, secret: pair.privateKey };
}

// The note of docs/reference/format.md, on the event `on`, for an event of this type with these fields.
export async function signDecision(key, on, type, fields) {
  const leaf = await sha256(Uint8Array.of(0), utf8(on.entry));
  const words = await sha256(...(await Promise.all(fields.map((field) => sha256(utf8(field))))));
  const text =
    `claimledger/decision/v1\nkey ${key.vkey}\non ${on.index} ${toBase64(leaf)}\n` +
    `type ${type}\nwords ${toBase64(words)}\n`;
  const signature = new Uint8Array(await crypto.subtle.sign("Ed25519", key.secret, utf8(text)));
  return `${text}\n— ${key.name} ${toBase64([...key.id, ...signature])}\n`;
}

export function keyCard({ name, may_decide: mayDecide }, key) {
  const who = el("strong", recorded(name));
  if (!mayDecide) return [who, ", an auditor: you can read, and not decide."];
  if (!key) return [who, ". This browser cannot sign here, so decisions go by your token alone. Use HTTPS."];
  return folded([who, ", signing with a key in this browser"], () => [
    el("p", "Give this public key to the auditor yourself. Only then do your signatures show that it was you."),
    el("pre", { id: "vkey" }, key.vkey),
    el(
      "p",
      "The private key never leaves this browser, and goes if you clear its data. But the script that uses it comes",
      " from the server, so a dishonest operator could make it sign what you did not see.",
    ),
  ]);
}
