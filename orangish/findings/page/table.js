// The table, a page at a time, with a filter under each heading.

const PAGE_LENGTH = 100;

// Each label is isolated, so that right-to-left text does not reorder its neighbours.
function sideNodes(rule, side) {
  return data[side][rule].flatMap((item, place) => [
    place ? (startsStep(rule, side, place) ? ", then " : ", ") : "",
    element("bdi", { title: data.labels[item] }, shortLabel(item)),
  ]);
}

class Table {
  constructor({ onSort, onPick, onHover }) {
    Object.assign(this, { onPick, onHover, names: [...SIDES, ...data.columns] });
    for (const name of this.names) {
      const className = SIDES.includes(name) ? `side ${name}` : "";
      const button = element("button", { id: `sort-${name}` }, heading(name));
      button.title = data.meanings[name] ?? "";
      button.onclick = () => onSort(name);
      const inputs = this.filterInputs(name);
      byId("headings").append(element("th", { className, scope: "col" }, button, ...inputs));
    }
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
    byId("page").onchange = () => this.turnTo(byId("page").selectedIndex);
    byId("rows").onmouseleave = () => onHover(this.picked);
  }

  filterInputs(name) {
    const input = (kind, properties) =>
      element("input", {
        id: `${kind}-${name}`,
        placeholder: kind,
        ariaLabel: `${heading(name)}: ${kind}`,
        ...properties,
      });
    if (!SIDES.includes(name)) {
      return ["min", "max"].map((kind) => input(kind, { type: "text" }));
    }
    const search = input("search", { type: "search" });
    search.setAttribute("list", "labels");
    return [search];
  }

  show(rules, order) {
    this.rules = rules;
    this.picked = undefined;
    for (const name of this.names) {
      const direction = order.descending ? "descending" : "ascending";
      byId(`sort-${name}`).parentElement.ariaSort = name === order.name ? direction : null;
    }
    const pages = Array.from({ length: Math.ceil(rules.length / PAGE_LENGTH) }, (_, page) => {
      const end = Math.min((page + 1) * PAGE_LENGTH, rules.length);
      return `Rules ${grouped(page * PAGE_LENGTH + 1)} to ${grouped(end)}`;
    });
    const texts = pages.length ? pages : ["No rules to show"];
    byId("page").replaceChildren(...texts.map((text) => new Option(text)));
    this.turnTo(0);
  }

  pick(rule) {
    this.picked = rule;
    this.turnTo(Math.floor(this.rules.indexOf(rule) / PAGE_LENGTH));
    const row = byId("rows").querySelector("[aria-current=true]");
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }

  turnTo(page) {
    this.page = page;
    const start = page * PAGE_LENGTH;
    const rules = this.rules.slice(start, start + PAGE_LENGTH);
    const end = start + rules.length;
    byId("rows").replaceChildren(...rules.map((rule) => this.row(rule)));
    byId("previous").disabled = page === 0;
    byId("next").disabled = end === this.rules.length;
    byId("page").selectedIndex = page;
  }

  row(rule) {
    return element(
      "tr",
      {
        tabIndex: 0,
        ariaCurrent: String(rule === this.picked),
        onclick: () => getSelection().isCollapsed && this.onPick(rule),
        // A handler that returns false cancels the key, so this one returns nothing.
        onkeydown: ({ key }) => {
          if (key === "Enter") this.onPick(rule);
        },
        onmouseenter: () => this.onHover(rule),
      },
      ...SIDES.map((side) => this.cell(side, "side", ...sideNodes(rule, side))),
      ...data.columns.map((name) => this.cell(name, "", formatted(numbers[name][rule], name))),
    );
  }

  // On a phone there are no columns, so the style sheet writes each cell's name beside it.
  cell(name, className, ...children) {
    const made = element("td", { className }, ...children);
    made.dataset.name = heading(name);
    return made;
  }
}
