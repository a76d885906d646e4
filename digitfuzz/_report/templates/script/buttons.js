// The buttons that decide: for a question, an open case and a selection.

import { DROP, labelOf, labelsInUse } from "report/decisions.js";
import { h, keycap, named } from "report/dom.js";
import { LABEL, meaningOf, objection, SPECIALS } from "report/kind.js";
import { accept, bestOf, decide, keep, relabel, undo } from "report/review.js";
import { caseOf, digits, isRemoved, run } from "report/run.js";
import { live, state, watch } from "report/state.js";

const MOST_BUTTONS = 20; // for classes; beyond that, labels are typed

export const keyMeaning = (key) => meaningOf(key, labelsInUse(), run.choices);

export function button(selector, key, onclick, ...content) {
  return h(selector, { type: "button", onclick, "aria-keyshortcuts": key }, content, keycap(key));
}

export function undoButton() {
  const node = button("button", "U", undo, "Undo");
  return watch(node, () => [state.steps.length], (steps) => {
    node.disabled = !steps;
  });
}

/** A best label in words. */
export const bestWords = (best) => (best === DROP ? "drop" : named(labelOf(best)));

/** `targets()` gives the rows that they will decide. None ever moves: what does not apply is disabled. */
export function decisionButtons(targets) {
  const [keepText, acceptText] = [h("span"), h("span")];
  const keeping = button("button.keep", "K", keep, keepText);
  const accepting = button("button.relabel", "A", accept, acceptText);
  const choices = h("div.choices", accepting, keeping, button("button.drop", "D", () => decide(() => DROP), "Drop"));
  watch(choices, () => [state.open, state.selection, state.asked], () => {
    const rows = targets().map(caseOf);
    const distinct = (values) => [...new Set(values)].filter((value) => value !== null);
    const [labels, bests] = [distinct(rows.map((row) => digits.label[row])), distinct(rows.map(bestOf))];
    keepText.replaceChildren(rows.length && rows.every(isRemoved) ? "Restore " : "Keep ", labels.length === 1 ? named(labels[0]) : "");
    acceptText.replaceChildren("Accept ", bests.length === 1 ? bestWords(bests[0]) : bests.length ? "the best" : "");
    [keeping.disabled, accepting.disabled] = [!labels.length, !bests.length];
  });
  const box = labelBox();
  return h("div.deciding", choices, h("div.labels", { role: "group", "aria-label": `Give a ${LABEL}` },
    live(h("span.classes"), () => [JSON.stringify(labelsInUse())], classButtons),
    box,
    SPECIALS.map(({ key, label, name }) => button("button", key, () => relabel(label), name)),
  ));
}

function classButtons() {
  const labels = labelsInUse();
  return labels.length <= MOST_BUTTONS && labels.map((label) => {
    const key = [..."0123456789"].find((one) => meaningOf(one, labels, run.choices)?.label === label);
    const attributes = { type: "button", "aria-label": `Label as ${label}`, title: `Label as ${label}` };
    return h("button", { ...attributes, onclick: () => relabel(label) }, named(label), key !== label && keycap(key));
  });
}

function labelBox() {
  const box = h("input.label-box", {
    list: "labels",
    placeholder: `Type a ${LABEL} (L)`,
    "aria-label": `Type a ${LABEL}, then Enter`,
    autocomplete: "off",
    autocapitalize: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    const label = box.value.trim().normalize();
    if (label && !objection(label)) leave();
    if (label) relabel(label);
  }
  /** So that keys decide again. */
  function leave() {
    box.value = "";
    box.blur();
  }
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault(); // leave the box, but not the case
    leave();
  });
  // What was half typed for one case must not be given to the next.
  watch(box, () => [state.open, state.asked], () => {
    box.value = "";
  });
  return h("form", { onsubmit }, box, h("button", { tabindex: -1 }, "OK"));
}
