// Which classes are taken for which.

import { h, named, roving } from "report/dom.js";
import { matching } from "report/filters.js";
import { link, listOf } from "report/route.js";
import { digits, pairKey, run } from "report/run.js";
import { counted, intro, rate, section, tile, tiles } from "report/views/parts.js";
import { count, plural } from "report/words.js";

const MOST_PAIRS = 12;

export function confusionView() {
  const banded = run.pairs.filter((pair) => !pair.errors && pair.band_share).slice(0, MOST_PAIRS);
  const hesitant = banded.length > 0 && tiles(banded.map(bandTile));
  if (!run.labelled) {
    return [
      intro("Confusion", "These digits have no labels, so no error can be counted. These are the pairs of classes that the reader hesitates between."),
      hesitant || h("p", "No digit lies in the band."),
    ];
  }
  const confused = run.pairs.filter((pair) => pair.confused).slice(0, MOST_PAIRS);
  const accused = run.pairs.filter((pair) => pair.wrong_labels).sort((a, b) => b.wrong_labels - a.wrong_labels);
  return [
    intro("Confusion", "Each digit was read by a model that had not seen it. A cell opens the digits that it counts, and a pair says why it is confused. The matrix counts every digit. The pairs count those whose label looks wrong apart, since they are no confusion. In brackets is the 95% interval of the error."),
    h("div.columns.with-matrix",
      section("Labels against readings", matrix()),
      section("The most confused pairs", confused.length ? tiles(confused.map(pairTile)) : h("p", "No digit whose label looks right is read as another class.")),
    ),
    accused.length > 0 && section("Labels that look wrong", tiles(accused.slice(0, MOST_PAIRS).map(accusedTile))),
    confused.length < MOST_PAIRS && hesitant && section("Pairs with no error, but with digits in the band", hesitant),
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

const pairTitle = ({ first, second }, amount) => [h("span", named(first), " and ", named(second)), h("small", amount)];

function pairTile(pair) {
  const { first, second } = pair;
  const filters = { pair: pairKey(first, second), errors: "misread" };
  const found = matching(listOf(filters));
  function way(label, other) {
    const n = found.filter((row) => digits.label[row] === label).length;
    return n > 0 && counted(n, { ...filters, label }, named(label), " read as ", named(other), `: ${count(n)}`);
  }
  return tile(
    listOf(filters),
    pairTitle(pair, `${count(found.length)} misread`),
    found,
    way(first, second),
    way(second, first),
    `${pair.wrong_labels ? "With its wrong labels, error" : "Error"} ${rate(pair)}`,
  );
}

function accusedTile(pair) {
  const route = listOf({ pair: pairKey(pair.first, pair.second), errors: "yes", verdict: "mislabelled" });
  const found = matching(route);
  return tile(route, pairTitle(pair, plural(found.length, "label")), found);
}

function bandTile(pair) {
  const route = listOf({ pair: pairKey(pair.first, pair.second), band: "yes" });
  const found = matching(route);
  return found.length > 0 && tile(route, pairTitle(pair, `${count(found.length)} in the band`), found);
}
