// Finds whole words and phrases in a run, as `claimledger search` does: without case, accents or JSON escapes.

import { el } from "./dom.js";

const UNSPACED = "\\u0e00-\\u0eff\\u3040-\\u30ff\\u3400-\\u9fff";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\u0300-\\u036f])+`, "gu");
const PLAIN = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", ς: "σ" };
const REACH = 120;
const MOST_PLACES = 5;

function unescaped(text) {
  return text
    .replace(/\\+u([0-9a-fA-F]{4})/g, (_, digits) => String.fromCharCode(parseInt(digits, 16)))
    .replace(/\\+[nrt]/g, " ");
}

function folded(word) {
  const bare = word.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
  return bare.replace(/[łøđħıßς]/g, (letter) => PLAIN[letter]);
}

function wordsOf(text) {
  return folded(text).match(WORD) ?? [];
}

// Each is a word, or the words that stand in one pair of quotes.
export function phrasesOf(query) {
  const terms = [...query.matchAll(/["“]([^"”]*)["”]?|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare);
  return terms.map(wordsOf).filter((words) => words.length);
}

function textOf({ body, run, type }) {
  const strings = (value) =>
    typeof value === "string" ? value : Object.values(value ?? {}).map(strings).join("\n");
  const own = { ...body, salt: "", signed: "", lookups: "", once: "", id: type === "run.opened" ? run : "" };
  return unescaped(strings(own));
}

function holds(event, phrase) {
  event.words ??= ` ${wordsOf(textOf(event)).join(" ")} `;
  return event.words.includes(` ${phrase.join(" ")} `);
}

// The event that has most of the phrases, if the run has them all.
export function bestMatch(run, phrases) {
  if (!phrases.every((phrase) => run.events.some((event) => holds(event, phrase)))) return null;
  const count = (event) => phrases.filter((phrase) => holds(event, phrase)).length;
  return run.events.reduce((best, event) => (count(event) > count(best) ? event : best));
}

// The first places in an event that have one of the phrases, each with the words around it.
export function placesIn(event, phrases) {
  const text = textOf(event);
  const words = [...text.matchAll(WORD)];
  const places = [];
  for (let at = 0; at < words.length && places.length < MOST_PLACES; at++) {
    const phrase = phrases.find((each) => each.every((word, n) => folded(words[at + n]?.[0] ?? "") === word));
    if (!phrase) continue;
    const last = words[at + phrase.length - 1];
    const [start, end] = [words[at].index, last.index + last[0].length];
    const [before, after] = [text.slice(Math.max(0, start - REACH), start), text.slice(end, end + REACH)];
    places.push(el("pre", before.trimStart(), el("mark", text.slice(start, end)), after.trimEnd()));
  }
  return places;
}
