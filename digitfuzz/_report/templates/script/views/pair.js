// Why two classes are confused, and their map, above the list of the digits between them.

import { pairMap } from "report/charts/map.js";
import { h, named } from "report/dom.js";
import { differencePicture, inkPicture, picture } from "report/picture.js";
import { digitLink, link, listOf, refined } from "report/route.js";
import { classOf, digits, isInBand, pairKey, pairOf, run } from "report/run.js";
import { command, runFolder } from "report/shell.js";
import { live, state } from "report/state.js";
import { styleTile, tiles } from "report/views/parts.js";
import { count } from "report/words.js";

export function pairPanel(key) {
  const [first, second] = pairOf(key);
  if (second === undefined) return null;
  const why = run.explainedPairs.find(({ classes }) => classes.includes(first) && classes.includes(second));
  return [
    why ? whyPanel(why) : h("p.elsewhere",
      "Only the most confused pairs are explained in this page. For this one, run ",
      h("code", command("inspect", runFolder(), "--pair", first, second))),
    live(h("div"), () => [state.queue], (queue) => mapPanel(first, second, queue)),
  ];
}

function whyPanel({ classes: [first, second], directions, examples, advice, rareStyles }) {
  return h("details.panel.why", { open: true },
    h("summary", h("h2", "Why ", named(first), " and ", named(second), " are confused")),
    h("div.columns", directions.map(direction)),
    examples.length > 0 && [
      h("h3", "From a clear ", named(first), " to a clear ", named(second), "; those in the band are shaded"),
      h("div.examples", examples.map(example)),
    ],
    h("h3", "What would help"),
    h("ul", advice.map((text) => h("li", text))),
    rareStyles.length > 0 && tiles(rareStyles.map((sphere) => styleTile(run.styles[sphere]))),
  );
}

function direction({ label, rival, findings, clearMean, doubtfulMean, doubtful }) {
  const figure = (canvas, ...caption) => h("figure", canvas, h("figcaption", caption));
  return h("section",
    h("h3", named(label), " against ", named(rival)),
    clearMean && h("div.means",
      figure(inkPicture(clearMean), "Mean of the clear"),
      figure(inkPicture(doubtfulMean), "Mean of the doubtful"),
      figure(differencePicture(clearMean, doubtfulMean), "The doubtful have ", h("b.second", "more"), " or ", h("b.first", "less"), " ink"),
    ),
    h("ul", findings.map((text) => h("li", text))),
    doubtful.length > 0 && link("a", listOf({ doubtful: pairKey(label, rival) }), `${count(doubtful.length)} doubtful`),
  );
}

const example = (row) =>
  digitLink(isInBand(row) ? "a.thumbnail.clear.banded" : "a.thumbnail.clear", row, { title: digits.id[row] }, picture(row), named(classOf(row)));

function mapPanel(first, second, queue) {
  const map = pairMap(first, second, queue);
  const only = (text, filters) => link("a", refined({ errors: null, band: null, finding: null, ...filters }), text);
  return map && h("section.panel",
    h("h2", `The map of ${first} and ${second}`),
    h("p.quiet",
      run.labelled
        ? ["A digit on the other class's side is misread or has a wrong label. List ", only("all", {}), ", ", only("the errors", { errors: "yes" })]
        : ["The nearer the middle, the more the reader hesitates. List ", only("all", {})],
      " or ", only("the band", { band: "yes" }), ". Digits at exactly 0.5 lie on the surface of their style's sphere, which they fix."),
    map,
  );
}
