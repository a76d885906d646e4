// The keyboard.

import { classKeys } from "report/buttons.js";
import { BLANK, DROP } from "report/decisions.js";
import { accept, decide, focusedRow, keep, relabel, select, step, targets, toggle, undo } from "report/review.js";
import { casesOf, go, refined } from "report/route.js";
import { caseOf, classOf, hasFields, run } from "report/run.js";
import { isSpotChecking, skip } from "report/spot-check.js";
import { state } from "report/state.js";
import { CASE, LABEL } from "report/words.js";

export const KEY_HELP = [
  run.labelled && ["K", `Keep the ${LABEL}`],
  ["A", "Accept what the model read"],
  ["0–9", hasFields ? "Type the value afresh" : "Give that label, or the one whose button has that key"],
  ["L", hasFields ? "Edit the value" : "Type a label"],
  hasFields && ["B", "Nothing is written there"],
  ["D", `Drop the ${CASE}`],
  ["U", "Undo"],
  ["← →", `Previous and next ${CASE}`],
  ["Enter", `Open a ${CASE}`],
  ["Space", "Select it; with Shift, all up to it"],
  ["Esc", "Close, or clear the selection"],
  ["/", "Find an id"],
].filter(Boolean);

const ANSWERING = new Map([["d", () => decide(() => DROP)], ["b", hasFields && (() => decide(() => BLANK))]]);
const IN_SPOT_CHECK = new Map([...ANSWERING, ["l", () => typeLabel("")], ["s", skip]]);
const IN_REVIEW = new Map([...ANSWERING, ["l", editLabel], ["k", keep], ["a", accept]]);

export function onKey(event) {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}

function actionOf(event) {
  if (event.target.matches("select, input:not([type=checkbox])") || event.altKey) return null;
  const key = latinKey(event);
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey && !event.repeat && undo;
  if (state.open !== null && key === "arrowleft") return () => step(-1);
  if (state.open !== null && key === "arrowright") return () => step(1);
  if (event.repeat) return null; // a key that is held down must not decide digits unseen
  if (key === "u") return undo;
  if (key === "/") return find;
  if (state.open === null && key === "escape") return () => select([]);
  if (key === " " && focusedRow() !== null) return () => toggle(focusedRow(), event.shiftKey);
  const action = targets().length > 0 && decidingAction(key);
  return action && isOutOfSight() ? () => document.activeElement.scrollIntoView({ block: "center" }) : action;
}

function decidingAction(key) {
  if (classKeys.has(key)) return () => relabel(classKeys.get(key));
  // A value may start with a sign or a point, which must not be lost on the way to its field.
  if ((hasFields ? /^[\d.,+-]$/ : /^\d$/).test(key)) return () => typeLabel(key);
  return (isSpotChecking() ? IN_SPOT_CHECK : IN_REVIEW).get(key);
}

/** Whether a key would decide a card that has been scrolled away. */
function isOutOfSight() {
  if (focusedRow() === null || state.selection.size) return false;
  const { top, bottom } = document.activeElement.getBoundingClientRect();
  return bottom < 0 || top > innerHeight;
}

/** With a layout of another script, a key counts as the Latin one in its place. */
function latinKey({ key, code }) {
  const isOtherScript = /^[^\p{Script=Latin}\p{ASCII}]$/u.test(key);
  return (isOtherScript ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}

function editLabel() {
  const [row, ...others] = targets();
  typeLabel(hasFields && !others.length ? (classOf(caseOf(row)) ?? "") : "");
}

function typeLabel(start) {
  if (state.open === null && !isSpotChecking() && !state.selection.size) select(targets()); // for its buttons
  const field = document.querySelector(`${state.open === null ? "main" : "dialog"} .label-field`);
  field.value = start;
  field.focus();
}

function find() {
  go(["digits", "fields", "writers"].includes(state.route.view) ? refined({ page: state.route.page }) : casesOf({}));
  document.querySelector("input[type=search]").select();
}
