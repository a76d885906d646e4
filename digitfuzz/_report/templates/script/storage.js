// Decisions in the browser's storage, which all local files may share.
//
// A decision is filed under the collection's name, and under all that it was a decision about.
// Another run of the same data therefore finds those that still apply, and other data finds none.

import { earlierCorrection } from "report/decisions.js";
import { digits, rows, run } from "report/run.js";

const ITEM = `digitfuzz decisions: ${run.name}`;

const subject = (row) =>
  JSON.stringify([digits.id[row], digits.check[row], digits.label[row], earlierCorrection(row)]);

const read = () => new Map(JSON.parse(localStorage.getItem(ITEM)));

/** Return the stored decisions by row, or null if storage cannot be used. */
export function loadDecisions() {
  try {
    const stored = read();
    const ids = new Set([...stored.keys()].map((key) => JSON.parse(key)[0]));
    const known = rows.filter((row) => ids.has(digits.id[row]) && stored.has(subject(row)));
    return new Map(known.map((row) => [row, stored.get(subject(row))]));
  } catch {
    return null;
  }
}

/** Store changes, each a row with its correction or undefined. Return whether that worked. */
export function storeChanges(changes) {
  try {
    const stored = read(); // afresh, since another tab may have added to it
    for (const [row, correction] of changes) {
      if (correction === undefined) stored.delete(subject(row));
      else stored.set(subject(row), correction);
    }
    localStorage.setItem(ITEM, JSON.stringify([...stored]));
    return true;
  } catch {
    return false;
  }
}
