// Builds elements. Every string becomes a text node here, and nothing is ever parsed as HTML.

// What could hide or reorder the text around it, and the stand-ins for bytes that were not UTF-8.
const UNSEEN =
  /([\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\p{Cs}\u{e0000}-\u{e007f}]+)/u;

// `shape` is a tag with classes, as in "p.fine". Then come attributes, if any, and children.
export function el(shape, ...children) {
  const [tag, ...classes] = shape.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (typeof value === "function") node.addEventListener(name, value);
      else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
    }
  }
  return add(node, children);
}

export function button(classes, text, click) {
  return el(`button${classes}`, { type: "button", click }, text);
}

export function add(node, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child !== false && child != null) addText(node, String(child));
  }
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren();
  return add(node, children);
}

function addText(node, text) {
  text.split(UNSEEN).forEach((part, at) => {
    if (at % 2 === 0) return part && node.append(part);
    const shown = document.createElement("span");
    shown.className = "escape";
    shown.title = "Invisible characters, or bytes that are not text";
    shown.textContent = Array.from(part, spelled).join("");
    return node.append(shown);
  });
}

function spelled(character) {
  const point = character.codePointAt(0);
  if (point >= 0xdc80 && point <= 0xdcff) return `\\x${(point - 0xdc00).toString(16)}`;
  return `[U+${point.toString(16).toUpperCase().padStart(4, "0")}]`;
}

// Recorded text within a line of ours. It cannot turn its neighbours round.
export function recorded(text, most = 300) {
  return el("bdi", shortened(String(text), most));
}

export function shortened(text, most) {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

// Words that were made for the report, and that no signature covers.
export function worded(text) {
  return (
    text != null &&
    el("span.worded", el("bdi", String(text)), el("sup", { title: "Worded for this report" }, "†"))
  );
}

// A part that opens. Its content is made when it is first wanted, which printing can do by "prepare".
export function folded(summary, content, classes = "") {
  const node = el(`details${classes}`, el("summary", summary));
  const prepare = () => node.children.length === 1 && add(node, el("div.unfolded", content()));
  node.addEventListener("toggle", prepare);
  node.addEventListener("prepare", prepare);
  return node;
}

export function unfold(node) {
  node.dispatchEvent(new Event("prepare"));
  node.open = true;
}

export function facts(pairs) {
  const given = pairs.filter(([, value]) => value !== false && value != null && value !== "");
  return el(
    "dl.facts",
    given.map(([name, value]) => [el("dt", name), el("dd", value)]),
  );
}

export function table(headings, rows) {
  const head = el(
    "thead",
    el(
      "tr",
      headings.map((heading) => el("th", { scope: "col" }, heading)),
    ),
  );
  const body = el(
    "tbody",
    rows.map((row) =>
      el(
        "tr",
        row.map((cell) => el("td", cell)),
      ),
    ),
  );
  return el("div.scroller", el("table", head, body));
}

export function byId(id) {
  return document.getElementById(id);
}

const numbers = new Intl.NumberFormat("en-US");

export function figure(count) {
  return numbers.format(count);
}

export function counted(count, one, many = `${one}s`) {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

export function minuteOf(time) {
  return time.slice(0, 16).replace("T", " ");
}

export function addressOf(run, index) {
  return index == null ? `#run=${run.id}` : `#run=${run.id}&event=${Number(index)}`;
}

export function eventLink(run, index, text = `event ${index}`) {
  return run.byIndex.has(index) ? el("a", { href: addressOf(run, index) }, text) : text;
}
