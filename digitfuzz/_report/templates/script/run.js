// What follows from the run's data, and never changes.

import { albums, digits, run } from "report/unpack.js";

export { digits, run };

// Unreadable digits give nothing to look at, so they wait until after the likely wrong labels.
const urgency = digits.suspicion.map((value, row) => (digits.verdict[row] === "unreadable" ? 0.5 : value));

/** Every row, the most suspicious first. */
export const rows = urgency.map((_, row) => row).sort((a, b) => urgency[b] - urgency[a]);

export const isFlagged = (row) => digits.verdict[row] !== "clear";
export const flagged = rows.filter(isFlagged);

export const isInBand = (row) => digits.decision[row] > 0 && digits.decision[row] < 1;
export const isMisread = (row) =>
  digits.predicted[row] !== null && digits.predicted[row] !== digits.label[row];

/** The class that a digit might be instead of its label. */
export const opponent = (row) => (isMisread(row) ? digits.predicted[row] : digits.rival[row]);

export const hasPicture = (row, view = "portrait") => albums[view].slots[row] !== null;

const indexes = {};

/** A map from each value of a column to its rows, the most suspicious first. */
export function rowsBy(column) {
  if (!indexes[column]) {
    const index = (indexes[column] = new Map());
    for (const row of rows) {
      const value = digits[column][row];
      if (index.has(value)) index.get(value).push(row);
      else if (value !== null) index.set(value, [row]);
    }
  }
  return indexes[column];
}

export const rowsWith = (column, value) => rowsBy(column).get(value) ?? [];

/** A run of two classes may be a pair from a larger collection. */
export const mayBeClass = (label) => run.classes.includes(label) || run.classes.length === 2;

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
