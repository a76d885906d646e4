// Which classes are taken for which.

import { h, named, roving } from "report/dom.js";
import { matching } from "report/filters.js";
import { link, listOf } from "report/route.js";
import { classOf, pairKey, run } from "report/run.js";
import { counted, intro, section, tile, tiles } from "report/views/parts.js";
import { BAND, count } from "report/words.js";

const MOST_PAIRS = 12;

export function confusionView() {
  const banded = run.pairs.filter((pair) => !pair.confused && pair.band_share).slice(0, MOST_PAIRS);
  const confused = run.pairs.filter((pair) => pair.confused).slice(0, MOST_PAIRS);
  return [
    intro("Confusion", "Which classes are taken for which, by a model that had not seen the digit. A pair opens on why. ", BAND),
    h("div.columns.with-matrix",
      section("The most confused pairs", confused.length ? tiles(confused.map(pairTile)) : h("p", "No digit is known to be misread.")),
      section("Labels against readings", matrix()),
    ),
    confused.length < MOST_PAIRS && banded.length > 0 && section("Other pairs with doubtful digits", tiles(banded.map(bandTile))),
  ];
}

function matrix() {
  const { classes, confusion } = run;
  const worst = Math.max(1, ...confusion.map((counts, i) => Math.max(...counts.filter((_, j) => i !== j))));
  const heading = (scope, label) => h("th", { scope, title: label }, h("span", named(label)));
  const table = h("table.matrix",
    h("caption", "Rows are labels, the mislabelled too. Columns are what was read."),
    h("tr", h("td"), classes.map((label) => heading("col", label))),
    classes.map((label, i) =>
      h("tr", heading("row", label), classes.map((predicted, j) => cell(label, predicted, confusion[i][j], worst)))),
  );
  return roving(h("div.scroll", table), "a");
}

function cell(label, predicted, n, worst) {
  if (!n) return h("td.none", "0");
  const title = `${count(n)} of class ${label} read as ${predicted}`;
  const heat = label === predicted ? 0 : Math.sqrt(n / worst);
  const kind = label === predicted ? "right" : "wrong";
  const attributes = { title, "aria-label": title, style: `--heat: ${heat.toFixed(2)}` };
  return h("td", link(`a.${kind}`, listOf({ class: label, taken: predicted }), attributes, String(n)));
}

const pairTitle = ({ first, second }, amount) => [h("span", named(first), " and ", named(second)), h("small", amount)];

function pairTile(pair) {
  const { first, second } = pair;
  const filters = { pair: pairKey(first, second), errors: "yes" };
  const found = matching(listOf(filters));
  function way(label, other) {
    const n = found.filter((row) => classOf(row) === label).length;
    return n > 0 && counted(n, { ...filters, class: label }, named(label), " read as ", named(other), `: ${count(n)}`);
  }
  return tile(
    listOf(filters),
    pairTitle(pair, `${count(found.length)} misread`),
    found,
    way(first, second),
    way(second, first),
    counted(pair.doubtful, { pair: filters.pair, band: "yes" }, `${count(pair.doubtful)} doubtful`),
  );
}

function bandTile(pair) {
  const route = listOf({ pair: pairKey(pair.first, pair.second), band: "yes" });
  const found = matching(route);
  return found.length > 0 && tile(route, pairTitle(pair, `${count(found.length)} doubtful`), found);
}
