// The buttons that decide, for the open digit and for a selection alike.

import { DROP, KEEP } from "report/decisions.js";
import { h, keycap, named } from "report/dom.js";
import { accept, decide, relabel, undo } from "report/review.js";
import { digits, isMisread, mayBeClass, run } from "report/run.js";
import { state, watch } from "report/state.js";

const MOST_BUTTONS = 12; // for classes; beyond that, labels are typed
const isNumeral = (text) => /^\d$/.test(text);

/** The class that each number key gives: its own, or for names, the one in that place. */
export const classKeys = new Map(keysOfClasses());

function keysOfClasses() {
  const { classes } = run;
  if (classes.every(isNumeral)) return [..."0123456789"].map((label) => [label, label]);
  if (classes.length > 10 || classes.some((label) => /^\d/.test(label))) return [];
  return classes.map((label, i) => [String(classes.length === 10 ? i : i + 1), label]);
}

export function button(selector, key, onclick, ...content) {
  return h(selector, { type: "button", onclick, "aria-keyshortcuts": key }, content, keycap(key));
}

export function undoButton() {
  const node = button("button", "U", undo, "Undo");
  return watch(node, () => [state.steps.length], (steps) => (node.disabled = !steps));
}

/** `targets()` gives the rows that they will decide. */
export function decisionButtons(targets, listId) {
  const asRead = h("span");
  const accepting = button("button.relabel", "A", accept, asRead);
  watch(accepting, () => [state.open, state.selection], () => {
    const rows = targets();
    const readings = new Set(rows.map((row) => digits.predicted[row]));
    accepting.hidden = !rows.some(isMisread);
    asRead.replaceChildren("Relabel as ", readings.size === 1 ? named(...readings) : "read");
  });
  return h("div.deciding",
    h("div.choices",
      button("button.keep", "K", () => decide(() => KEEP), "Keep"),
      accepting,
      button("button.drop", "D", () => decide(() => DROP), "Drop"),
    ),
    h("div.labels", { role: "group", "aria-label": "Give a label" },
      run.classes.length <= MOST_BUTTONS && run.classes.map(classButton),
      labelField(listId),
    ),
  );
}

function classButton(label) {
  const key = [...classKeys].find(([, other]) => other === label)?.[0];
  const attributes = { type: "button", "aria-label": `Label as ${label}`, title: `Label as ${label}` };
  return h("button", { ...attributes, onclick: () => relabel(label) }, named(label), key !== label && keycap(key));
}

function labelField(listId) {
  const field = h("input.label-field", {
    list: listId,
    placeholder: "Other (L)",
    "aria-label": "Type a label, then Enter",
    autocomplete: "off",
    autocapitalize: "off",
  });
  function onsubmit(event) {
    event.preventDefault();
    const label = field.value.trim().normalize();
    if (!label) return;
    if (mayBeClass(label)) field.blur(); // so that keys decide again
    field.value = "";
    relabel(label);
  }
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault(); // leave the field, but not the digit
    field.value = "";
    field.blur();
  });
  const options = run.classes.map((value) => h("option", { value }));
  return h("form", { onsubmit }, field, h("datalist", { id: listId }, options));
}
