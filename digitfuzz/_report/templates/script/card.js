// A digit or a field in a list.

import { correctionOf, inWords, isDecidedNow, kindOf } from "report/decisions.js";
import { h, named } from "report/dom.js";
import { fieldPicture, picture } from "report/picture.js";
import { toggle } from "report/review.js";
import { digitLink } from "report/route.js";
import { digits, isContradicted, isField } from "report/run.js";
import { state, watch } from "report/state.js";

export const badge = (verdict) => h(`span.badge.${verdict}`, verdict);

/** An id is shown whole, and breaks after its slashes if it must. */
export function wholeId(row) {
  return h("span.id", h("bdi", digits.id[row].split(/(?<=\/)/).map((part) => [part, h("wbr")])));
}

/** What was decided about a digit; hidden until something is. */
export function mark(row) {
  const node = h("span");
  return watch(node, () => [correctionOf(row), isDecidedNow(row)], (correction, isNew) => {
    node.hidden = correction === undefined;
    if (node.hidden) return;
    node.className = `mark ${kindOf(correction)}`;
    node.textContent = inWords(correction, row) + (isNew ? "" : " earlier");
  });
}

export function card(row) {
  const box = h("input", {
    type: "checkbox",
    tabindex: -1,
    "aria-label": `Select ${digits.id[row]}`,
    onclick: (event) => toggle(row, event.shiftKey),
  });
  const node = h("div.card", { "data-row": row },
    digitLink("a", row, { onclick: (event) => selectInstead(event, row) },
      h("span.frame", isField(row) ? fieldPicture(row, digits.doubtful[row]) : picture(row), mark(row)),
      reading(row),
      badge(digits.verdict[row]),
      secondOpinion(row),
      theirReading(row),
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

function reading(row) {
  const [label, predicted] = [digits.label[row], digits.predicted[row]];
  const stands = isContradicted(row) || label === null;
  return h("span.reading",
    label !== null && h("b", label ? named(label) : "no value"),
    predicted !== null && h(stands ? "span.differs" : "span", " read as ", named(predicted)),
  );
}

const secondOpinion = (row) =>
  ![null, digits.label[row]].includes(digits.second_opinion[row]) &&
  h("span.theirs", "2nd opinion: ", named(digits.second_opinion[row]));

/** Where the user's own model differs from the label. */
const theirReading = (row) =>
  digits.blame[row] !== null && h("span.theirs", "your model: ", named(digits.model_predicted[row]));
