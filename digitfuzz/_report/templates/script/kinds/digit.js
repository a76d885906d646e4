// A digit: one picture, whose label is one of a few classes. The page imports this as kind.js.

export const CASE = "digit";
export const LABEL = "label";
/** How its picture is laid out: "square" or "wide". */
export const SHAPE = "square";
export const SCREENFUL = 40;
export const TYPING_HELP = "Give that label, or the one whose button has that key";
/** Labels that have a word and a key of their own. */
export const SPECIALS = [];

/** Why a text is no label, or null if it is one. Any name makes a class. */
export const objection = () => null;

/** The labels to offer as buttons, of those that are in use. */
export const offered = (labels) => labels;

/** The text from which editing a label starts. */
export const draftOf = () => "";

/** Cases for which this is the same are confirmed on one screen. */
export const screenOf = (best) => best;

const isNumeral = (text) => /^\p{Nd}$/u.test(text);

/** In any script, the ten numerals follow each other from 0. */
function numberOf(numeral) {
  let before = 0;
  while (isNumeral(String.fromCodePoint(numeral.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

/**
 * What a key says: a whole `label`, the `start` of one that is to be typed, or nothing.
 * `labels` are in use now, and `classes` were when the page opened, so their keys never move.
 */
export function meaningOf(key, labels, classes) {
  if (!isNumeral(key)) return null;
  if (labels.some((label) => /^\p{Nd}./u.test(label))) return { start: key };
  if (labels.includes(key)) return { label: key };
  const namesake = labels.find((label) => isNumeral(label) && numberOf(label) === numberOf(key));
  if (namesake || classes.length < 2 || classes.some(isNumeral)) return { label: namesake ?? key };
  const label = classes.length <= 10 && classes[numberOf(key) - (classes.length === 10 ? 0 : 1)];
  return label ? { label } : { start: key };
}
