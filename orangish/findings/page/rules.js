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
  const plain = {
    left: "if",
    right: "then",
    n_applies_both: "count",
    n_applies_left: "count of if",
    n_applies_right: "count of then",
    n_examples: `all ${data.words.row}s`,
    n_customers: "customers",
    n_anonymous: "anonymous",
    n_visits: "visits",
  };
  return plain[name] ?? name.replaceAll("_", " ");
}

function isAmount(name) {
  return /^n_|revenue$/.test(name) || ["excess", "expected", "shift", "wait"].includes(name);
}

function decimals(name) {
  if (isAmount(name)) return name.endsWith("revenue") ? 0 : 1;
  return name === "support" || name === "leverage" ? 4 : 3;
}

function isTiny(value, name) {
  return value !== 0 && Math.abs(value) < (isAmount(name) ? 0.05 : 0.001);
}

// The number that `formatted` writes.
function asShown(value, name) {
  return Number(isTiny(value, name) ? value.toExponential(1) : value.toFixed(decimals(name)));
}

function formatted(value, name) {
  if (Number.isNaN(value)) return "n/a";
  if (value === Infinity) return "∞";
  if (isTiny(value, name)) return value.toExponential(1);
  return isAmount(name) ? grouped(asShown(value, name)) : value.toFixed(decimals(name));
}

// Whether an item starts a later step of a sequential rule's left side.
function startsStep(rule, side, place) {
  return side === "left" && data.steps[rule]?.includes(place);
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
  const names = [...new Set([...data.columns, ...Object.keys(numbers)])];
  const sideText = (rule, side) =>
    labelsOf(rule, side).reduce((text, label, place) => {
      const joint = startsStep(rule, side, place) ? " -> " : ", ";
      return text + (place ? joint : "") + quotedIfUnclear(label);
    }, "");
  const lines = rules.map((rule) => [
    ...SIDES.map((side) => csvText(sideText(rule, side))),
    ...names.map((name) => csvNumber(numbers[name][rule])),
  ]);
  const header = [...SIDES, ...names].map((name) => csvText(heading(name)));
  return `\ufeff${[header, ...lines].map((cells) => cells.join(",")).join("\n")}\n`;
}
