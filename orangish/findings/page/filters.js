// What the reader types into the boxes, and which rules that leaves.

const SHARES = ["support", "confidence", "coverage"];
const foldedLabels = data.labels.map(folded);
const foldedShort = data.labels.map((_, item) => folded(data.shortLabels[item] ?? ""));

// Commas separate terms, except where a label has that very comma.
function termsOf(search) {
  const parts = folded(search).split(",").filter(Boolean);
  const terms = [];
  while (parts.length) {
    let length = parts.length;
    const start = () => parts.slice(0, length).join(",");
    while (length > 1 && !foldedLabels.some((label) => label.includes(start()))) length--;
    terms.push(parts.splice(0, length).join(","));
  }
  return terms;
}

// Which items a term finds: by their whole name, else by the value after "=", else by its words.
function itemsFound(term) {
  const tests = [
    (label, item) => label === term || foldedShort[item] === term,
    (label) => label.endsWith(`=${term}`),
  ];
  const choices = [...tests.map((test) => foldedLabels.map(test)), namedBy(term, foldedLabels)];
  return choices.find((found) => found.includes(true));
}

// Reads 0.7, 0,7 and 70%. For amounts 1,200 is twelve hundred, as the page itself writes it.
function typedNumber(text, name) {
  const typed = text.replace(/\s/g, "").replace("−", "-").replace("∞", "Infinity");
  const isGrouped = isAmount(name) && /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(typed);
  const plain = isGrouped ? typed.replaceAll(",", "") : typed.replace(",", ".");
  return Number(plain.replace(/(?<=.)%$/, "e-2"));
}

// A search is {text, sides}, and a bound is {name, text, isLeast}. Returns the rules that pass
// all of them, and hints about those that cannot be meant as they were typed.
function matching(rules, searches, bounds) {
  const hints = [];
  for (const { text, sides } of searches) {
    for (const term of termsOf(text)) {
      const found = itemsFound(term);
      if (!found) hints.push(`No rule here has an item with “${term}” in its name.`);
      const has = (rule) => sides.some((side) => data[side][rule].some((item) => found[item]));
      rules = found ? rules.filter(has) : [];
    }
  }
  for (const { name, text, isLeast } of bounds) {
    const bound = typedNumber(text, name);
    if (Number.isNaN(bound)) {
      hints.push(`“${text}” is no number, so it is ignored. Write one such as 0.7 or 70%.`);
      continue;
    }
    if (bound > 1 && SHARES.includes(name)) {
      hints.push(`${heading(name)} is a share, from 0 to 1. For ${bound}%, write ${bound}%.`);
    }
    // A rule passes by its exact value, not the rounded one that the table shows. NaN never does.
    const values = numbers[name];
    rules = rules.filter((rule) => (isLeast ? values[rule] >= bound : values[rule] <= bound));
  }
  return { rules, hints };
}
