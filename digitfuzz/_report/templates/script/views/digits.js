// The list of digits, with its filters.

import { pairMap } from "report/charts/map.js";
import { h } from "report/dom.js";
import { SORTS } from "report/filters.js";
import { cards, digitList } from "report/list.js";
import { go, link, listOf, refined } from "report/route.js";
import { digits, hasModel, pairOf, rowsBy, rowsWith, run } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { BLAMES, count, VERDICTS } from "report/words.js";

export function digitsView() {
  const isWide = matchMedia("(min-width: 700px)").matches;
  return [
    h("h1.unseen", "Digits"),
    h("div.filters",
      search(),
      menu("verdict", "Verdict", "any", [["flagged", "to check"], ...verdicts()]),
      menu("sort", "First by", "suspicion", [...SORTS].map(([value, { name }]) => [value, name])),
    ),
    h("details", { open: isWide }, h("summary", "More filters"), h("div.filters", moreMenus())),
    live(h("div"), () => [state.route.pair, state.queue], (pair) => pair && pairPanel(pair)),
    live(h("p.hint"), () => [state.route.verdict], (verdict) =>
      Object.hasOwn(VERDICTS, verdict) ? VERDICTS[verdict] : "Open a digit to see why it is here and decide it, or tick several to decide them at once."),
    digitList(cards),
  ];
}

function verdicts() {
  return Object.keys(VERDICTS).map((verdict) => [verdict, `${verdict} (${count(rowsWith("verdict", verdict).length)})`]);
}

function moreMenus() {
  const same = (values) => [...values].map((value) => [value, value]);
  const found = (column) => same([...rowsBy(column).keys()].sort());
  const styles = run.styles.filter(({ size }) => size).map(({ sphere, label, disowned }) =>
    [sphere, `${sphere}: ${disowned ? "strays among" : "a kind of"} ${label}`]);
  const blames = Object.entries(BLAMES).map(([blame, [name]]) => [blame, name.toLowerCase()]);
  return [
    menu("label", "Label", "any", same(run.classes)),
    menu("predicted", "Read as", "any", same(run.classes)),
    menu("split", "Split", "any", found("split")),
    menu("style", "Style", "any", styles),
    menu("writer", "Writer", "any", found("writer")),
    menu("cause", "Picture", "any", found("cause")),
    hasModel && menu("blame", "Your model", "any", [["any", "all its errors"], ...blames]),
    menu("progress", "Progress", "any", same(["undecided", "decided"])),
  ];
}

function menu(name, title, unset, options) {
  if (!options.length) return null;
  const select = h("select", { name, "aria-label": title, onchange: () => go(refined({ [name]: select.value })) },
    [["", unset], ...options].map(([value, text]) => h("option", { value }, text)),
  );
  watch(select, () => [state.route[name] ?? ""], (value) => {
    select.value = value;
    select.classList.toggle("set", value !== "");
  });
  return h("label", h("span", title), select);
}

function search() {
  const field = h("input", { type: "search", placeholder: `such as ${digits.id[0]}`, autocapitalize: "off" });
  // A new search looks among all digits; Back returns to the list that it replaced.
  field.addEventListener("input", () => {
    const q = field.value;
    go(state.route.q ? refined({ q }) : listOf({ q }), { replace: Boolean(state.route.q) });
  });
  watch(field, () => [state.route.q ?? ""], (q) => field.value === q || (field.value = q));
  function onsubmit(event) {
    event.preventDefault();
    if (state.queue.length) go(refined({ digit: digits.id[state.queue[0]] }));
  }
  return h("form.search", { role: "search", onsubmit }, h("label", h("span", "Find an id"), field));
}

function pairPanel(pair) {
  const map = pairMap(...pairOf(pair));
  const only = (text, filters) => link("a", listOf({ pair, ...filters }), text);
  return map && h("section.panel",
    h("h2", `The map of ${pairOf(pair).join(" and ")}`),
    h("p.quiet",
      "Ambiguous digits lie in the band, mislabelled ones on the wrong side, and outliers low down. List ",
      only("all", {}), ", ", only("the errors", { errors: "yes" }), " or ", only("the band", { band: "yes" }), "."),
    map,
  );
}
