// The ways in which each class is written.

import { h, named } from "report/dom.js";
import { link, listOf } from "report/route.js";
import { run } from "report/run.js";
import { live, state } from "report/state.js";
import { intro, menu, paged, section, styleTile, tiles } from "report/views/parts.js";
import { BAND, plural } from "report/words.js";

export function stylesView() {
  return [
    intro("Writing styles", `The ways in which each class is written, those that give most trouble first. ${BAND}`),
    h("div.filters.short", menu("of", "Class", [["", "all"], ...run.classes.map((label) => [label, label])])),
    live(h("div"), () => [state.route.of], stylesOf),
  ];
}

function stylesOf(label) {
  const isWanted = (style) => style.size && (!label || style.label === label);
  const styles = run.styleOrder.map((sphere) => run.styles[sphere]).filter(isWanted);
  const others = run.styles.filter((style) => isWanted(style) && !style.coherent);
  const chip = (style) =>
    link("a.chip.more", listOf({ style: style.sphere }), plural(style.size, "digit"), " of class ", named(style.label));
  return [
    paged(styles, (some) => tiles(some.map(styleTile))),
    others.length > 0 && section("Digits in no style",
      h("p.lead", "These groups are no way of writing: they are too small, or mostly outliers and wrong labels."),
      h("p", others.map(chip)),
    ),
  ];
}
