// The spot check: what it asks, and what its answers say of the rest.
//
// _statistics/_spot_check.py has the method, and `estimator` follows its class Curves step by step.

import { DROP, isDecided, KEEP, labelOf } from "report/decisions.js";
import { cases, classOf, digits, hasFields, run } from "report/run.js";
import { state, update } from "report/state.js";
import { saySame } from "report/values.js";

/** It pauses after each so many answers. */
export const ROUND = 100;

const BIN = 0.02; // margins that are this alike are summed as one

const { drawn, curves, confidence } = run.spotCheck;
const draws = new Map(drawn.map(({ row, ...draw }) => [row, draw]));

export const hasSpotCheck = drawn.length > 0;
export const isSpotChecking = () => hasSpotCheck && state.route.view === "spot" && state.open === null;
export const drawOf = (row) => draws.get(row);

/** This round's answers, each a row with its decision, in the order drawn. */
export const answers = () =>
  [...state.decisions].filter(([, { draw }]) => draw).sort(([, a], [, b]) => a.draw - b.draw);

/**
 * The drawn cases that are still to be asked. One that the review has decided is asked all the
 * same: a review finds the wrong labels first, so leaving its digits out would bias the count.
 */
export const unasked = () =>
  [...draws.keys()].filter((row) => !state.decisions.get(row)?.draw && !state.skipped.has(row));

function isPaused() {
  const { length } = answers();
  return length > state.pause && length % ROUND === 0;
}

/** The case on screen, if there is one. */
export const asked = () => (isPaused() ? undefined : unasked()[0]);

export function skip() {
  if (asked() !== undefined) update({ skipped: new Set([...state.skipped, asked()]), notice: "" });
}

/** Whether an answer differs from the label or, where there is none, from the reading. */
export function differs([, { correction, was }]) {
  if (correction === KEEP || correction === DROP) return false;
  if (!hasFields) return labelOf(correction) !== was;
  return !saySame(correction, was);
}

/** The cases that could have been drawn, and that nobody has decided. */
export const unchecked = () => cases.filter((row) => digits.margin[row] !== null && !isDecided(row));

/** Return a function from some answers to the faults among `rows`: `{ estimate, low, high }`. */
export function estimator(rows) {
  const { means, variances } = moments(rows);
  const deviations = variances.map((variance) => Math.sqrt(variance) + 1e-9);
  const picked = pickedOut();
  const expected = moments(picked).means;
  const tail = (1 - confidence) / 2;
  return (some) => {
    const belief = beliefAfter(some);
    const chanceOfAtMost = (n) =>
      belief.reduce((sum, weight, i) => sum + weight * normal((n + 0.5 - means[i]) / deviations[i]), 0);
    const surplus = Math.round(belief.reduce((sum, weight, i) => sum + weight * (picked.length - expected[i]), 0));
    const quantile = (level) => Math.max(leastWhere((n) => chanceOfAtMost(n) >= level, rows.length) - surplus, 0);
    return { estimate: quantile(0.5), low: quantile(tail), high: quantile(1 - tail) };
  };
}

/**
 * A review that records only wrong labels leaves the right ones behind, and the curves would count
 * those as before. So what such a review found beyond their expectation is taken off.
 */
function pickedOut() {
  const reviewed = [...state.decisions].filter(([row, { draw }]) => !draw && digits.margin[row] !== null);
  const isRight = ([row, { correction }]) => correction === KEEP || labelOf(correction) === classOf(row);
  return reviewed.some(isRight) ? [] : reviewed.filter(([, { correction }]) => correction !== DROP).map(([row]) => row);
}

/** For each curve, the chance that a label with this margin is wrong. */
const chances = (margin) => curves.slope.map((slope, i) => 1 / (1 + Math.exp(slope * (margin - curves.midpoint[i]))));

/** For each curve, the mean and the variance of the number of faults. Like margins count as one. */
function moments(rows) {
  const sizes = new Map();
  for (const row of rows) {
    const place = Math.round(digits.margin[row] / BIN);
    sizes.set(place, (sizes.get(place) ?? 0) + 1);
  }
  const [means, variances] = [0, 0].map((zero) => curves.belief.map(() => zero));
  for (const [place, size] of sizes) {
    for (const [i, p] of chances(place * BIN).entries()) {
      means[i] += size * p;
      variances[i] += size * p * (1 - p);
    }
  }
  return { means, variances };
}

/** Bayes' rule, an answer at a time. To drop a digit says nothing of its label. */
function beliefAfter(some) {
  let { belief } = curves;
  for (const answer of some) {
    const [, { correction, margin }] = answer;
    if (correction === DROP) continue;
    const [p, isFault] = [chances(Number(margin)), differs(answer)];
    const weights = belief.map((weight, i) => weight * (isFault ? p[i] : 1 - p[i]));
    const total = weights.reduce((sum, weight) => sum + weight);
    belief = weights.map((weight) => weight / total);
  }
  return belief;
}

/** The least whole number that passes a test, or `most`, by bisection. */
function leastWhere(passes, most) {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The normal distribution function, within 0.0002. */
const normal = (z) => 1 / (1 + Math.exp(-z * (1.5976 + 0.070566 * z * z)));
