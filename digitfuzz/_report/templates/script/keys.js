// The keyboard.

import { classKeys } from "report/buttons.js";
import { DROP, KEEP } from "report/decisions.js";
import { accept, decide, focusedRow, relabel, select, step, targets, toggle, undo } from "report/review.js";
import { go, listOf } from "report/route.js";
import { state } from "report/state.js";

export const KEY_HELP = [
  ["K", "Keep the label"],
  ["A", "Relabel as the model read it"],
  ["0–9", "Give that label, or the one whose button has that key"],
  ["L", "Type a label"],
  ["D", "Drop the digit"],
  ["U", "Undo"],
  ["← →", "Previous and next digit"],
  ["Enter", "Open a digit"],
  ["Space", "Select it; with Shift, all up to it"],
  ["Esc", "Close, or clear the selection"],
  ["/", "Find an id"],
];

const DECIDING = { k: () => decide(() => KEEP), d: () => decide(() => DROP), a: accept, l: typeLabel };

export function onKey(event) {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionOf(event) {
  if (event.target.matches("select, input:not([type=checkbox])") || event.altKey) return null;
  const key = latinKey(event);
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && undo;
  if (state.open !== null && key === "arrowleft") return () => step(-1);
  if (state.open !== null && key === "arrowright") return () => step(1);
  if (event.repeat) return null; // a key that is held down must not decide digits unseen
  if (key === "u") return undo;
  if (key === "/") return find;
  if (state.open === null && key === "escape") return () => select([]);
  if (key === " " && focusedRow() !== null) return () => toggle(focusedRow(), event.shiftKey);
  if (!targets().length) return null;
  if (classKeys.has(key)) return () => relabel(classKeys.get(key));
  if (/^\d$/.test(key)) return () => typeLabel(key);
  return DECIDING[key];
}

/** With a layout of another script, a key counts as the Latin one in its place. */
function latinKey({ key, code }) {
  const isOtherScript = /^[^\p{Script=Latin}\p{ASCII}]$/u.test(key);
  return (isOtherScript ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}

function typeLabel(start = "") {
  if (state.open === null) select(targets()); // the field comes with the selection's buttons
  const field = document.querySelector(`${state.open === null ? "main" : "dialog"} .label-field`);
  field.value = start;
  field.focus();
}

function find() {
  go(state.route.view === "digits" ? { ...state.route, digit: null } : listOf({}));
  document.querySelector("input[type=search]").select();
}
