// Numbers as people read them, and what the page's terms mean.

import { CASE, LABEL } from "report/kind.js";

const WHOLE = new Intl.NumberFormat("en");

export const count = (n) => WHOLE.format(n);
export const nounFor = (n, noun) => (n === 1 ? noun : `${noun}s`);
export const plural = (n, noun) => `${count(n)} ${nounFor(n, noun)}`;
export const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;

/** An estimate is never shown as a certainty. */
export function chance(p) {
  if (p < 0.001) return "under 0.1%";
  return p > 0.99 ? "over 99%" : percent(p);
}

/** Names in the order that people expect: 2 before 10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

export const VERDICTS = {
  mislabelled: `Its ${LABEL} is more likely wrong than right.`,
  outlier: `It is unlike the others. Drop it if it is no ${CASE} at all.`,
  ambiguous: "It is doubtful or misread: it could be read in more than one way.",
  unreadable: "Nothing could be read in it: an empty box, or a damaged file.",
  clear: "Nothing was found against it, or a person has settled it.",
  removed: `A decision took it out of this run. Give it a ${LABEL} to restore it.`,
};

export const BLAMES = {
  model: ["plain mistake", "The digit is clear and the label looks right. Train on more like these."],
  label: ["wrong label", "The label is probably wrong, so your model may well be right."],
  ambiguous: ["ambiguous digit", "The digit could be either of two classes."],
  picture: ["bad picture", "The picture is blank, damaged or unlike any digit."],
};

export const BAND = "Doubtful digits are those in the band: too close to call.";
