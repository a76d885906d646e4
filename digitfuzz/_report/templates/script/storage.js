// Decisions in the browser's storage. Chromium shares it among local files, and Firefox does not.
//
// A decision is filed under the collection's name, and under all that it was a decision about.
// Another run of the same data therefore finds those that still apply, and other data finds none.

import { earlierCorrection } from "report/decisions.js";
import { cases, digits, removed, run } from "report/run.js";

// Pages of digitfuzz 1.1 read and write the first item too, so its form is fixed.
const CORRECTIONS = `digitfuzz decisions: ${run.name}`;
const DRAWS = `digitfuzz draws: ${run.name}`;

const subject = (row) =>
  JSON.stringify([digits.id[row], digits.check[row], digits.label[row], earlierCorrection(row)]);

const read = (item) => new Map(JSON.parse(localStorage.getItem(item)));

/** Return the stored decisions by row, or null if storage cannot be used. */
export function loadDecisions() {
  try {
    const [corrections, draws] = [CORRECTIONS, DRAWS].map(read);
    const ids = new Set([...corrections.keys()].map((key) => JSON.parse(key)[0]));
    const known = [...cases, ...removed].filter((row) => ids.has(digits.id[row]) && corrections.has(subject(row)));
    const decision = (key) => ({ correction: corrections.get(key), ...draws.get(key) });
    return new Map(known.map((row) => [row, decision(subject(row))]));
  } catch {
    return null;
  }
}

/** Store changes, each a row with its decision or undefined. Return whether that worked. */
export function storeChanges(changes) {
  try {
    store(DRAWS, changes, ({ was, draw, margin }) => draw && { was, draw, margin });
    store(CORRECTIONS, changes, ({ correction }) => correction);
    return true;
  } catch {
    return false;
  }
}

function store(item, changes, partOf) {
  const stored = read(item); // afresh, since another tab may have added to it
  for (const [row, decision] of changes) {
    const part = decision && partOf(decision);
    if (part) stored.set(subject(row), part);
    else stored.delete(subject(row));
  }
  localStorage.setItem(item, JSON.stringify([...stored]));
}
