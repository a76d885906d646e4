// Numbers as people read them, and what the page's terms mean.

import { digits, hasFields, run } from "report/run.js";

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

/** What a person decides in this run, and what the data says of it. */
export const CASE = hasFields ? "field" : "digit";
export const LABEL = hasFields ? "value" : "label";

/** Names in the order that people expect: 2 before 10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

export const SPLITS = { train: "Training digits, out of fold", test: "Test digits" };

export const VERDICTS = {
  mislabelled: `Its ${LABEL} is more likely wrong than right. Correct it, or keep it if the ${LABEL} stands.`,
  outlier: hasFields
    ? "Something in it is unlike any known digit. Drop it if it holds no number."
    : `It is unlike ${run.labelled ? "every known style" : "the digits that the reader knows"}. Drop it if it is not a digit at all.`,
  ambiguous: "It could be read in more than one way. Decide, or drop it if nobody could.",
  unreadable: "Nothing could be read in it. That is normal for an empty box on a form; otherwise the file may be damaged.",
  clear: run.labelled
    ? `Nothing was found against its ${LABEL}, or it was settled in an earlier round.`
    : "It was read without hesitation, or settled in an earlier round. A reading is not a checked label.",
  dropped: "It was dropped in an earlier round, and is not in this run. You can restore it.",
  moved: "An earlier round gave it a class that this run leaves out. You can restore it.",
};

export const BLAMES = {
  model: ["plain mistake", "The digit is clear and the label looks right. Train on more like these."],
  label: ["wrong label", "The label is probably wrong, so your model may well be right."],
  ambiguous: ["ambiguous digit", "The digit could be either of two classes."],
  picture: ["bad picture", "The picture is blank, damaged or unlike any digit."],
};

const LABELLED_TERMS = {
  "Read as": "The class that digitfuzz's own model gives a digit. An error is a digit that is not read as labelled: either the digit is misread or its label is wrong.",
  "Out of fold": "The training digits are split into parts, called folds, and each part is read by a model trained on the others. So no model has learnt by heart the label that it judges.",
  Rival: "The strongest class other than the digit's label.",
  Chances: "The probability that the label is wrong, and the probability that the model has misread the digit.",
  ...(digits.second_opinion.some((label) => label !== null) && {
    "Second opinion": "The reading of a model that was trained on other digits, and has never seen these labels.",
  }),
};

const UNLABELLED_TERMS = {
  "Read as": "The class that a model trained on other digits gives this one. Nobody has checked it.",
  Rival: "The strongest class other than the one that was read.",
};

export const TERMS = {
  ...(run.labelled ? LABELLED_TERMS : UNLABELLED_TERMS),
  "Fuzzy output": "The model's answer for a digit: a small range, centre ± spread, rather than one number.",
  Margin: "The centre of that range. It says how far the digit lies from the boundary between two classes. Near 0, it could go either way.",
  "Fuzzy band": "The digits whose range lies too near the boundary to choose between two classes.",
  Decision: "How far the output favours the digit's class over its rival: 1 wholly, 0 not at all, and in between inside the band.",
  Doubtful: "In the band, or read as the rival. Where a pair has few such digits, its explanation adds the nearest ones outside the band.",
  Flagged: "To be checked: any verdict other than clear.",
  Suspicion: "The order in which to check digits, from 1 down to 0. This is the score to act on.",
  Membership: "How typical a digit is of its class, from 0 to 1. A low one counts for less in training.",
  Style: "One way of writing a class, such as a 7 with a bar.",
  "Spot check": "A random draw that you read for yourself. It shows how many faults are left, which a review from the top of the list cannot.",
};
