// The spot check. It shows a picture and nothing else: even an id may give the label away.

import { button, dropButton, labelButtons, undoButton } from "report/buttons.js";
import { narrowing } from "report/charts/narrowing.js";
import { h } from "report/dom.js";
import { fieldPicture, picture } from "report/picture.js";
import { link, TO_CHECK } from "report/route.js";
import { hasFields, hasPicture, run } from "report/run.js";
import { answers, asked, differs, estimator, ROUND, skip, unasked, unchecked } from "report/spot-check.js";
import { live, state, update, watch } from "report/state.js";
import { intro } from "report/views/parts.js";
import { CASE, count, LABEL, percent, plural } from "report/words.js";

const MOST_POINTS = 12; // of the chart; each is a whole estimate
export const FAULT = run.labelled ? `wrong ${LABEL}` : `misread ${CASE}`;

export function spotView() {
  const buttons = h("div.answering",
    labelButtons("classes-for-spot-check"),
    h("div.tools", button("button", "S", skip, "Cannot tell"), dropButton(`Drop: not a ${hasFields ? "number" : "digit"}`)),
  );
  watch(buttons, () => [asked()], (row) => {
    buttons.classList.toggle("waiting", row === undefined);
  });
  return [
    intro("Spot check",
      `Say what each ${CASE} is, without seeing ${run.labelled ? `its ${LABEL} or ` : ""}our reading. They are drawn at random, the doubtful more often, so your answers tell how many ${FAULT}s the rest hold. Stop when you like: every answer counts, and is also a correction.`),
    h("div.columns.spot",
      h("section.panel",
        h("div.list-head", live(h("h2"), () => [state.decisions, state.skipped, state.pause], heading), undoButton()),
        live(h("div.question"), () => [asked(), state.decisions], question),
        buttons,
        hasFields && h("p.quiet", "Type the value and press Enter. Give points and signs if your data has them."),
      ),
      live(h("section.panel.estimate"), () => [state.decisions], estimate),
    ),
  ];
}

function heading() {
  const given = answers().length;
  if (asked() === undefined) return `${plural(given, "answer")} given`;
  const goal = Math.min(ROUND * (Math.floor(given / ROUND) + 1), given + unasked().length);
  return `${count(given + 1)} of ${count(goal)}: what is it?`;
}

function question(row) {
  if (row === undefined) return pause();
  if (hasFields) return fieldPicture(row, null);
  return [picture(row), hasPicture(row, "original") && h("figure", picture(row, "original"), h("figcaption", "Original"))];
}

function pause() {
  const more = unasked().length > 0;
  return h("div.pause",
    h("p", more ? "That is enough for most purposes. More answers would narrow the estimate further." : "That was all that this page drew."),
    link("a.button.main", { view: "finish" }, "Finish"),
    link("a.button", TO_CHECK, "Go to the review"),
    more && h("button", { onclick: () => update({ pause: answers().length }) }, "Answer more"),
  );
}

function estimate() {
  const [given, rest] = [answers(), unchecked()];
  const title = h("h2", `How many ${FAULT}s are left`);
  if (!given.length) return [title, h("p.quiet", "The estimate appears here with your first answer, and narrows as you go.")];
  const after = estimator(rest);
  const gap = Math.ceil(given.length / MOST_POINTS);
  const lengths = given.map((_, i) => i + 1).filter((n) => n === 1 || n % gap === 0 || n === given.length);
  const history = lengths.map((n) => ({ n, ...after(given.slice(0, n)) }));
  const { estimate: about, low, high } = history.at(-1);
  return [
    title,
    h("p.figure", { role: "status" },
      h("b", `About ${count(about)}`), ` (${percent(run.spotCheck.confidence)} interval ${count(low)} to ${count(high)})`),
    h("p", `That is among the ${plural(rest.length, CASE)} that nobody has checked. Your ${plural(given.length, "answer")} also found ${plural(given.filter(differs).length, FAULT)}.`),
    narrowing(history, Math.max(Math.min(ROUND, given.length + unasked().length), given.length)),
  ];
}
