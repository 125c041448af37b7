// The rules, and what is asked of them. A rule is its position in each of these arrays.

const data = JSON.parse(document.getElementById("data").textContent);
const SIDES = ["left", "right"];
const allRules = data.left.map((_, rule) => rule);
const numbers = Object.fromEntries(
  Object.entries(data.numbers).map(([name, encoded]) => [name, decoded(encoded)]),
);
const foldedLabels = data.labels.map(folded);

function decoded(encoded) {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

function folded(text) {
  return text.normalize("NFKC").trim().toLowerCase();
}

function heading(name) {
  return { left: "if", right: "then", n_applies_both: "count" }[name] ?? name;
}

function formatted(value, name) {
  if (Number.isNaN(value)) return "n/a";
  if (value === Infinity) return "∞";
  if (name.startsWith("n_") || Math.abs(value) >= 1000) {
    return value.toLocaleString("en", { maximumFractionDigits: 2 });
  }
  if (value !== 0 && Math.abs(value) < 0.0001) return value.toExponential(1);
  return value.toFixed(name === "support" || name === "leverage" ? 4 : 3);
}

function counted(number) {
  return `${number.toLocaleString("en")} rule${number === 1 ? "" : "s"}`;
}

function labelsOf(rule, side) {
  return data[side][rule].map((item) => data.labels[item]);
}

function shortened(text, length) {
  const letters = text.length > length ? Array.from(text) : [];
  if (letters.length <= length) return text;
  const tail = Math.floor(length / 3);
  return `${letters.slice(0, length - tail).join("")}…${letters.slice(-tail).join("")}`;
}

// For each term, which items it finds: the one of that very name, or else all that contain it.
function itemsFound(search) {
  const whole = folded(search);
  const terms = foldedLabels.includes(whole) ? [whole] : whole.split(",").map(folded);
  return terms.filter(Boolean).map((term) => {
    const isName = foldedLabels.includes(term);
    return foldedLabels.map((label) => (isName ? label === term : label.includes(term)));
  });
}

// A search is {text, sides}, and a bound is {name, least, most}. NaN lies within no bound.
function matching(rules, searches, bounds) {
  for (const { text, sides } of searches) {
    for (const found of itemsFound(text)) {
      const has = (rule) => sides.some((side) => data[side][rule].some((item) => found[item]));
      rules = rules.filter(has);
    }
  }
  for (const { name, least, most } of bounds) {
    const values = numbers[name];
    rules = rules.filter((rule) => least <= values[rule] && values[rule] <= most);
  }
  return rules;
}

function bestFirst(name) {
  return { name, descending: !SIDES.includes(name) && !data.smallerIsBetter.includes(name) };
}

// NaN comes last in either direction, and ties keep their order.
function sorted(rules, { name, descending }) {
  const sign = descending ? -1 : 1;
  if (SIDES.includes(name)) {
    const texts = allRules.map((rule) => labelsOf(rule, name).join(", "));
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    return [...rules].sort((a, b) => sign * compare(texts[a], texts[b]));
  }
  const values = numbers[name];
  const isUndefined = (rule) => Number.isNaN(values[rule]);
  return [...rules].sort(
    (a, b) => isUndefined(a) - isUndefined(b) || sign * (values[a] - values[b]) || 0,
  );
}

// As in AssociationRules.save: a spreadsheet that expects another separator starts cells inside
// quoted text, so a formula is defused wherever a cell could start.
function csvText(text) {
  return `"${text.replace(/(^|[;\t\r\n])(?=\s*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;
}

// As in items_text: a label that could be read as two items is quoted.
function quotedIfUnclear(label) {
  return /,|->|^["\s]|\s$/.test(label) ? `"${label.replaceAll('"', '""')}"` : label;
}

function csvNumber(value) {
  return Number.isNaN(value) ? "" : String(value).replace("Infinity", "inf");
}

function csv(rules) {
  const lines = rules.map((rule) => [
    ...SIDES.map((side) => csvText(labelsOf(rule, side).map(quotedIfUnclear).join(", "))),
    ...Object.values(numbers).map((values) => csvNumber(values[rule])),
  ]);
  const header = [...SIDES, ...Object.keys(numbers)];
  return `\ufeff${[header, ...lines].map((cells) => cells.join(",")).join("\n")}\n`;
}
