// Bytes, hashes and their spellings.

const encoder = new TextEncoder();

export function utf8(text) {
  return encoder.encode(text);
}

export function fromBase64(text) {
  const binary = atob(text);
  if (btoa(binary) !== text) throw new Error("a base64 value is misspelt");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export function toBase64(hash) {
  return btoa(String.fromCharCode(...hash));
}

export function toHex(bytes) {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export async function sha256(...parts) {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return new Uint8Array(await crypto.subtle.digest("SHA-256", joined));
}

// As Python's "surrogateescape" does, so that a verdict's offsets fit: each bad byte is one code point.
export function losslessText(bytes) {
  const parts = [];
  for (let at = 0; at < bytes.length;) {
    const points = [];
    while (at < bytes.length && points.length < 8192) {
      const length = sequenceLength(bytes, at);
      let point = length > 1 ? bytes[at] & (0x7f >> length) : length ? bytes[at] : 0xdc00 + bytes[at];
      for (let next = 1; next < length; next++) point = (point << 6) | (bytes[at + next] & 0x3f);
      points.push(point);
      at += length || 1;
    }
    parts.push(String.fromCodePoint(...points));
  }
  return parts.join("");
}

// Table 3-7 of the Unicode Standard. Zero where no well-formed sequence starts.
function sequenceLength(bytes, at) {
  const lead = bytes[at];
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  const low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  const high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  if (!(bytes[at + 1] >= low && bytes[at + 1] <= high)) return 0;
  for (let next = 2; next < length; next++) if ((bytes[at + next] & 0xc0) !== 0x80) return 0;
  return length;
}
