// The buttons that decide: for the open digit, for a selection, and in the spot check.

import { BLANK, DROP, objection } from "report/decisions.js";
import { h, keycap, named } from "report/dom.js";
import { accept, decide, keep, relabel, undo } from "report/review.js";
import { caseOf, digits, hasFields, isRemoved, run } from "report/run.js";
import { state, watch } from "report/state.js";
import { LABEL } from "report/words.js";

const MOST_BUTTONS = 12; // for classes; beyond that, labels are typed
const isNumeral = (text) => /^\d$/.test(text);

/** The class that each number key gives: its own, or for names, the one in that place. */
export const classKeys = new Map(keysOfClasses());

function keysOfClasses() {
  const { choices } = run;
  if (hasFields) return [];
  if (choices.every(isNumeral)) return [..."0123456789"].map((label) => [label, label]);
  if (choices.length > 10 || choices.some((label) => /^\d/.test(label))) return [];
  return choices.map((label, i) => [String(choices.length === 10 ? i : i + 1), label]);
}

export function button(selector, key, onclick, ...content) {
  return h(selector, { type: "button", onclick, "aria-keyshortcuts": key }, content, keycap(key));
}

export function undoButton() {
  const node = button("button", "U", undo, "Undo");
  return watch(node, () => [state.steps.length], (steps) => {
    node.disabled = !steps;
  });
}

export const dropButton = (text) => button("button.drop", "D", () => decide(() => DROP), text);

/** `targets()` gives the rows that they will decide. None ever moves: what does not apply is disabled. */
export function decisionButtons(targets, listId) {
  const [keepText, acceptText] = [h("span"), h("span")];
  const keeping = button("button.keep", "K", keep, keepText);
  const accepting = button("button.relabel", "A", accept, acceptText);
  const choices = h("div.choices", keeping, accepting, dropButton("Drop"));
  watch(choices, () => [state.open, state.selection], () => {
    const rows = targets().map(caseOf);
    const readings = new Set(rows.map((row) => digits.predicted[row]).filter((reading) => reading !== null));
    keepText.textContent = rows.length && rows.every(isRemoved) ? "Restore" : "Keep";
    keeping.disabled = !rows.some((row) => digits.label[row] !== null || isRemoved(row));
    accepting.disabled = !rows.some((row) => ![null, digits.label[row]].includes(digits.predicted[row]));
    const reading = readings.size === 1 && !accepting.disabled ? named(...readings) : "read";
    acceptText.replaceChildren(run.labelled && !hasFields ? "Relabel as " : "Accept as ", reading);
  });
  return h("div.deciding", choices, labelButtons(listId));
}

export function labelButtons(listId) {
  return h("div.labels", { role: "group", "aria-label": `Give a ${LABEL}` },
    !hasFields && run.choices.length <= MOST_BUTTONS && run.choices.map(classButton),
    labelField(listId),
    hasFields && button("button", "B", () => decide(() => BLANK), "Blank"),
  );
}

function classButton(label) {
  const key = [...classKeys].find(([, other]) => other === label)?.[0];
  const attributes = { type: "button", "aria-label": `Label as ${label}`, title: `Label as ${label}` };
  return h("button", { ...attributes, onclick: () => relabel(label) }, named(label), key !== label && keycap(key));
}

function labelField(listId) {
  const field = h(hasFields ? "input.label-field.value" : "input.label-field", {
    list: !hasFields && listId,
    placeholder: hasFields ? "Value, then Enter" : "Type (L)",
    "aria-label": `Type a ${LABEL}, then Enter`,
    autocomplete: "off",
    autocapitalize: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    const label = field.value.trim().normalize();
    if (!label) return;
    if (!objection(label)) field.blur(); // so that keys decide again
    field.value = "";
    relabel(label);
  }
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault(); // leave the field, but not the digit
    field.value = "";
    field.blur();
  });
  // What was half typed for one digit must not be given to the next.
  watch(field, () => [state.open, state.decisions, state.skipped], () => {
    field.value = "";
  });
  const options = run.choices.map((value) => h("option", { value }));
  return h("form", { onsubmit }, field, h("datalist", { id: listId }, options));
}
