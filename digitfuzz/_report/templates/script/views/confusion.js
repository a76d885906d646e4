// Which classes are taken for which.

import { h, named, roving } from "report/dom.js";
import { link, listOf } from "report/route.js";
import { digits, pairKey, rowsWith, run } from "report/run.js";
import { intro, rate, section, tile, tiles } from "report/views/parts.js";
import { count, plural } from "report/words.js";

const MOST_PAIRS = 12;

export function confusionView() {
  const confused = run.pairs.filter((pair) => pair.errors || pair.band_share).slice(0, MOST_PAIRS);
  return [
    intro("Confusion", "Each digit was read by a model that had not seen it. A cell opens the digits that it counts, and a pair opens its map. In brackets is the 95% interval of the error."),
    h("div.columns.with-matrix",
      section("Labels against readings", matrix()),
      section("The most confused pairs", confused.length ? tiles(confused.map(pairTile)) : h("p", "No two classes are confused.")),
    ),
  ];
}

function matrix() {
  const { classes, confusion } = run;
  const worst = Math.max(1, ...confusion.map((counts, i) => Math.max(...counts.filter((_, j) => i !== j))));
  const heading = (scope, label) => h("th", { scope, title: label }, h("span", named(label)));
  const table = h("table.matrix",
    h("caption", "Rows are labels, and columns what was read."),
    h("tr", h("td"), classes.map((label) => heading("col", label))),
    classes.map((label, i) =>
      h("tr", heading("row", label), classes.map((predicted, j) => cell(label, predicted, confusion[i][j], worst)))),
  );
  return roving(h("div.scroll", table), "a");
}

function cell(label, predicted, n, worst) {
  if (!n) return h("td.none", "0");
  const title = `${count(n)} labelled ${label} and read as ${predicted}`;
  const heat = label === predicted ? 0 : Math.sqrt(n / worst);
  const kind = label === predicted ? "right" : "wrong";
  const attributes = { title, "aria-label": title, style: `--heat: ${heat.toFixed(2)}` };
  return h("td", link(`a.${kind}`, listOf({ label, predicted }), attributes, String(n)));
}

function pairTile(pair) {
  const { first, second } = pair;
  const errors = (label, other) => rowsWith("label", label).filter((row) => digits.predicted[row] === other);
  const way = (n, label, other) => n > 0 && [named(label), " read as ", named(other), `: ${count(n)}`];
  return tile(
    { pair: pairKey(first, second), errors: pair.errors > 0 && "yes" },
    [h("span", named(first), " and ", named(second)), h("small", plural(pair.errors, "error"))],
    [...errors(first, second).slice(0, 3), ...errors(second, first), ...errors(first, second).slice(3)],
    way(pair.first_as_second, first, second),
    way(pair.second_as_first, second, first),
    `Error ${rate(pair)}`,
  );
}
