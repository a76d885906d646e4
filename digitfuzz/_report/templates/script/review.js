// What a person does: choose cases, decide them, and undo.

import { accepting, awaitsDecision, inWords, isDecided, labelling, ownCorrection, UNDO } from "report/decisions.js";
import { isDecidedElsewhere, keepChanges, reversal } from "report/home/keeper.js";
import { CASE, objection } from "report/kind.js";
import { ask, dismiss, isAsking, isScreenful } from "report/questions.js";
import { beside, go, pageOf } from "report/route.js";
import { caseOf, digits } from "report/run.js";
import { state, update } from "report/state.js";
import { count, plural } from "report/words.js";

/** The row of the card that has the focus, or null. */
export function focusedRow() {
  const card = document.activeElement.closest(".card");
  return card && Number(card.dataset.row);
}

const focusCard = (row) => document.querySelector(`.card[data-row="${row}"] a`)?.focus();

/** Take the focus off the cards, so that one key too many decides nothing. */
const leaveCards = () => document.querySelector(".listed")?.focus({ preventScroll: true });

/** The open case; else the one that is asked; else the selection; else the card that has the focus. */
export function targets() {
  if (state.open !== null) return [state.open];
  if (isAsking()) return isScreenful(state.asked) ? [] : state.asked.map(({ row }) => row);
  if (state.selection.size) return [...state.selection];
  return focusedRow() === null ? [] : [focusedRow()];
}

/** The best label of a case, as it is shown. */
export function bestOf(row) {
  const question = isAsking() && state.asked.find((one) => one.row === row);
  if (!question) return digits.best[row];
  return question.why === "picked" ? null : question.best; // a person has just said that it is not that
}

/** Decide the targets' cases, each as `correct(row)` says, and move on from a single one. */
export function decide(correct) {
  const rows = targets();
  const all = [...new Set(rows.map(caseOf))];
  const free = rows.length === 1 || state.replacing ? all : all.filter(awaitsDecision);
  const changes = free.map((row) => [row, correct(row)]).filter(([, correction]) => correction);
  const spared = free.length < all.length ? `${count(all.length - free.length)} already decided, and not changed.` : "";
  if (!changes.length) return update({ notice: spared });
  commit(changes, `${describe(changes)} ${spared}`.trim(), rows.length === 1 ? rows[0] : null);
  if (isAsking()) return;
  if (state.open === null) select([]);
  if (rows.length === 1) advance(rows[0]);
  else leaveCards();
}

export const keep = () => decide((row) => digits.label[row] !== null && labelling(row, digits.label[row]));
export const accept = () => decide((row) => accepting(row, bestOf(row)));

export function relabel(label) {
  if (objection(label)) update({ notice: objection(label) });
  else decide((row) => labelling(row, label));
}

/** Accept the best label of each case on screen that has not been picked out. */
export function confirmScreenful() {
  const changes = state.asked.filter(({ row }) => !state.picked.has(row)).map(({ row, best }) => [row, accepting(row, best)]);
  if (changes.length) return commit(changes, describe(changes));
  update({ steps: [...state.steps, stepOf([])], batch: state.asked.map((one) => ({ ...one, why: "picked" })), asked: [] });
  ask();
}

export function skip() {
  const skipped = new Set([...state.skipped, ...targets()]);
  update({ steps: [...state.steps, stepOf([])], skipped, asked: [], notice: "Skipped." });
  ask();
}

/** Withdraw one's own decision. */
export const takeBack = (row) => commit([[row, UNDO]], describe([[row, UNDO]]));

function stepOf(changes, row = null) {
  const { asked, batch, picked, skipped } = state;
  const before = new Map(changes.map(([changed]) => [changed, (isDecided(changed) && ownCorrection(changed)) || UNDO]));
  return { changes, before, row, wasNeighbour: state.open !== state.place, screen: isAsking() && { asked, batch, picked, skipped } };
}

function commit(changes, notice, row = null) {
  update({ steps: [...state.steps, stepOf(changes, row)], notice });
  keepChanges(changes);
  dismiss(changes.map(([changed]) => changed));
}

export function undo() {
  const step = state.steps.at(-1);
  if (!step) return update({ notice: "There is nothing to undo." });
  const { changes, before, row, screen } = step;
  update({ steps: state.steps.slice(0, -1) });
  const ours = changes.filter(([changed]) => !isDecidedElsewhere(changed));
  if (changes.length && !ours.length) return update({ notice: "That has been decided again since, so it stays." });
  if (ours.length) keepChanges(ours.map(([changed, correction]) => [changed, reversal(correction, before.get(changed))]));
  update({ ...screen, notice: `Undone: ${ours.length ? whoIn(ours) : "that step"}.` });
  if (row === null || !document.querySelector(".card")) return;
  if (state.queue.includes(row) && !step.wasNeighbour) moveTo(row);
  else if (state.open !== null) go(beside(row));
}

const whoIn = (changes) => (changes.length > 1 ? plural(changes.length, CASE) : digits.id[changes[0][0]]);

function describe(changes) {
  const [row, correction] = changes[0];
  return `${whoIn(changes)}: ${changes.every(([, other]) => other === correction) ? inWords(correction, row) : "decided"}.`;
}

/** Go back from a neighbour, or on to the next undecided digit of the list. At its end, stop. */
function advance(row) {
  if (state.open !== state.place) return closeDigit();
  const at = state.queue.indexOf(row);
  const next = at < 0 ? undefined : state.queue.find((other, i) => i > at && awaitsDecision(other));
  if (next !== undefined) return moveTo(next);
  if (state.open !== null) closeDigit();
  leaveCards();
  if (at >= 0) update({ notice: `${state.notice} Nothing undecided follows in this list.` });
}

/** Move by some places in the list from the digit that was opened. */
export function step(places) {
  const at = state.queue.indexOf(state.place);
  if (at >= 0 && state.queue[at + places] !== undefined) moveTo(state.queue[at + places]);
}

function moveTo(row) {
  const isOpen = state.open !== null;
  go({ ...pageOf(row), digit: isOpen && digits.id[row] }, { replace: true });
  if (!isOpen) focusCard(row);
}

/** Close a neighbour, which shows the digit that led to it; or else close that digit. */
export function closeDigit() {
  const row = state.place;
  if (state.open !== row) return go(beside(row));
  go(pageOf(row));
  leaveCards(); // the browser has just given the focus back to the card that was opened first
  focusCard(row);
}

export const select = (rows) => update({ selection: new Set(rows), replacing: false });

/** Add a row to the selection or take it out; or add all from the last one chosen up to it. */
export function toggle(row, asRange = false) {
  const chosen = [...state.selection];
  if (asRange && chosen.length) {
    const ends = [chosen.at(-1), row].map((end) => state.queue.indexOf(end));
    select([...chosen, ...state.queue.slice(Math.min(...ends), Math.max(...ends) + 1)]);
  } else {
    select(state.selection.has(row) ? chosen.filter((other) => other !== row) : [...chosen, row]);
  }
}
