// What follows from the run's data, and never changes.
//
// The page's rows are the run's digits, then its cases if those are not the digits themselves, and
// last whatever was dropped before the run. A case is what a person decides.

import { SHAPE } from "report/kind.js";
import { digits, run } from "report/unpack.js";

export { digits, run };

// Unreadable digits give nothing to look at, so they wait until after the likely wrong labels.
const urgency = digits.suspicion.map((value, row) => (digits.verdict[row] === "unreadable" ? Math.min(value, 0.5) : value));
const ranked = urgency.map((_, row) => row).sort((a, b) => urgency[b] - urgency[a]);

export const isDigit = (row) => row < run.digitCount;
export const isRemoved = (row) => row >= run.firstCase + run.caseCount;
export const caseOf = (row) => digits.case[row] ?? row;
export const shapeOf = (row) => (caseOf(row) === row ? SHAPE : "square");

/** The rows of each kind, the most suspicious first. */
export const rows = ranked.filter(isDigit);
export const removed = ranked.filter(isRemoved);
export const cases = ranked.filter((row) => row >= run.firstCase && !isRemoved(row));

export const isInBand = (row) => digits.decision[row] > 0 && digits.decision[row] < 1;

/** The class that the run's tables count a digit under. */
export const classOf = (row) => digits.class[row];

/** What the run's classifier takes a digit for. Without a label, it cannot be said to err. */
export const takenFor = (row) => (digits.label[row] === classOf(row) ? digits.predicted[row] : classOf(row));

/** Whether a digit is read as another class, although its label looks right. */
export const isMisread = (row) => ![null, classOf(row)].includes(takenFor(row)) && digits.verdict[row] !== "mislabelled";

const indexes = {};

/** A map from each value of a column to its digits, the most suspicious first. */
export function rowsBy(column) {
  indexes[column] ??= Map.groupBy(rows.filter((row) => digits[column][row] !== null), (row) => digits[column][row]);
  return indexes[column];
}

export const rowsWith = (column, value) => rowsBy(column).get(value) ?? [];

export const hasModel = digits.model_predicted.some((label) => label !== null);

/** How the address names two classes, and back. */
export const pairKey = (first, second) => `${first}|${second}`;

export function pairOf(key) {
  for (const first of run.classes) {
    const second = run.classes.find((other) => other !== first && pairKey(first, other) === key);
    if (second !== undefined) return [first, second];
  }
  return null;
}
