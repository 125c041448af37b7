// Joins the controls, the table and the plot.

const TYPING_PAUSE = 120;
const MOST_SUGGESTIONS = 5000;

let order = bestFirst(data.by);
let ordered = allRules;
let pendingFilter;

const table = new Table({ onSort: sortBy, onPick: pick, onHover: (rule) => chart.mark(rule) });
document.querySelector("main").classList.toggle("wide", data.columns.length > 6);
const chart = new Chart(byId("chart"), { onPick: pick, onBox: narrow });
const filterInputs = [byId("search"), ...byId("headings").querySelectorAll("input")];
const controls = [...filterInputs, ...["x", "y", "colour"].map(byId)];

function filtered() {
  const searches = [
    { text: byId("search").value, sides: SIDES },
    ...SIDES.map((side) => ({ text: byId(`search-${side}`).value, sides: [side] })),
  ];
  const bounds = data.columns.flatMap((name) =>
    ["min", "max"].map((kind) => {
      return { name, text: byId(`${kind}-${name}`).value.trim(), isLeast: kind === "min" };
    }),
  );
  return matching(ordered, searches, bounds.filter(({ text }) => text));
}

function showTable() {
  const { rules, hints } = filtered();
  table.show(rules, order);
  unpick();
  byId("hint").textContent = hints.join(" ");
  const some = rules.length < allRules.length ? `${grouped(rules.length)} of ` : "";
  byId("matches").textContent = some + counted(allRules.length);
}

function showChart() {
  const names = { x: byId("x").value, y: byId("y").value, colour: byId("colour").value };
  byId("remarks").textContent = chart.draw(table.rules, names).join(" ");
  history.replaceState(Object.fromEntries(controls.map(({ id, value }) => [id, value])), "");
}

function showBoth() {
  clearTimeout(pendingFilter);
  showTable();
  showChart();
}

function sortBy(name) {
  order = name === order.name ? { name, descending: !order.descending } : bestFirst(name);
  ordered = sorted(allRules, order);
  showTable();
}

function narrow(bounds) {
  for (const [name, least, most] of bounds) {
    if (least !== null) byId(`min-${name}`).value = least;
    if (most !== null) byId(`max-${name}`).value = most;
  }
  showBoth();
}

function pick(rule) {
  byId("reading").replaceChildren(...reading(rule));
  byId("picked").hidden = !byId("reading").hasChildNodes();
  table.pick(rule);
  chart.mark(rule);
}

function unpick() {
  chart.mark(undefined);
  byId("picked").hidden = true;
}

// The rule in words, if its counts are known.
function reading(rule) {
  const counts = ["n_applies_left", "n_applies_right", "n_applies_both", "n_examples"];
  const [left, right, both, all] = counts.map((name) => numbers[name][rule]);
  if (!(left > 0)) return [];
  const count = (value) => formatted(value, "n_examples");
  const share = (value) => `${Number((100 * value).toPrecision(3))}%`;
  const rows = `${data.words.row}s`;
  const hasCounts = all > 1; // a frame's rules have only shares
  let some = share(both / left);
  if (hasCounts) some = both ? `${count(both)} (${some})` : "none";
  const adjusted = numbers.adjusted_lift?.[rule];
  const parts = {
    lefts: hasCounts ? `${count(left)} ${left === 1 ? data.words.row : rows}` : rows,
    left: element("b", {}, ...sideNodes(rule, "left")),
    some,
    adverb: data.words.adverb,
    have: hasCounts && both === 1 ? "has" : "have",
    right: element("span", {}, element("b", {}, ...sideNodes(rule, "right")), data.words.deadline),
  };
  return [
    // Every second piece of the template is the name of a part.
    ...data.words.share.split(/[{}]/).map((piece, place) => (place % 2 ? parts[piece] : piece)),
    Number.isFinite(adjusted)
      ? ` That is ${adjusted.toFixed(2)} times as often as chance would give.`
      : ` Of all ${rows}, ${share(right / all)} do.`,
  ];
}

function download() {
  const { rules } = filtered();
  if (rules.length !== table.rules.length) showBoth(); // the reader has just typed
  const href = URL.createObjectURL(new Blob([csv(rules)], { type: "text/csv" }));
  element("a", { href, download: "rules.csv" }).click();
  URL.revokeObjectURL(href);
}

const firstColour = data.by === "excess" && numbers.adjusted_lift ? "adjusted_lift" : data.by;
for (const [id, first] of Object.entries({ x: "support", y: "confidence", colour: firstColour })) {
  byId(id).append(...data.columns.map((name) => new Option(heading(name), name)));
  byId(id).value = first;
  byId(id).onchange = showChart;
}
for (const input of filterInputs) {
  input.oninput = () => {
    clearTimeout(pendingFilter);
    pendingFilter = setTimeout(showBoth, TYPING_PAUSE);
  };
}
byId("reset").onclick = () => {
  for (const input of filterInputs) input.value = "";
  showBoth();
};
byId("download").onclick = download;
byId("close").onclick = () => {
  unpick();
  byId("rows").querySelector("[aria-current=true]")?.focus();
};
HAS_TOUCH.onchange = showChart;
for (const name of data.columns) {
  const words = [element("dt", {}, heading(name)), element("dd", {}, data.meanings[name])];
  byId("meanings").append(element("div", {}, ...words));
}
// After Back the browser would fill the boxes behind the script's back, so the page does it.
for (const control of controls) {
  control.setAttribute("autocomplete", "off");
  control.value = history.state?.[control.id] ?? control.value;
}
for (const label of data.labels.slice(0, MOST_SUGGESTIONS).sort()) {
  byId("labels").append(new Option(label));
}
showBoth();
