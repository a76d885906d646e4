// Served: how far it is to the target, and the export.

import { isToCheck, surelyWrong } from "report/decisions.js";
import { h } from "report/dom.js";
import { addFiles, order } from "report/home/keeper.js";
import { CASE, LABEL } from "report/kind.js";
import { casesOf, link } from "report/route.js";
import { cases } from "report/run.js";
import { state } from "report/state.js";
import { count, percent, plural } from "report/words.js";

export function progress() {
  if (!state.belief) return "Working out what to ask…";
  const { left, target, allowed, action, remaining } = state.belief;
  const step = {
    ask: left.estimate > allowed ? "" : "Go on, to make sure.",
    check: `To make sure, look over ${count(remaining)} more.`,
    done: "It is reached.",
  };
  return [
    `Probably still wrong: ${plural(left.estimate, LABEL)} (${count(left.low)} to ${count(left.high)}). `,
    `The target allows ${count(allowed)}, or ${percent(target)}. ${step[action]} `,
    h("span.saved", state.unsaved ? "Saving…" : state.steps.length > 0 && "Saved."),
  ];
}

export const nextStep = () => (state.belief?.action === "done" ? "Next: export the clean collection." : "Next: answer questions until the target is reached.");

export function ending() {
  const { action, isCurrent } = state.belief ?? {};
  if (!isCurrent) return h("p.empty", "Working out what to ask…");
  if (action !== "done") return [h("h1", "Nothing is left to ask"), finish()];
  return [
    h("h1", "The target is reached"),
    h("p.lead", `That is an estimate. A check of ${CASE}s drawn at random could have vetoed it, but cannot prove it.`),
    finish(),
  ];
}

/** A button that has the server do something, and says what came of it. */
function task(selector, name, doing, path) {
  const outcome = h("p.outcome", { role: "status" });
  async function onclick() {
    [button.disabled, outcome.textContent] = [true, doing];
    const { said, error } = await order(path);
    [button.disabled, outcome.textContent] = [false, said ?? error];
    outcome.classList.toggle("alarm", Boolean(error));
  }
  const button = h(selector, { onclick }, name);
  return [h("div.tools", button), outcome];
}

// Made once, so that what they say outlasts a visit to another view.
const exporting = task("button.main", "Export", "Exporting…", "export");
const analysing = task("button", "Bring them up to date", "Analysing again…", "analysis");

export function finish() {
  const [sure, open] = [surelyWrong().length, cases.filter(isToCheck).length];
  return [
    h("section.panel.finish",
      h("h2", "The clean collection"),
      h("p", `A copy in which each ${CASE} has your answer, or else its best ${LABEL}. Your data is not changed. `,
        sure > 0 && [link("a", { view: "ask", sure: "yes" }, `Look at the ${count(sure)} that this would change`), ". "],
        open > 0 && [link("a", casesOf({ progress: "to check" }), `Look at the ${count(open)} still in doubt`), "."]),
      exporting,
    ),
    h("section.panel.finish",
      h("h2", "The findings and the gallery"),
      h("p", "They know only the answers that there were at the last analysis."),
      analysing,
    ),
    h("section.panel.finish",
      h("h2", "A colleague's decisions"),
      h("p", "Send them report.html from the run's folder. Drop their download anywhere on this page, or open it here."),
      h("input", { type: "file", multiple: true, "aria-label": "Open a corrections file", onchange: ({ target }) => addFiles(target.files) }),
    ),
  ];
}
