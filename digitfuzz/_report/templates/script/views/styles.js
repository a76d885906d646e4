// The ways in which each class is written.

import { h, named } from "report/dom.js";
import { link, listOf } from "report/route.js";
import { run } from "report/run.js";
import { intro, paged, styleTile, tiles } from "report/views/parts.js";
import { plural } from "report/words.js";

export function stylesView() {
  return [
    intro("Writing styles", "The ways in which each class is written, each with its most typical digits. Strays are groups too small, or too mixed with another class, to be a style."),
    paged(run.classes, (classes) => classes.map(classStyles)),
  ];
}

function classStyles(label) {
  const own = run.styles.filter((style) => style.label === label && style.size).sort((a, b) => b.size - a.size);
  const strays = own.filter((style) => style.disowned).map(({ sphere, size }) =>
    link("a.chip.more", listOf({ style: sphere }), plural(size, "digit")));
  return h("section",
    h("h2", "Class ", named(label)),
    tiles(own.filter((style) => !style.disowned).map((style) => styleTile(style))),
    strays.length > 0 && h("p.strays", "Strays: ", strays),
  );
}
