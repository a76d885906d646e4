// The first view: the worst pair and why, the next step, and what else was found.

import { h } from "report/dom.js";
import { CASES, matching } from "report/filters.js";
import { nextStep } from "report/home/views.js";
import { LABEL } from "report/kind.js";
import { hasPicture, strip } from "report/picture.js";
import { casesOf, link, listOf } from "report/route.js";
import { cases, isDigit, pairKey, run } from "report/run.js";
import { live, state } from "report/state.js";
import { pairBand } from "report/views/pair.js";
import { section, tile, tiles } from "report/views/parts.js";
import { count, nounFor, VERDICTS } from "report/words.js";

export function overviewView() {
  const worst = run.findings.find(({ band }) => band);
  const others = run.findings.filter((one) => one !== worst);
  const [notable, minor] = [true, false].map((is) => others.filter((one) => one.notable === is));
  const pictured = cases.filter((row) => hasPicture(row)).length;
  return [
    h("h1.title", run.title, worst && `, each read by a model that did not see its ${LABEL}`),
    worst && h("section.panel.worst",
      h("p.sentence", worst.text, " ", link("a", listOf({ pair: pairKey(...worst.pair), band: worst.rows.length > 0 && "yes" }), "See why")),
      pairBand(worst.pair, worst.band),
    ),
    live(h("div.next"), () => [state.questions, state.belief], nextPanel),
    notable.length > 0 && h("ul.findings", notable.map(finding)),
    section("Verdicts", tiles(Object.keys(VERDICTS).map(verdictTile))),
    h("details.more", h("summary", "More about this run"),
      h("ul.findings", minor.map(finding), run.notes.map((note) => h("li", h("span", `Data: ${note}.`)))),
      pictured < cases.length && h("p.quiet", `This file holds the pictures of ${count(pictured)} of the ${count(cases.length)} ${CASES}, those to check first.`),
    ),
  ];
}

function nextPanel(questions) {
  const isOver = !questions.length && state.belief?.action !== "ask";
  const [view, words] = isOver ? ["finish", "Finish"] : ["ask", state.decisions.size ? "Go on reviewing" : "Start reviewing"];
  return [h("p", h("b", nextStep())), (!isOver || state.decisions.size > 0) && link("a.button.main", { view }, words)];
}

function verdictTile(verdict) {
  const route = casesOf({ verdict });
  const found = matching(route);
  const name = verdict === "outlier" ? nounFor(found.length, verdict) : verdict;
  const title = h(`span.tally.${verdict}`, h("b", count(found.length)), ` ${name}`);
  return found.length > 0 && tile(route, title, verdict === "clear" ? found.toReversed() : found, VERDICTS[verdict]);
}

function finding(one) {
  const { text, rows, notable } = one;
  const route = (isDigit(rows[0]) ? listOf : casesOf)({ finding: String(run.findings.indexOf(one)) });
  return h("li",
    h("span", text),
    notable && strip(rows.slice(0, 50)),
    rows.length > 0 && link("a", route, rows.length > 1 ? `Show the ${count(rows.length)}` : "Show it"),
  );
}
