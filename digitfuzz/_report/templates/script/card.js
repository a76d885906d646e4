// A case or a digit in a list.

import { bestWords } from "report/buttons.js";
import { decisionsOn, differs, inWords, isDisputed, KEEP, kindOf, labelOf } from "report/decisions.js";
import { h, named } from "report/dom.js";
import { casePicture } from "report/picture.js";
import { toggle } from "report/review.js";
import { digitLink } from "report/route.js";
import { digits, isMisread } from "report/run.js";
import { state, watch } from "report/state.js";

export const badge = (verdict) => h(`span.badge.${verdict}`, verdict);

/** An id is shown whole, and breaks after its slashes if it must. */
export function wholeId(row) {
  return h("span.id", h("bdi", digits.id[row].split(/(?<=\/)/).map((part) => [part, h("wbr")])));
}

/** What was decided about a case; hidden until something is. */
function mark(row) {
  const node = h("span");
  return watch(node, () => [decisionsOn(row)[0]?.correction, isDisputed(row)], (correction, disputed) => {
    node.hidden = correction === undefined;
    if (node.hidden) return;
    node.className = `mark ${disputed ? "ambiguous" : kindOf(correction)}`;
    node.textContent = disputed ? "disputed" : inWords(correction, row);
  });
}

/** Who has said what about a case. */
export const answers = (row) =>
  h("ul.answers", decisionsOn(row).map(({ author, correction }) =>
    h("li", named(author || "Someone"), ": ", h("b", named(correction === KEEP ? (digits.label[row] ?? KEEP) : labelOf(correction))))));

export function card(row) {
  const box = h("input", {
    type: "checkbox",
    tabindex: -1,
    "aria-label": `Select ${digits.id[row]}`,
    onclick: (event) => toggle(row, event.shiftKey),
  });
  const node = h("div.card", { "data-row": row },
    digitLink("a", row, { onclick: (event) => selectInstead(event, row) },
      h("span.frame", casePicture(row, digits.doubtful[row]), mark(row)),
      h("span.reading", change(row, digits.best[row])),
      isMisread(row) && h("small", "read as ", named(digits.predicted[row])),
      badge(digits.verdict[row]),
      digits.blame[row] !== null && h("span.theirs", "your model: ", named(digits.model_predicted[row])),
      wholeId(row),
    ),
    h("label.tick", box),
  );
  return watch(node, () => [state.selection], (selection) => {
    box.checked = selection.has(row);
  });
}

function selectInstead(event, row) {
  if (!event.shiftKey) return;
  event.preventDefault();
  toggle(row, true);
}

/** The given label, and the best one if that is another. */
export function change(row, best) {
  const label = digits.label[row];
  const isOther = differs(row, best);
  return [label !== null && h(isOther ? "span.quiet" : "b", named(label)), isOther && [label === null ? "best: " : " → ", h("b", bestWords(best))]];
}
