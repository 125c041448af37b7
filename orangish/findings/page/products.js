// The search for one product. A link is [left, right, count, times as often as chance, expected].

const products = JSON.parse(byId("product-data").textContent);
const foldedNames = products.names.map(folded);
const MOST_CHOICES = 8;

function percent(share) {
  return share > 0.99 && share < 1 ? "over 99%" : `${Number((100 * share).toPrecision(2))}%`;
}

function asOften(times) {
  return times ? `, ${times.toFixed(times < 1.25 ? 2 : 1)} times as often as by chance` : "";
}

function productName(item) {
  return element("bdi", {}, products.names[item]);
}

// For each list: its heading, its links, the sides that the product may be on, and a link's words.
const LISTS = [
  [
    products.isNegative ? "Seldom bought with it" : "Bought with it",
    products.links.together,
    [0, 1],
    ([, , count, times], item) =>
      `in ${grouped(count)} (${percent(count / products.counts[item])}) of its baskets` +
      asOften(times),
  ],
  [
    "Bought in its place",
    products.links.substitutes,
    [0, 1],
    ([, , count, , expected]) =>
      `together in ${counted(count, "basket")}, where customers’ habits would give ` +
      grouped(Math.round(expected)),
  ],
  ...["Bought on a later visit", "Bought on an earlier visit"].map((heading, side) => [
    heading,
    products.links.later,
    [side],
    ([, , count, times]) => `by ${counted(count, "customer")}${asOften(times)}`,
  ]),
];

function listOf([heading, links, sides, words], item) {
  if (!links) return [];
  const byPartner = new Map();
  for (const link of links) {
    const side = sides.find((each) => link[each] === item);
    // Of a link's two directions, the one that starts from this product tells its story.
    if (side === 0 || (side === 1 && !byPartner.has(link[0]))) byPartner.set(link[1 - side], link);
  }
  const lines = [...byPartner].map(([other, link]) =>
    element("li", {}, productName(other), `: ${words(link, item)}`),
  );
  const none = element("p", {}, "Nothing stands out from chance.");
  return [element("h4", {}, heading), lines.length ? element("ul", {}, ...lines) : none];
}

function showProduct(item) {
  const count = products.counts[item];
  const title = element("h3", {}, productName(item), count ? ` is in ${counted(count, "basket")}` : "");
  const changes = products.changes
    .filter(([left, right]) => left === item || right === item)
    .map(([, , sentence]) => element("li", {}, sentence));
  byId("product-links").replaceChildren(
    title,
    ...LISTS.flatMap((each) => listOf(each, item)),
    ...(changes.length ? [element("h4", {}, "What has changed or differs")] : []),
    changes.length ? element("ul", {}, ...changes) : "",
  );
  for (const list of byId("product-links").querySelectorAll("ul")) foldAfter(list, 8);
  for (const button of byId("product-choices").children) {
    button.ariaPressed = String(Number(button.value) === item);
  }
}

function findProducts() {
  const text = folded(byId("product-search").value);
  const isNamed = text ? namedBy(text, foldedNames) : [];
  // The names are in order of their sales, but one that was typed in full comes first.
  const items = [...isNamed.keys()]
    .filter((item) => isNamed[item] && item < products.counts.length)
    .sort((a, b) => (foldedNames[b] === text) - (foldedNames[a] === text));
  const choices = items
    .slice(0, items.length > 1 ? MOST_CHOICES : 0)
    .map((item) => element("button", { value: item, onclick: () => showProduct(item) }, productName(item)));
  byId("product-choices").replaceChildren(...choices);
  const cut = items.length > MOST_CHOICES ? " These sell most; add a word to find another." : "";
  byId("product-status").textContent = items.length
    ? `${counted(items.length, "product")} ${items.length > 1 ? "match" : "matches"}.${cut}`
    : text && "No product has all of these words in its name.";
  if (items.length) showProduct(items[0]);
  else byId("product-links").replaceChildren();
}

byId("product-search").oninput = findProducts;
byId("product").hidden = false;
findProducts();
