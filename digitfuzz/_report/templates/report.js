"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
data.digits.forEach((digit, index) => (digit.index = index));
const $ = (id) => document.getElementById(id);
const PAGE = 90;
const view = { pair: null, shown: PAGE };

// Strings become text nodes, never markup, so a file name cannot turn into HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function tile(kind, index) {
  const element = make("span", { className: `tile ${kind}-${Math.floor(index / 1024)}` });
  const [x, y] = [index % 32, Math.floor((index % 1024) / 32)];
  element.style.backgroundPosition = `${(100 * x) / 31}% ${(100 * y) / 31}%`;
  return element;
}

const figure = (picture, caption) => make("figure", {}, picture, make("figcaption", {}, caption));
const number = (value) => (value === null ? "none" : value.toFixed(3));
const orders = {
  suspicion: (a, b) => b.suspicion - a.suspicion,
  decision: (a, b) => (a.decision ?? -1) - (b.decision ?? -1) || a.centre - b.centre,
  membership: (a, b) => (a.membership ?? -1) - (b.membership ?? -1),
  id: (a, b) => a.id.localeCompare(b.id, "en", { numeric: true }),
};

function inPair(digit) {
  if (!view.pair) return true;
  const [first, second] = view.pair;
  if (first === second) return digit.label === first;
  return view.pair.includes(digit.label) &&
    (view.pair.includes(digit.rival) || digit.predicted === (digit.label === first ? second : first));
}

function showList() {
  const [verdict, order] = [$("verdict").value, $("sort").value];
  const digits = data.digits.filter((d) => inPair(d) && (!verdict || d.verdict === verdict));
  const measure = order === "id" ? "suspicion" : order;
  const cards = digits.sort(orders[order]).slice(0, view.shown).map((digit) =>
    make("button", { className: digit.verdict, onclick: () => explain(digit) },
      tile("portrait", digit.tile),
      make("b", {}, digit.verdict),
      make("span", {}, `labelled ${digit.label}`),
      make("small", {}, `${measure} ${number(digit[measure])}`),
      make("small", { className: "id" }, digit.id)));
  $("list").replaceChildren(...cards);
  const classes = view.pair ? [...new Set(view.pair)].join(" against ") : "all classes";
  $("status").textContent = `Showing ${cards.length} of ${digits.length} digits: ${classes}.`;
  $("more").hidden = cards.length === digits.length;
  $("all-pairs").hidden = !view.pair;
}

function choosePair(button) {
  view.pair = button && [data.classes[button.dataset.row], data.classes[button.dataset.column]];
  view.shown = PAGE;
  for (const cell of $("matrix").querySelectorAll("button")) cell.ariaPressed = cell === button;
  showList();
  $("digits").focus();
  $("digits").scrollIntoView();
}

// The digit's fuzzy output against the fuzzy zero. Only numbers go into this markup.
function triangles(digit) {
  const reach = 1.15 * Math.max(Math.abs(digit.centre) + Math.abs(digit.spread), data.zeroWidth, 1);
  const x = (value) => 160 + (160 * value) / reach;
  const shape = (centre, width) => `${x(centre - width)},110 ${x(centre)},8 ${x(centre + width)},110`;
  const ticks = [-1, 0, 1].map((v) => `<text x="${x(v)}" y="125" text-anchor="middle" font-size="12">${v}</text>`);
  return make("div", {
    innerHTML: `<svg width="320" viewBox="0 0 320 128" role="img" aria-label="Two triangles">
      <polygon points="${shape(0, data.zeroWidth)}" fill="#eee" stroke="#595959" stroke-dasharray="4 3"/>
      <polygon points="${shape(digit.centre, digit.spread)}" fill="#0072b2" stroke="#0072b2"/>
      <path d="M0 110H320" stroke="#595959"/>${ticks.join("")}</svg>`,
  });
}

function surroundings(digit, label, side) {
  const spheres = [...data.spheres.entries()].filter(([, sphere]) => sphere.label === label);
  const meters = spheres.map(([n, sphere], k) => {
    const value = digit.grades[side][k];
    return make("label", {}, make("meter", { value }), ` ${value.toFixed(2)} in sphere ${n}${sphere.disowned ? ", disowned" : ""}`);
  });
  const near = digit.near[side].map((n) => figure(tile("portrait", n), data.ids[n]));
  return make("div", {},
    make("h3", {}, `Nearest digits labelled ${label}`), make("div", { className: "row near" }, ...near),
    make("h3", {}, `Membership of the styles of ${label}`), ...meters);
}

function explain(digit) {
  $("detail-title").textContent = `${digit.id}, labelled ${digit.label}: ${digit.verdict}`;
  const pictures = make("div", { className: "row large" },
    figure(tile("original", digit.index), "Original"), figure(tile("normalised", digit.index), "Normalised"));
  const parts = [make("p", {}, `Reason: ${digit.reason}. Suspicion ${number(digit.suspicion)}.`), pictures];
  if (digit.near) {
    pictures.append(figure(triangles(digit), "Its output (solid) against the fuzzy zero (dashed)"));
    parts.push(
      make("p", {}, `Predicted ${digit.predicted}. Decision ${number(digit.decision)} for ${digit.label} ` +
        `(to the right) against ${digit.rival}, from centre ${number(digit.centre)} and spread ${number(digit.spread)}.`),
      make("div", { className: "columns" }, ...[digit.label, digit.rival].map((label, side) => surroundings(digit, label, side))));
  }
  $("detail-body").replaceChildren(...parts);
  $("detail").showModal();
}

for (const cell of $("matrix").querySelectorAll("button")) cell.onclick = () => choosePair(cell);
for (const cell of document.querySelectorAll("[data-sphere]")) {
  cell.append(...data.spheres[cell.dataset.sphere].tiles.map((n) => tile("portrait", n)));
}
$("all-pairs").onclick = () => choosePair(null);
$("verdict").onchange = $("sort").onchange = () => {
  view.shown = PAGE;
  showList();
};
$("more").onclick = () => {
  view.shown += PAGE;
  showList();
  $("list").children[view.shown - PAGE].focus();
};
showList();
