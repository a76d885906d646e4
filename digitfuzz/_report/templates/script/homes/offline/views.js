// Offline: how far the review is, and how it ends.

import { kindOf, UNDO } from "report/decisions.js";
import { h, withCode } from "report/dom.js";
import { downloadDecisions, ownLines, rename } from "report/home/keeper.js";
import { CASE, LABEL } from "report/kind.js";
import { casesOf, link } from "report/route.js";
import { run } from "report/run.js";
import { live, state } from "report/state.js";
import { count, plural } from "report/words.js";

/** One line on what is left. */
export function progress() {
  const sure = state.questions.filter(({ why }) => why === "sure").length;
  const open = state.questions.length - sure;
  if (!state.questions.length) return "Nothing is left to check.";
  return [open > 0 && `${plural(open, CASE)} to check, whose ${LABEL} is in doubt`, sure > 0 && `${plural(sure, LABEL)} surely wrong, to accept`].filter(Boolean).join(", and ") + ".";
}

/** The next step, as the terminal has it. */
export const nextStep = () => (ownLines().length ? progress() : withCode(run.next));

/** What stands in place of a question, when there is none. */
export const ending = () => [h("h1", "Nothing is left to check"), ownLines().length > 0 && finish()];

export function finish() {
  const name = h("input", { value: state.author, onchange: () => name.value.trim() && rename(name.value.trim()) });
  return h("section.panel.finish",
    h("h2", "Download your decisions"),
    live(h("p"), () => [state.decisions], tally),
    h("div.tools",
      h("label", "Your name ", name),
      h("button.main", { onclick: downloadDecisions }, "Download"),
    ),
    h("p", "Until then they are only in this browser. Send the file to whoever has the data, to drop on the page of ", h("code", "digitfuzz review"), "."),
  );
}

function tally() {
  const kinds = ownLines().filter(({ correction }) => correction !== UNDO).map(({ correction }) => kindOf(correction));
  const of = (kind) => count(kinds.filter((other) => other === kind).length);
  return [`${of("keep")} kept, ${of("relabel")} given a ${LABEL}, ${of("drop")} dropped. `, link("a", casesOf({ progress: "decided" }), "Look them over")];
}
