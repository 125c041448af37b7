// The scatter plot. It is drawn as SVG, since office machines often have no WebGL. To stay quick,
// it leaves out a point that a better one covers; narrowing the filters brings that back.

const GRID = 110;
const MOST_UNTHINNED = 2000;
// Where a finger is the pointer, dragging must scroll the page.
const HAS_TOUCH = matchMedia("(pointer: coarse), (max-width: 700px)");

// Places for a measure's values: logarithmic where they span magnitudes, and infinity at the end.
class Scale {
  // A scale of colours reaches to the value of no link, unless that is far below all others.
  constructor(name, rules, isColour) {
    this.name = name;
    const floor = ["fisher_p", "p_value"].includes(name) ? data.scales.leastP : -Infinity;
    this.values = numbers[name].map((value) => Math.max(value, floor));
    const finite = rules.map((rule) => this.values[rule]).filter(Number.isFinite);
    let least = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
    let most = finite.reduce((a, b) => Math.max(a, b), least);
    const neutral = isColour ? (data.neutral[name] ?? NaN) : NaN;
    if (least - neutral <= most - least) {
      [least, most, this.neutral] = [Math.min(least, neutral), Math.max(most, neutral), neutral];
    }
    this.isLog = least > 0 && most > data.scales.wideRatio * least;
    [this.low, this.high] = [least, most].map((value) => (this.isLog ? Math.log10(value) : value));
    this.span = this.high - this.low || Math.abs(this.high) || 1;
    this.hasFinite = finite.length > 0;
    this.hasInfinite = rules.some((rule) => this.values[rule] === Infinity);
    this.infinity = this.high + 0.15 * this.span;
  }

  place(rule) {
    const value = this.values[rule];
    if (value === Infinity) return this.infinity;
    return this.isLog ? Math.log10(value) : value;
  }

  cell(rule) {
    return Math.round((GRID * (this.place(rule) - this.low)) / this.span);
  }

  valueAt(place) {
    return this.isLog ? 10 ** place : place;
  }

  // The least and most values between two places, where null sets no bound.
  between(from, to) {
    const relativeSpan = this.isLog ? this.span : this.span / (Math.abs(this.high) + this.span);
    const digits = Math.min(17, Math.max(3, Math.ceil(3 - Math.log10(relativeSpan))));
    const rounded = (place) => Number(this.valueAt(place).toPrecision(digits));
    const top = this.hasInfinite ? this.infinity : this.high;
    return [from <= this.low ? null : rounded(from), to >= top ? null : rounded(to)];
  }

  ticks() {
    const places = this.hasFinite ? this.roundPlaces() : [];
    const texts = places.map((place) => String(Number(this.valueAt(place).toPrecision(6))));
    return { tickmode: "array", tickvals: places, ticktext: texts };
  }

  // Up to about six places whose values are round numbers.
  roundPlaces() {
    if (this.low === this.high) return [this.low];
    const power = 10 ** Math.floor(Math.log10(this.span / 6));
    const step = [1, 2, 5, 10, 20].map((times) => times * power).find((s) => s >= this.span / 6);
    const stride = this.isLog ? Math.max(step, 1) : step;
    const offsets = this.isLog && this.span < 3 ? [1, 2, 5].map(Math.log10) : [0];
    const first = Math.floor(this.low / stride);
    return Array.from({ length: 8 }, (_, n) => offsets.map((at) => (first + n) * stride + at))
      .flat()
      .filter((place) => Math.abs(place - this.low - this.span / 2) <= 0.53 * this.span);
  }

  axis() {
    const ticks = this.ticks();
    if (this.hasInfinite) {
      ticks.tickvals.push(this.infinity);
      ticks.ticktext.push("∞");
    }
    const margin = 0.05 * this.span;
    return {
      ...ticks,
      title: { text: heading(this.name) },
      range: [this.low - margin, (this.hasInfinite ? this.infinity : this.high) + margin],
      gridcolor: "#e9edf0",
      zeroline: false,
      fixedrange: true, // or dragging an axis would move the dots from under the ring
      automargin: true,
    };
  }
}

// Plotly reads tags in its texts, so labels go in as entities.
function hoverText(rule, nShared) {
  const entity = (letter) => `&#${letter.charCodeAt(0)};`;
  const side = (name) => {
    const labels = data[name][rule].map((item) => shortLabel(item).replace(/[&<>]/g, entity));
    return labels.join(",<br>");
  };
  const measures = data.columns.map((n) => `${heading(n)} ${formatted(numbers[n][rule], n)}`);
  if (nShared > 1) measures.push(`<i>the best of ${counted(nShared)} at this dot</i>`);
  return [`<b>if</b> ${side("left")}`, `<b>then</b> ${side("right")}`, ...measures].join("<br>");
}

class Chart {
  constructor(element, { onPick, onBox }) {
    this.element = element;
    this.ring = document.createElement("div");
    this.ring.id = "ring";
    const options = { displayModeBar: false, responsive: true, doubleClick: false };
    Plotly.newPlot(element, [], {}, options);
    element.append(this.ring);
    element.on("plotly_click", ({ points }) => onPick(points[0].customdata));
    element.on("plotly_afterplot", () => this.mark(this.marked));
    element.on("plotly_selected", (box) => {
      if (!box?.range) return;
      const bounds = ["x", "y"].map((axis) => [
        this[axis].name,
        ...this[axis].between(Math.min(...box.range[axis]), Math.max(...box.range[axis])),
      ]);
      setTimeout(() => onBox(bounds)); // Plotly finishes with the box before it is redrawn
    });
  }

  // Returns remarks on what the picture cannot say.
  draw(rules, names) {
    const known = (rule) => !Number.isNaN(numbers[names.x][rule] + numbers[names.y][rule]);
    const placed = sorted(rules.filter(known), bestFirst(names.colour));
    for (const [role, name] of Object.entries(names)) {
      this[role] = new Scale(name, placed, role === "colour");
    }
    const visible = this.uncovered(placed).reverse();
    const coloured = (test) => visible.filter((rule) => test(this.colour.values[rule]));
    const undefinedOnes = coloured(Number.isNaN);
    const finite = coloured(Number.isFinite);
    const infinite = coloured((value) => value === Infinity);
    const size = Math.max(6, 11 - Math.log2(1 + placed.length / 100));
    const traces = [
      this.trace(undefinedOnes, { size, color: data.colours.undefined }),
      this.trace(finite, { size, ...this.shading(finite) }),
      this.trace(infinite, { size, color: data.colours.infinite }),
    ];
    Plotly.react(this.element, traces, {
      xaxis: this.x.axis(),
      yaxis: this.y.axis(),
      margin: { t: 10, r: 10, b: 45, l: 55 },
      font: {
        family: "system-ui, sans-serif",
        color: "#1f2933",
        size: 0.85 * parseFloat(getComputedStyle(document.body).fontSize),
      },
      hoverlabel: { bgcolor: "white", align: "left" },
      hovermode: "closest",
      dragmode: HAS_TOUCH.matches ? false : "select",
      selections: [],
      showlegend: false,
    });
    const hidden = rules.length - placed.length;
    const nDots = this.shared.size;
    byId("drag").hidden = HAS_TOUCH.matches;
    return [
      nDots < placed.length && `${counted(placed.length)} share ${grouped(nDots)} dots.`,
      this.colour.neutral !== undefined &&
        `Colour: ${this.colour.neutral} is no link, and purple is below that.`,
      hidden && `Not drawn: ${counted(hidden)} whose ${names.x} or ${names.y} is undefined.`,
      infinite.length && `Orange: ${names.colour} is infinite.`,
      undefinedOnes.length && `Grey: ${names.colour} is undefined.`,
    ].filter(Boolean);
  }

  // The best rule of each dot. `shared` gets the number of rules that each stands for.
  uncovered(ranked) {
    const best = new Map();
    this.shared = new Map();
    for (const rule of ranked) {
      const dot =
        ranked.length > MOST_UNTHINNED
          ? 2 * GRID * this.x.cell(rule) + this.y.cell(rule)
          : `${this.x.place(rule)} ${this.y.place(rule)}`;
      if (!best.has(dot)) best.set(dot, rule);
      this.shared.set(best.get(dot), (this.shared.get(best.get(dot)) ?? 0) + 1);
    }
    return [...best.values()];
  }

  trace(rules, marker) {
    return {
      type: "scatter",
      mode: "markers",
      x: rules.map((rule) => this.x.place(rule)),
      y: rules.map((rule) => this.y.place(rule)),
      customdata: rules,
      text: rules.map((rule) => hoverText(rule, this.shared.get(rule))),
      hoverinfo: "text",
      marker: { ...marker, line: { color: "#1f2933", width: rules.length > 500 ? 0 : 0.5 } },
    };
  }

  shading(rules) {
    const { low, high, span, name, neutral, isLog } = this.colour;
    const isReversed = neutral === undefined && !bestFirst(name).descending;
    const shades = isReversed ? [...data.colours.shades].reverse() : data.colours.shades;
    const neutralPlace = isLog ? Math.log10(neutral) : neutral;
    const turn = neutral === undefined || low === high ? 0 : (neutralPlace - low) / span;
    const stops = (colours, from, to) =>
      colours.map((shade, step) => [from + ((to - from) * step) / (colours.length - 1), shade]);
    const colorscale = [
      ...(turn > 0 ? stops(data.colours.below, 0, turn) : []),
      ...(turn < 1 ? stops(shades, turn, 1) : []),
    ];
    colorscale.at(-1)[0] = 1;
    let { tickvals, ticktext } = this.colour.ticks();
    if (neutral !== undefined) {
      const isClear = (_, tick) => Math.abs(tickvals[tick] - neutralPlace) > 0.07 * span;
      ticktext = [...ticktext.filter(isClear), `<b>${neutral}</b>`];
      tickvals = [...tickvals.filter(isClear), neutralPlace];
    }
    return {
      color: rules.map((rule) => this.colour.place(rule)),
      colorscale,
      cmin: (low + high - span) / 2,
      cmax: (low + high + span) / 2,
      colorbar: {
        tickvals,
        ticktext,
        title: { text: heading(name), side: "right" },
        thickness: 14,
        outlinewidth: 0,
      },
    };
  }

  // The ring lies over the plot, so that moving it redraws no point.
  mark(rule) {
    this.marked = rule;
    const area = this.element.querySelector(".nsewdrag")?.getBoundingClientRect();
    const [across, up] = ["x", "y"].map((axis) => {
      const [from, to] = this[axis]?.axis().range ?? [];
      return (this[axis]?.place(rule) - from) / (to - from);
    });
    this.ring.hidden = !area || Number.isNaN(across + up);
    if (this.ring.hidden) return;
    const origin = this.element.getBoundingClientRect();
    this.ring.style.left = `${area.left - origin.left + across * area.width}px`;
    this.ring.style.top = `${area.bottom - origin.top - up * area.height}px`;
  }
}
