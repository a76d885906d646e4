// What a person does: choose digits, decide them, undo, and download.

import { correctionsFile, inWords, isDecided, KEEP, relabelling } from "report/decisions.js";
import { h } from "report/dom.js";
import { go, pageOf } from "report/route.js";
import { digits, mayBeClass, run } from "report/run.js";
import { state, update } from "report/state.js";
import { loadDecisions, storeChanges } from "report/storage.js";
import { plural } from "report/words.js";

/** Take up the stored decisions, and later those of other tabs. */
export function resume() {
  const decisions = loadDecisions();
  update({ decisions: decisions ?? state.decisions, stored: decisions !== null && storeChanges([]) });
  addEventListener("storage", () => {
    if (state.stored) update({ decisions: loadDecisions() ?? state.decisions });
  });
  addEventListener("beforeunload", (event) => {
    const atRisk = !state.stored && state.decisions.size && state.downloaded !== state.decisions;
    if (atRisk) event.preventDefault();
  });
}

/** The row of the card that has the focus, or null. */
export function focusedRow() {
  const card = document.activeElement.closest(".card");
  return card && Number(card.dataset.row);
}

export const focusCard = (row) => document.querySelector(`.card[data-row="${row}"] a`)?.focus();

/** The open digit, or else the selection, or else the card that has the focus. */
export function targets() {
  if (state.open !== null) return [state.open];
  if (state.selection.size) return [...state.selection];
  return focusedRow() === null ? [] : [focusedRow()];
}

/** Decide the targets, each as `correct(row)` says, and move on from a single one. */
export function decide(correct) {
  const rows = targets();
  const changes = rows.map((row) => [row, correct(row)]).filter(([, correction]) => correction);
  if (!changes.length) return;
  commit(changes, describe(changes));
  if (state.open === null) select([]);
  if (rows.length === 1) advance(rows[0]);
}

export function relabel(label) {
  if (!mayBeClass(label)) return update({ notice: `There is no class ${label}.` });
  decide((row) => labelling(row, label));
  if (!run.classes.includes(label)) {
    update({ notice: `${state.notice} This run has no ${label}, so your data must have that class.` });
  }
}

/** Give each target the class that it was read as. */
export const accept = () =>
  decide((row) => digits.predicted[row] !== null && labelling(row, digits.predicted[row]));

const labelling = (row, label) => (label === digits.label[row] ? KEEP : relabelling(label));

/** Take back this round's decisions on some rows. */
export function reopen(rows) {
  const changes = rows.filter((row) => state.decisions.has(row)).map((row) => [row, undefined]);
  if (changes.length) commit(changes, `${plural(changes.length, "decision")} taken back.`);
}

export function undo() {
  const step = state.steps.at(-1);
  if (!step) return update({ notice: "There is nothing to undo." });
  const what = step.length > 1 ? plural(step.length, "digit") : digits.id[step[0][0]];
  apply(step, { steps: state.steps.slice(0, -1), notice: `Undone: ${what}.` });
  if (step.length === 1 && document.querySelector(".card")) moveTo(step[0][0]);
}

function commit(changes, notice) {
  const before = changes.map(([row]) => [row, state.decisions.get(row)]);
  apply(changes, { steps: [...state.steps, before], notice });
}

function apply(changes, also) {
  const decisions = new Map(state.decisions);
  for (const [row, correction] of changes) {
    if (correction === undefined) decisions.delete(row);
    else decisions.set(row, correction);
  }
  // After one failure the store lacks something, whatever later writes do.
  update({ decisions, stored: storeChanges(changes) && state.stored, ...also });
}

function describe(changes) {
  const [row, correction] = changes[0];
  const who = changes.length > 1 ? plural(changes.length, "digit") : digits.id[row];
  const alike = changes.every(([, other]) => other === correction);
  return `${who}: ${alike ? inWords(correction) : "labelled as read"}.`;
}

/** Go on to the next undecided digit of the list. At its end, close the digit. */
function advance(row) {
  const at = state.queue.indexOf(row);
  if (at < 0) return;
  const next = state.queue.find((other, i) => i > at && !isDecided(other));
  if (next !== undefined) return moveTo(next);
  if (state.open !== null) closeDigit();
  update({ notice: `${state.notice} That was the end of this list.` });
}

/** Move by some places in the list from the open digit. */
export function step(places) {
  const at = state.queue.indexOf(state.open);
  if (at >= 0 && state.queue[at + places] !== undefined) moveTo(state.queue[at + places]);
}

function moveTo(row) {
  const isOpen = state.open !== null;
  go({ ...pageOf(row), digit: isOpen && digits.id[row] }, { replace: true });
  if (!isOpen) focusCard(row);
}

export function closeDigit() {
  const row = state.open;
  go({ ...pageOf(row), digit: null });
  focusCard(row);
}

export const select = (rows) => update({ selection: new Set(rows) });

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

export function download() {
  const file = new Blob([correctionsFile()], { type: "text/csv;charset=utf-8" });
  h("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
  update({ downloaded: state.decisions, notice: "Downloaded corrections.csv." });
}
