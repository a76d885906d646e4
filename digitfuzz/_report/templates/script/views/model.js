// The user's own model: whose fault its errors are, and where it fails.

import { h, named } from "report/dom.js";
import { matching } from "report/filters.js";
import { listOf } from "report/route.js";
import { pairKey, rowsWith, run } from "report/run.js";
import { failureTile, intro, section, styleName, tile, tiles } from "report/views/parts.js";
import { BLAMES, count, nounFor, plural } from "report/words.js";

const MOST_PAIRS = 8;

export function modelView() {
  const pairs = run.pairs.filter((pair) => pair.model_errors).sort((a, b) => a.model_rank - b.model_rank);
  const weak = [
    ...run.styles.filter((style) => style.model_fails && style.coherent).map((style) =>
      failureTile(styleName(style), style, { style: style.sphere }, rowsWith("style", style.sphere))),
    ...run.writers.filter((writer) => writer.model_fails).map((group) =>
      failureTile(named(group.writer), group, { writer: group.writer }, rowsWith("writer", group.writer))),
  ];
  return [
    intro("Your model", "Each digit on which your predictions differ from the label, by whose fault that seems to be."),
    tiles(Object.entries(BLAMES).map(blameTile)),
    pairs.length > 0 && section("The pairs that it confuses", tiles(pairs.slice(0, MOST_PAIRS).map(pairTile))),
    section("Where it fails more than chance allows", weak.length ? tiles(weak) : h("p", "No style or writer stands out.")),
  ];
}

function blameTile([blame, [name, meaning]]) {
  const found = rowsWith("blame", blame);
  return tile(listOf({ blame }), h("span.tally", h("b", count(found.length)), ` ${nounFor(found.length, name)}`), found, meaning);
}

function pairTile(pair) {
  const route = listOf({ confuses: pairKey(pair.first, pair.second) });
  return tile(
    route,
    [h("span", named(pair.first), " and ", named(pair.second)), h("small", plural(pair.model_errors, "error"))],
    matching(route),
  );
}
