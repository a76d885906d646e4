// Two classes, above the list of the digits between them.

import { pairMap } from "report/charts/map.js";
import { h } from "report/dom.js";
import { link, refined } from "report/route.js";
import { pairOf, run } from "report/run.js";
import { live, state } from "report/state.js";

export function pairPanel(key) {
  const [first, second] = pairOf(key);
  return second !== undefined && live(h("div"), () => [state.queue], (queue) => mapPanel(first, second, queue));
}

function mapPanel(first, second, queue) {
  const map = pairMap(first, second, queue);
  const only = (text, filters) => link("a", refined({ errors: null, band: null, finding: null, ...filters }), text);
  return map && h("section.panel",
    h("h2", `The map of ${first} and ${second}`),
    h("p.quiet",
      run.labelled
        ? ["A digit on the other class's side is misread or has a wrong label. List ", only("all", {}), ", ", only("the errors", { errors: "yes" })]
        : ["The nearer the middle, the more the reader hesitates. List ", only("all", {})],
      " or ", only("the band", { band: "yes" }), "."),
    map,
  );
}
