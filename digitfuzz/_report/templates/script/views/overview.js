// The first view: what was found, and what to do next.

import { curve } from "report/charts/curve.js";
import { undecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { matching } from "report/filters.js";
import { KEY_HELP } from "report/keys.js";
import { casesOf, link, listOf, TO_CHECK } from "report/route.js";
import { cases, digits, flagged, hasFields, hasPicture, isContradicted, isFlagged, rows, rowsWith, run } from "report/run.js";
import { answers, hasSpotCheck } from "report/spot-check.js";
import { live, state } from "report/state.js";
import { section, tile, tiles } from "report/views/parts.js";
import { FAULT } from "report/views/spot.js";
import { CASE, count, nounFor, plural, SPLITS, TERMS, VERDICTS } from "report/words.js";

export function overviewView() {
  const verdicts = tiles(Object.keys(VERDICTS).map(verdictTile));
  const findings = section("What was found", h("ul.findings", run.findings.map(finding)));
  return [
    h("h1", run.title),
    h("div.columns",
      live(h("div.next"), () => [state.decisions], nextStep),
      hasSpotCheck && live(h("div.next"), () => [state.decisions], spotCheckOffer),
    ),
    // Without labels, the findings say whether the verdicts can be trusted at all.
    run.labelled ? [verdicts, findings] : [findings, verdicts],
    run.curves.length > 0 && section("What reviewing buys",
      h("p.lead", "The further a curve has fallen, the fewer errors are left. This page's list knows the labels, so it can put the errors first. New digits have none, and could only be picked by the band or by the margin."),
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
    const choices = run.labelled ? "Keep, correct or drop each" : "Accept, correct or drop each reading";
    return [
      h("p", h("b", `${plural(left.length, CASE)} to check. `),
        `${choices} with one key, the most suspicious first. Stop when you like, and download your corrections.`),
      link("a.button.main", { ...TO_CHECK, digit: digits.id[left[0]] }, left.length < flagged.length ? "Go on reviewing" : "Start reviewing"),
    ];
  }
  return [
    h("p", h("b", flagged.length ? `Every flagged ${CASE} is decided.` : `No ${CASE} is flagged.`)),
    state.decisions.size || run.earlier.length
      ? link("a.button.main", { view: "finish" }, "Finish the review")
      : link("a.button.main", casesOf({}), `Browse the ${CASE}s`),
  ];
}

function spotCheckOffer() {
  return [
    h("p", h("b", `How many ${FAULT}s are there? `),
      `The model cannot tell alone. Read some ${CASE}s that are drawn at random, and see the estimate narrow.`),
    link("a.button", { view: "spot" }, answers().length ? "Go on with the spot check" : "Start a spot check"),
  ];
}

function verdictTile(verdict) {
  const route = casesOf({ verdict });
  const found = matching(route);
  const name = verdict === "outlier" ? nounFor(found.length, verdict) : verdict;
  const title = h(`span.tally.${verdict}`, h("b", count(found.length)), ` ${name}`);
  return found.length > 0 && tile(route, title, found, VERDICTS[verdict]);
}

function finding({ text, links }, i) {
  const offer = ({ words, filters, rows: chosen }, k) => {
    if (filters.view === "spot") return hasSpotCheck && link("a", filters, words);
    const route = listOf({ ...filters, finding: chosen && `${i}.${k}` });
    if (filters.pair && Object.keys(filters).length === 1 && !chosen) return link("a", route, words); // no count
    const found = matching(route).length;
    return found > 0 && link("a", route, `${count(found)} ${words}`);
  };
  return h("li", h("span", text), h("div.links", links.map(offer)));
}

function curvePanel(data) {
  const read = rowsWith("split", data.split).filter((row) => digits.predicted[row] !== null);
  const errors = read.filter(isContradicted);
  const holds = `The ${plural(read.filter(isFlagged).length, "digit")} flagged here hold ${count(errors.filter(isFlagged).length)} of the ${plural(errors.length, "error")}.`;
  return h("div.panel",
    h("h3", SPLITS[data.split]),
    h("p", errors.length ? holds : "Every readable digit here is read as labelled."),
    curve(data),
  );
}

function definitions(selector, entries) {
  return h(selector, entries.map(([term, meaning]) => [h("dt", term), h("dd", meaning)]));
}

function holdings() {
  const pictured = rows.filter((row) => hasPicture(row)).length;
  const explained = Object.keys(run.explanations).length;
  const fields = `the pictures of ${count(cases.filter((row) => hasPicture(row, "field")).length)} of the ${count(cases.length)} fields; and `;
  return `It holds ${hasFields ? fields : ""}the records of all ${count(rows.length)} digits, the pictures of ${count(pictured)} ` +
    `and the neighbours of ${count(explained)}, the doubtful first. It works offline, and sends nothing anywhere.`;
}
