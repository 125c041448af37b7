// The rules, and what is asked of them. A rule is its position in each of these arrays.

const data = JSON.parse(document.getElementById("data").textContent);
const SIDES = ["left", "right"];
const allRules = data.left.map((_, rule) => rule);
const numbers = Object.fromEntries(
  Object.entries(data.numbers).map(([name, encoded]) => [name, decoded(encoded)]),
);

function decoded(encoded) {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

function heading(name) {
  const plain = { left: "if", right: "then", n_applies_both: "count", n_customers: "customers" };
  return plain[name] ?? name.replaceAll("_", " ");
}

function isAmount(name) {
  return name.startsWith("n_") || ["excess", "expected", "revenue", "wait"].includes(name);
}

function decimals(name) {
  if (isAmount(name)) return name === "revenue" ? 0 : 1;
  return name === "support" || name === "leverage" ? 4 : 3;
}

function isTiny(value, name) {
  return value !== 0 && Math.abs(value) < (isAmount(name) ? 0.05 : 0.001);
}

// The number that `formatted` writes.
function asShown(value, name) {
  return Number(isTiny(value, name) ? value.toExponential(1) : value.toFixed(decimals(name)));
}

const grouped = new Intl.NumberFormat("en").format;

function formatted(value, name) {
  if (Number.isNaN(value)) return "n/a";
  if (value === Infinity) return "∞";
  if (isTiny(value, name)) return value.toExponential(1);
  return isAmount(name) ? grouped(asShown(value, name)) : value.toFixed(decimals(name));
}

function counted(number) {
  return `${number.toLocaleString("en")} rule${number === 1 ? "" : "s"}`;
}

function labelsOf(rule, side) {
  return data[side][rule].map((item) => data.labels[item]);
}

// Long labels are cut in the middle, and numbered if two then look the same.
function shortLabel(item) {
  return data.shortLabels[item] ?? data.labels[item];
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
