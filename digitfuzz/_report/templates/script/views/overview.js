// The first view: what was found, and what to do next.

import { curve } from "report/charts/curve.js";
import { undecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { matching } from "report/filters.js";
import { KEY_HELP } from "report/keys.js";
import { link, listOf } from "report/route.js";
import { digits, flagged, hasPicture, rows, rowsWith, run } from "report/run.js";
import { live, state } from "report/state.js";
import { section, tile, tiles } from "report/views/parts.js";
import { count, plural, SPLITS, TERMS, VERDICTS } from "report/words.js";

export function overviewView() {
  return [
    h("h1", run.title),
    live(h("div.next"), () => [state.decisions], nextStep),
    tiles(Object.keys(VERDICTS).map(verdictTile)),
    section("What was found", h("ul.findings", run.findings.map(finding))),
    section("What reviewing buys",
      h("p.lead", "Most errors lie among the few digits that the model is unsure of. The further a curve has fallen, the less is left to find."),
      h("div.columns", run.curves.map(curvePanel)),
    ),
    h("div.columns",
      section("Words", definitions("dl.terms", Object.entries(TERMS))),
      h("div",
        section("Keys", definitions("dl.keys", KEY_HELP.map(([key, what]) => [h("kbd", key), what]))),
        section("This page", [...run.notes.map((note) => `Data: ${note}.`), holdings()].map((text) => h("p.quiet", text))),
      ),
    ),
  ];
}

function nextStep() {
  const left = undecided();
  if (left.length) {
    const start = listOf({ verdict: "flagged", digit: digits.id[left[0]] });
    return [
      h("p", h("b", `${plural(left.length, "digit")} to check. `),
        "Keep, relabel or drop each with one key, the most suspicious first. Stop when you like, and download your corrections."),
      link("a.button.main", start, left.length < flagged.length ? "Go on reviewing" : "Start reviewing"),
    ];
  }
  return [
    h("p", h("b", flagged.length ? "Every flagged digit is decided." : "No digit needs checking.")),
    state.decisions.size || run.earlier.length
      ? link("a.button.main", { view: "finish" }, "Finish the review")
      : link("a.button.main", listOf({}), "Browse the digits"),
  ];
}

function verdictTile(verdict) {
  const found = rowsWith("verdict", verdict);
  const title = h(`span.tally.${verdict}`, h("b", count(found.length)), ` ${verdict}`);
  return found.length > 0 && tile({ verdict }, title, verdict === "clear" ? found.toReversed() : found, VERDICTS[verdict]);
}

function finding({ text, links }, i) {
  const offer = ({ words, filters, rows }, k) => {
    const route = listOf({ ...filters, finding: rows && `${i}.${k}` });
    const found = matching(route).length;
    return found > 0 && link("a", route, `${count(found)} ${words}`);
  };
  return h("li", h("span", text), links.map(offer));
}

function curvePanel(data) {
  return h("div.panel", h("h3", SPLITS[data.split]), curve(data));
}

function definitions(selector, entries) {
  return h(selector, entries.map(([term, meaning]) => [h("dt", term), h("dd", meaning)]));
}

function holdings() {
  const pictured = rows.filter((row) => hasPicture(row)).length;
  const explained = Object.keys(run.explanations).length;
  return `It holds the records of all ${count(rows.length)} digits, the pictures of ${count(pictured)} ` +
    `and the neighbours of ${count(explained)}, the doubtful first. It works offline, and sends nothing anywhere.`;
}
