// The keyboard.

import { keyMeaning } from "report/buttons.js";
import { DROP, presentLabel } from "report/decisions.js";
import { isList } from "report/filters.js";
import { CASE, draftOf, LABEL, SPECIALS, TYPING_HELP } from "report/kind.js";
import { isAsking } from "report/questions.js";
import { accept, decide, focusedRow, keep, relabel, select, skip, step, targets, toggle, undo } from "report/review.js";
import { casesOf, go, refined } from "report/route.js";
import { state } from "report/state.js";

export const KEY_HELP = [
  ["A", `Accept the best ${LABEL}`],
  ["K", `Keep the given ${LABEL}`],
  ["0–9", TYPING_HELP],
  ["L", `Type or edit a ${LABEL}`],
  ...SPECIALS.map(({ key, name }) => [key, name]),
  ["D", `Drop the ${CASE}`],
  ["S", "Skip a question"],
  ["U", "Undo"],
  ["Arrows", "Move among pictures"],
  ["Space", "Pick one; in a list, with Shift, all up to it"],
  ["Enter", `Confirm a screenful, or open a ${CASE}`],
  ["Esc", "Close, or clear the selection"],
  ["/", "Find an id"],
];

const DECIDING = new Map([
  ["a", accept],
  ["k", keep],
  ["l", () => typeLabel(targets().length === 1 ? draftOf(presentLabel(targets()[0])) : "")],
  ["d", () => decide(() => DROP)],
  ...SPECIALS.map(({ key, label }) => [key.toLowerCase(), () => relabel(label)]),
]);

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
  if (event.repeat) return null; // a key that is held down must not decide cases unseen
  if (key === "u") return undo;
  if (key === "/") return find;
  if (isAsking() && key === "enter" && !event.target.matches("a, button, summary")) return confirmIfSeen;
  if (state.open === null && key === "escape") return () => select([]);
  if (key === " " && focusedRow() !== null) return () => toggle(focusedRow(), event.shiftKey);
  const action = targets().length > 0 && decidingAction(key);
  return action && isOutOfSight() ? () => document.activeElement.scrollIntoView({ block: "center" }) : action;
}

function decidingAction(key) {
  const { label, start } = keyMeaning(key) ?? {};
  if (label) return () => relabel(label);
  if (start) return () => typeLabel(start);
  return isAsking() && key === "s" ? skip : DECIDING.get(key);
}

/** Whether a key would decide a card that has been scrolled away. */
function isOutOfSight() {
  if (focusedRow() === null || state.selection.size) return false;
  const { top, bottom } = document.activeElement.getBoundingClientRect();
  return bottom < 0 || top > innerHeight;
}

/** The button lies under the last of a screenful, so all have been on screen once it is. */
function confirmIfSeen() {
  const button = document.querySelector(".confirm");
  if (button?.getBoundingClientRect().top > innerHeight) scrollBy(0, 0.7 * innerHeight);
  else button?.click();
}

/** With a layout of another script, a letter counts as the Latin one in its place. Numerals stay. */
function latinKey({ key, code }) {
  const isOtherScript = /^[^\p{Script=Latin}\p{ASCII}\p{Nd}]$/u.test(key);
  return (isOtherScript ? code.replace(/^(Key|Digit)/, "") : key).toLowerCase();
}

function typeLabel(start) {
  if (state.open === null && !isAsking() && !state.selection.size) select(targets()); // for its buttons
  const box = document.querySelector(`${state.open === null ? "main" : "dialog"} .label-box`);
  box.value = start;
  box.focus();
}

function find() {
  const hasSearch = state.route.view === "writers" || (isList(state.route) && state.route.view !== "copies");
  go(hasSearch ? refined({ page: state.route.page }) : casesOf({}));
  document.querySelector("input[type=search]").select();
}
