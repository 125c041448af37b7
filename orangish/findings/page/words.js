// What both scripts of the page use: making elements, and finding names as people type them.

const PLAIN_LETTERS = { ł: "l", ø: "o", đ: "d", ß: "ss", ı: "i" };
// As in words.py: a word with the first ending also stands for one with the second.
const ENDINGS = [["s", ""], ["es", ""], ["ies", "y"], ["y", "ies"], ["ves", "fe?"], ["fe?", "ves"]];
const LETTER = "[\\p{L}\\p{N}_]";

const grouped = new Intl.NumberFormat("en").format;

function byId(id) {
  return document.getElementById(id);
}

// Labels enter the page only in this way, as text nodes.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function counted(number, noun = "rule") {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

// Text as it is compared: without case, accents, the form of its quotes, or extra spaces.
function folded(text) {
  return text
    .replace(/[‘’‛ʼ`´′]/g, "'")
    .replace(/[“”„″]/g, '"')
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[łøđßı]/g, (letter) => PLAIN_LETTERS[letter])
    .replace(/\s+/g, " ")
    .replace(/ ?, ?/g, ",")
    .trim();
}

// For each folded name, whether it holds all the folded words, in any order, singular or plural.
// Words that start a name's words come first, so that "tea" finds a teapot and no steak.
function namedBy(text, names) {
  const words = text.split(/[ ,]/).filter(Boolean);
  const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const patterns = words.map((word) => {
    const others = ENDINGS.flatMap(([old, other]) => {
      const stem = word.match(new RegExp(`^(.{2,}?)${old}$`));
      return stem ? [`${literal(stem[1])}${other}(?!${LETTER})`] : [];
    });
    return new RegExp(`(?<!${LETTER})(?:${[literal(word), ...others].join("|")})`, "u");
  });
  const found = names.map((name) => patterns.every((pattern) => pattern.test(name)));
  return found.includes(true) ? found : names.map((name) => words.every((w) => name.includes(w)));
}

// On a screen, a long list shows its first few entries and a button for the rest. Print has all.
function foldAfter(list, nShown) {
  const rest = [...list.children].slice(nShown);
  if (!rest.length) return;
  const button = element("button", { className: "unfold" }, `Show ${grouped(rest.length)} more`);
  button.onclick = () => {
    for (const entry of rest) entry.classList.remove("folded");
    Object.assign(rest[0], { tabIndex: -1 }).focus();
    button.remove();
  };
  for (const entry of rest) entry.classList.add("folded");
  list.after(button);
}

for (const list of document.querySelectorAll("#findings ol")) foldAfter(list, 5);
