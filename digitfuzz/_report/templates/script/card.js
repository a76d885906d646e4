// A digit in a list.

import { correctionOf, inWords, kindOf } from "report/decisions.js";
import { h, named } from "report/dom.js";
import { picture } from "report/picture.js";
import { toggle } from "report/review.js";
import { digitLink } from "report/route.js";
import { digits, isMisread } from "report/run.js";
import { state, watch } from "report/state.js";

export const badge = (verdict) => h(`span.badge.${verdict}`, verdict);

/** Long ids lose their start, since files differ at the end. */
export const shortId = (row) => h("span.id", { title: digits.id[row] }, named(digits.id[row]));

/** What was decided about a digit; hidden until something is. */
export function mark(row) {
  const node = h("span");
  return watch(node, () => [correctionOf(row), state.decisions.has(row)], (correction, isNew) => {
    node.hidden = correction === undefined;
    if (node.hidden) return;
    node.className = `mark ${kindOf(correction)}`;
    node.textContent = node.title = inWords(correction) + (isNew ? "" : " earlier");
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
      h("span.frame", picture(row), mark(row)),
      reading(row),
      badge(digits.verdict[row]),
      shortId(row),
    ),
    h("label.tick", box),
  );
  return watch(node, () => [state.selection], (selection) => (box.checked = selection.has(row)));
}

function selectInstead(event, row) {
  if (!event.shiftKey) return;
  event.preventDefault();
  toggle(row, true);
}

function reading(row) {
  const [label, predicted] = [digits.label[row], digits.predicted[row]];
  const aboutModel = state.route.blame || state.route.confuses;
  const [who, other] = aboutModel ? ["yours: ", digits.model_predicted[row]] : ["read as ", predicted];
  return h("span.reading", { title: `Labelled ${label}` + (other === null ? "" : `, ${who}${other}`) },
    h("b", named(label)),
    other !== null && h(aboutModel || isMisread(row) ? "span.differs" : "span", " ", who, named(other)),
  );
}
