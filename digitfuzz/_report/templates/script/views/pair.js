// Why two classes are confused, and their map, above the list of the digits between them.

import { pairMap } from "report/charts/map.js";
import { h, named } from "report/dom.js";
import { explainPair } from "report/home/source.js";
import { differencePicture, inkPicture, picture } from "report/picture.js";
import { digitLink } from "report/route.js";
import { classOf, digits, isInBand, pairOf, run } from "report/run.js";
import { later, live, state } from "report/state.js";
import { styleTile, tiles } from "report/views/parts.js";

export function pairPanel(key) {
  if (!pairOf(key)) return null;
  const [first, second] = pairOf(key);
  const unexplained = h("p.elsewhere", "This file explains only the most confused pairs. ", h("code", "digitfuzz review"), " explains any.");
  const map = h("details.panel", h("summary", "Their map"),
    h("p.quiet", "A digit on the other class's side is misread. In the band, it is too close to call."),
    live(h("div"), () => [state.queue], (queue) => pairMap(first, second, queue)),
  );
  return h("div.pair",
    h("h2", "Why ", named(first), " and ", named(second), " are confused"),
    later(explainPair(first, second), (why) => (why ? whyPanel(why) : unexplained)),
    map,
  );
}

function whyPanel({ classes, reason, directions, examples, advice, rareStyles }) {
  return [
    reason && h("p.sentence", reason),
    pairBand(classes, examples),
    h("details.panel.why", h("summary", "The evidence, and what would help"),
      h("div.columns", directions.map(direction)),
      h("h3", "What would help"),
      h("ul", advice.map((text) => h("li", text))),
      rareStyles.length > 0 && tiles(rareStyles.map((sphere) => styleTile(run.styles[sphere]))),
    ),
  ];
}

function direction({ label, rival, findings, clearMean, doubtfulMean }) {
  const figure = (canvas, ...caption) => h("figure", canvas, h("figcaption", caption));
  return h("section",
    h("h3", named(label), " against ", named(rival)),
    clearMean && h("div.means",
      figure(inkPicture(clearMean), "Mean of the clear"),
      figure(inkPicture(doubtfulMean), "Mean of the nearest"),
      figure(differencePicture(clearMean, doubtfulMean), "The nearest have ", h("b.second", "more"), " or ", h("b.first", "less"), " ink"),
    ),
    h("ul", findings.map((text) => h("li", text))),
  );
}

/** Digits that run from a clear one of the first class to a clear one of the second. */
export function pairBand([first, second], rows) {
  const example = (row) =>
    digitLink(isInBand(row) ? "a.thumbnail.banded" : "a.thumbnail", row, { title: digits.id[row] }, picture(row), named(classOf(row)));
  return rows.length > 0 && h("figure.examples",
    h("div", rows.map(example)),
    h("figcaption", "From a clear ", named(first), " to a clear ", named(second), ".", rows.some(isInBand) && " The shaded ones are doubtful: too close to call."),
  );
}
