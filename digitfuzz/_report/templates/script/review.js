// What a person does: choose digits, decide them, undo, and download.

import { correctionsFile, fileName, newStamp, readCorrections } from "report/corrections.js";
import { awaitsDecision, inWords, isDecidedNow, KEEP, labelling, objection } from "report/decisions.js";
import { h } from "report/dom.js";
import { beside, go, pageOf } from "report/route.js";
import { caseOf, digits, hasFields, isRemoved } from "report/run.js";
import { asked, drawOf, isSpotChecking } from "report/spot-check.js";
import { state, update } from "report/state.js";
import { loadDecisions, storeChanges } from "report/storage.js";
import { digitsIn, saySame } from "report/values.js";
import { CASE, count, plural } from "report/words.js";

/** Take up the stored decisions, and later those of other tabs. */
export function resume() {
  const decisions = loadDecisions();
  const stored = decisions !== null && storeChanges([]);
  update({ decisions: decisions ?? state.decisions, stored, stamp: newStamp() });
  addEventListener("storage", followOtherTabs);
  addEventListener("beforeunload", (event) => {
    if (!state.stored && state.decisions.size && !state.downloaded) event.preventDefault();
  });
}

/** What another tab has decided since is no longer this tab's to undo. */
function followOtherTabs() {
  const decisions = state.stored && loadDecisions();
  if (!decisions) return;
  const isSame = (row) =>
    ["correction", "draw"].every((part) => decisions.get(row)?.[part] === state.decisions.get(row)?.[part]);
  if ([...decisions.keys(), ...state.decisions.keys()].every(isSame)) return;
  const steps = state.steps.map((step) => ({ ...step, before: step.before.filter(([row]) => isSame(row)) }));
  setDecisions(decisions, { steps });
}

/** Decisions that differ from those of the last download need a file of another name. */
function setDecisions(decisions, also) {
  update({ decisions, downloaded: false, stamp: state.downloaded ? newStamp() : state.stamp, ...also });
}

/** The row of the card that has the focus, or null. */
export function focusedRow() {
  const card = document.activeElement.closest(".card");
  return card && Number(card.dataset.row);
}

export const focusCard = (row) => document.querySelector(`.card[data-row="${row}"] a`)?.focus();

/** Take the focus off the cards, so that one key too many decides nothing. */
const leaveCards = () => document.querySelector(".listed")?.focus({ preventScroll: true });

/** The open digit; else the spot check's; else the selection; else the card that has the focus. */
export function targets() {
  if (state.open !== null) return [state.open];
  if (isSpotChecking()) return asked() === undefined ? [] : [asked()];
  if (state.selection.size) return [...state.selection];
  return focusedRow() === null ? [] : [focusedRow()];
}

/** Decide the targets' cases, each as `correct(row)` says, and move on from a single one. */
export function decide(correct) {
  const rows = targets();
  if (!rows.length) return;
  if (isSpotChecking()) return answer(rows[0], correct(rows[0]));
  const all = [...new Set(rows.map(caseOf))];
  const free = rows.length === 1 || state.replacing ? all : all.filter(awaitsDecision);
  // A second thought about an answer is still that answer, so its draw stays.
  const changes = free
    .map((row) => [row, { ...state.decisions.get(row), correction: correct(row) }])
    .filter(([, { correction }]) => correction);
  const spared = free.length < all.length ? `${count(all.length - free.length)} already decided, and not changed.` : "";
  if (!changes.length) return update({ notice: spared });
  commit(changes, `${describe(changes)} ${spared}`.trim(), rows.length === 1 ? rows[0] : null);
  if (state.open === null) select([]);
  if (rows.length === 1) advance(rows[0]);
  else leaveCards();
}

/** The notice gives away neither the id, which may hold the label, nor whether they agree. */
function answer(row, said) {
  // Nobody can know, unseen, whether a value was typed with a point or a comma.
  const correction = hasFields && digitsIn(said).length && saySame(said, digits.label[row]) ? KEEP : said;
  commit([[row, { correction, ...drawOf(row) }]], "", null, "your last answer");
}

/** Without a label there is nothing to keep, so the reading is accepted. */
export const keep = () =>
  decide((row) => (digits.label[row] !== null || isRemoved(row) ? KEEP : asRead(row)));

export const accept = () => decide(asRead);

const asRead = (row) => digits.predicted[row] !== null && labelling(row, digits.predicted[row]);

export function relabel(label) {
  if (objection(label)) update({ notice: objection(label) });
  else decide((row) => labelling(row, label));
}

/** Take back this round's decisions on some rows. */
export function reopen(rows) {
  const changes = rows.filter(isDecidedNow).map((row) => [caseOf(row), undefined]);
  if (changes.length) commit(changes, `${plural(changes.length, "decision")} taken back.`);
}

export function undo() {
  followOtherTabs();
  const step = state.steps.at(-1);
  if (!step) return update({ notice: "There is nothing to undo." });
  const { before, row, name } = step;
  const steps = state.steps.slice(0, -1);
  if (!before.length) return update({ steps, notice: "Another tab has decided that since, so it stays." });
  apply(before, { steps, notice: `Undone: ${name ?? whoIn(before)}.` });
  if (row === null || !document.querySelector(".card")) return;
  if (state.queue.includes(row) && !step.wasNeighbour) moveTo(row);
  else if (state.open !== null) go(beside(row));
}

function commit(changes, notice, row = null, name = null) {
  const before = changes.map(([changed]) => [changed, state.decisions.get(changed)]);
  const step = { before, row, name, wasNeighbour: state.open !== state.place };
  apply(changes, { steps: [...state.steps, step], notice });
}

function apply(changes, also) {
  const decisions = new Map(state.decisions);
  for (const [row, decision] of changes) {
    if (decision === undefined) decisions.delete(row);
    else decisions.set(row, decision);
  }
  // After one failure the store lacks something, whatever later writes do.
  setDecisions(decisions, { stored: storeChanges(changes) && state.stored, ...also });
}

const whoIn = (changes) => (changes.length > 1 ? plural(changes.length, CASE) : digits.id[changes[0][0]]);

function describe(changes) {
  const [row, { correction }] = changes[0];
  const alike = changes.every(([, other]) => other.correction === correction);
  return `${whoIn(changes)}: ${alike ? inWords(correction, row) : "decided"}.`;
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

export function download() {
  followOtherTabs();
  const stamp = state.downloaded ? newStamp() : state.stamp;
  const file = new Blob([correctionsFile()], { type: "text/csv;charset=utf-8" });
  h("a", { href: URL.createObjectURL(file), download: fileName(stamp) }).click();
  update({ stamp, downloaded: true, notice: `Downloaded ${fileName(stamp)}.` });
}

/** Take up the decisions of an earlier download. Those that were made here stay. */
export async function upload(file) {
  const found = readCorrections(await file.text());
  if (!found) return update({ notice: `${file.name} is not a file that this page downloaded.` });
  const changes = found.changes.filter(([row]) => !isDecidedNow(row));
  const differing = found.changes.filter(([row, { correction }]) =>
    isDecidedNow(row) && state.decisions.get(row).correction !== correction);
  const notice = [
    `${plural(changes.length, "decision")} added.`,
    differing.length > 0 && `${count(differing.length)} left as decided here.`,
    found.foreign > 0 && `${count(found.foreign)} passed over, as they do not fit this run.`,
  ].filter(Boolean).join(" ");
  if (changes.length) commit(changes, notice);
  else update({ notice });
}
