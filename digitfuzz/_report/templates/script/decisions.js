// What a decision is, and which can be made.

import { caseOf, digits, flagged, hasFields, isRemoved, run } from "report/run.js";
import { state } from "report/state.js";
import { digitsIn } from "report/values.js";

export const KEEP = "keep";
export const DROP = "drop";
/** Of a field: nothing is written in it. */
export const BLANK = "blank";

/** The correction that gives a label. A class named like a decision needs a prefix. */
const relabelling = (label) => (/^(keep|drop)$/i.test(label) ? `class:${label}` : label);
export const labelOf = (correction) => correction.replace(/^class:(?=(keep|drop)$)/i, "");

/** The correction that says that a case has this label. */
export const labelling = (row, label) => (label === digits.label[row] ? KEEP : relabelling(label));

/** Why the corrections file could not give this label, or null if it can. */
export function objection(label) {
  if (!hasFields) return run.choices.includes(label) ? null : `Your data has no class ${label}.`;
  const { length } = digitsIn(label);
  if (!length || /\p{L}/u.test(label)) return "A value needs digits, and can have no letters.";
  return length > run.longestValue ? `A value can have ${run.longestValue} digits at most.` : null;
}

/** The decisions that this run was made with, by id. */
export const earlier = new Map(run.earlier.map((decision) => [decision.id, decision]));
export const earlierCorrection = (row) => earlier.get(digits.id[caseOf(row)])?.correction;

export const isDecidedNow = (row) => state.decisions.has(caseOf(row));
export const correctionOf = (row) => state.decisions.get(caseOf(row))?.correction ?? earlierCorrection(row);
export const isDecided = (row) => correctionOf(row) !== undefined;
export const undecided = () => flagged.filter((row) => !isDecided(row));

/** Whether a review stops here. What was taken out earlier is listed in order to be decided again. */
export const awaitsDecision = (row) => !(isRemoved(row) ? isDecidedNow(row) : isDecided(row));

export const kindOf = (correction) => ([KEEP, DROP].includes(correction) ? correction : "relabel");

export function inWords(correction, row) {
  if (correction === KEEP) return isRemoved(row) ? "restored" : "kept";
  if (correction === DROP) return "dropped";
  if (hasFields) return correction === BLANK ? "blank" : `corrected to ${correction}`;
  return `${run.labelled ? "relabelled" : "labelled"} ${labelOf(correction)}`;
}
