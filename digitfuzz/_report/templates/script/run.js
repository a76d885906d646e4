// What follows from the run's data, and never changes.
//
// The page's rows are the run's digits, then its fields if it has any, and last whatever an earlier
// round took out of it. A case is what a person decides: a field in a run of fields, else a digit.

import { albums, digits, run } from "report/unpack.js";
import { saySame } from "report/values.js";

export { digits, run };

// Unreadable digits give nothing to look at, so they wait until after the likely wrong labels.
const urgency = digits.suspicion.map((value, row) => (digits.verdict[row] === "unreadable" ? Math.min(value, 0.5) : value));
const ranked = urgency.map((_, row) => row).sort((a, b) => urgency[b] - urgency[a]);

export const hasFields = run.fieldCount > 0;
export const isDigit = (row) => row < run.digitCount;
export const isRemoved = (row) => row >= run.digitCount + run.fieldCount;
export const isField = (row) => hasFields && !isDigit(row);

/** The rows of each kind, the most suspicious first. */
export const rows = ranked.filter(isDigit);
export const removed = ranked.filter(isRemoved);
export const cases = hasFields ? ranked.filter((row) => isField(row) && !isRemoved(row)) : rows;

export const caseOf = (row) => digits.field[row] ?? row;

/** A box that was meant to be empty is not suspect, and there is nothing to check in it. */
const isRightlyEmpty = (row) => digits.verdict[row] === "unreadable" && digits.suspicion[row] === 0;

export const isFlagged = (row) => digits.verdict[row] !== "clear" && !isRemoved(row) && !isRightlyEmpty(row);
export const flagged = cases.filter(isFlagged);

export const isInBand = (row) => digits.decision[row] > 0 && digits.decision[row] < 1;

/** Whether a digit is read otherwise than it is labelled. Either may be at fault. */
export function isContradicted(row) {
  const [label, predicted] = [digits.label[row], digits.predicted[row]];
  if (label === null || predicted === null) return false;
  return isField(row) ? !saySame(label, predicted) : label !== predicted;
}

/** A digit's label or, if it has none, its reading. */
export const classOf = (row) => digits.label[row] ?? digits.predicted[row];

/** The class that a digit might be instead. */
export const opponent = (row) => (isContradicted(row) ? digits.predicted[row] : digits.rival[row]);

export const hasPicture = (row, view = "portrait") => albums[view].slots[row] !== null;
export const hasAlbum = (view) => albums[view].sheets.length > 0;

const indexes = {};

/** A map from each value of a column to its digits, the most suspicious first. */
export function rowsBy(column) {
  if (!indexes[column]) {
    const index = new Map();
    for (const row of rows) {
      const value = digits[column][row];
      if (index.has(value)) index.get(value).push(row);
      else if (value !== null) index.set(value, [row]);
    }
    indexes[column] = index;
  }
  return indexes[column];
}

export const rowsWith = (column, value) => rowsBy(column).get(value) ?? [];

export const hasModel = digits.model_predicted.some((label) => label !== null);

/** A few of some rows that have pictures, those of the highest membership first. */
export function typical(some, most) {
  const pictured = some.filter((row) => hasPicture(row));
  return pictured.sort((a, b) => digits.membership[b] - digits.membership[a]).slice(0, most);
}

/** How the address names two classes, and back. */
export const pairKey = (first, second) => `${first}|${second}`;

export function pairOf(key) {
  for (const first of run.classes) {
    const second = run.classes.find((other) => pairKey(first, other) === key);
    if (second !== undefined) return [first, second];
  }
  return [];
}
