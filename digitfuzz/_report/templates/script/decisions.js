// What a decision is, and what stands on each case.

import { offered, SPECIALS } from "report/kind.js";
import { caseOf, cases, digits, isRemoved, run } from "report/run.js";
import { state } from "report/state.js";
import { byName } from "report/words.js";

export const KEEP = "keep";
export const DROP = "drop";
/** It withdraws a person's own decision. */
export const UNDO = "undo";

/** The correction that gives a label. A class named like a decision needs a prefix. */
const relabelling = (label) => (/^(keep|drop|undo)$/i.test(label) ? `class:${label}` : label);
export const labelOf = (correction) => correction.replace(/^class:(?=(keep|drop|undo)$)/i, "");

export const kindOf = (correction) => ([KEEP, DROP].includes(correction) ? correction : "relabel");

/** The correction, with "keep" as the label that it confirms. */
export const answerOf = ({ correction, was }) => (correction === KEEP && was ? relabelling(was) : correction);

/** The log's decisions, by row. There "keep" is for the data's label, and here for the one that is shown. */
export const byRow = (decisions) =>
  Map.groupBy(decisions.map((one) => (one.was === digits.label[one.row] ? one : { ...one, correction: answerOf(one) })), ({ row }) => row);

// Here the run's label is somebody's answer, so to give it again is not to keep the data's.
const relabelled = byRow(run.decisions.filter(({ correction }) => kindOf(correction) === "relabel"));

/** The correction that says that a case has this label. */
export const labelling = (row, label) => (label === digits.label[row] && !relabelled.has(row) ? KEEP : relabelling(label));

/** The correction that accepts a best label, which may be to drop the case. */
export const accepting = (row, best) => (best === DROP ? DROP : best !== null && labelling(row, labelOf(best)));

/** Whether a decision was made in the knowledge of another. */
export const replaces = (later, { time }) => later.replaces.includes(time);

/** Some standing decisions, after a person has added these lines. datasets/_decisions.py has the rules. */
export function withLines(standing, lines, author) {
  const decisions = new Map(standing);
  for (const line of lines) {
    const stands = (one) => one.author !== author && !replaces(line, one) && one.correction !== line.correction;
    const left = (decisions.get(line.row) ?? []).filter(stands).concat(line.correction === UNDO ? [] : { ...line, author });
    if (left.length) decisions.set(line.row, left);
    else decisions.delete(line.row);
  }
  return decisions;
}

/** One decision; or several, if people disagree. */
export const decisionsOn = (row) => state.decisions.get(caseOf(row)) ?? [];
export const isDisputed = (row) => decisionsOn(row).length > 1;
export const isDecided = (row) => decisionsOn(row).length === 1;
export const ownCorrection = (row) => decisionsOn(row).find(({ author }) => author === state.author)?.correction;

/** The label that a case has by now. */
export function presentLabel(row) {
  const correction = isDecided(row) ? decisionsOn(row)[0].correction : KEEP;
  return kindOf(correction) === "relabel" ? labelOf(correction) : digits.label[caseOf(row)];
}

/** Whether a review stops here. What was taken out earlier is listed in order to be decided again. */
export const awaitsDecision = (row) => !isDecided(row) || (isRemoved(row) && decisionsOn(row)[0].correction === DROP);

export const isToCheck = (row) => isDisputed(row) || (!isDecided(row) && digits.to_check[caseOf(row)] === 1);

/** Whether a best label is known, and is not the given one. */
export const differs = (row, best) => best !== null && (digits.label[row] === null || best !== relabelling(digits.label[row]));

/** The undecided cases that have a label, and surely another best one. */
export const surelyWrong = () =>
  cases.filter((row) => digits.label[row] !== null && differs(row, digits.best[row]) && !isDecided(row) && !isToCheck(row));

/** The classes of the data, and those that people have named. */
export function labelsInUse() {
  const given = [...state.decisions.values()].flat().filter(({ correction }) => kindOf(correction) === "relabel");
  return offered([...new Set([...run.choices, ...given.map(({ correction }) => labelOf(correction))])]).sort(byName);
}

export function inWords(correction, row) {
  if (correction === UNDO) return "taken back";
  if (correction === KEEP) return isRemoved(row) ? "restored" : "kept";
  if (correction === DROP) return "dropped";
  return SPECIALS.some(({ label }) => label === correction) ? correction : `now ${labelOf(correction)}`;
}
