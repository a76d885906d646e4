// What a decision is, and the corrections file. datasets/_corrections.py reads that file.

import { digits, flagged, run } from "report/run.js";
import { state } from "report/state.js";

export const KEEP = "keep";
export const DROP = "drop";

/** The correction that gives a label. A class named like a decision needs a prefix. */
export const relabelling = (label) => (/^(keep|drop)$/i.test(label) ? `class:${label}` : label);
const labelOf = (correction) => correction.replace(/^class:(?=(keep|drop)$)/i, "");

const earlier = new Map(run.earlier.map((decision) => [decision.id, decision]));

/** The correction that this run was made with, if any. */
export const earlierCorrection = (row) => earlier.get(digits.id[row])?.correction;

export const correctionOf = (row) => state.decisions.get(row) ?? earlierCorrection(row);
export const isDecided = (row) => correctionOf(row) !== undefined;
export const undecided = () => flagged.filter((row) => !isDecided(row));

export const kindOf = (correction) => ([KEEP, DROP].includes(correction) ? correction : "relabel");

export function inWords(correction) {
  const words = { keep: "kept", drop: "dropped", relabel: `relabelled ${labelOf(correction)}` };
  return words[kindOf(correction)];
}

/** Earlier rounds with this one on top. To keep a relabelled digit is to keep its new label. */
export function correctionsFile() {
  const all = new Map(earlier);
  for (const [row, correction] of state.decisions) {
    const id = digits.id[row];
    if (correction !== KEEP || !earlier.has(id)) all.set(id, { id, correction, check: digits.check[row] });
  }
  const lines = [...all.values()].map(({ id, correction, check }) => [id, correction, check].map(cell));
  return ["id,correction,check", ...lines.map((cells) => cells.join(",")), ""].join("\n");
}

/** As datasets/_csv.py does: an apostrophe before what a spreadsheet would run, or a reader trim. */
function cell(text) {
  const safe = /^'*[=+\-@\p{White_Space}\x1c-\x1f]/u.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
