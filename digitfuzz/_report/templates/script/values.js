// The typed values of fields. _fields/_values.py reads them in the same way.

const isNumeral = (text) => /\p{Nd}/u.test(text);

/** In any script, the ten numerals follow each other from 0. */
function numberOf(numeral) {
  let before = 0;
  while (isNumeral(String.fromCodePoint(numeral.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

export const digitsIn = (value) => [...value].filter(isNumeral).map(numberOf);

/** Its sign, its digits, and where it has marks. Spaces, currency signs and what trails say nothing. */
function meaning(value) {
  const [lead, ...after] = value.replace(/\s/g, "").split(/\p{Nd}/u);
  const marks = after.slice(0, -1).map(Boolean);
  return JSON.stringify([/[-−–]/.test(lead), /[.,٫]$/.test(lead), digitsIn(value), marks, /\p{L}/u.test(value)]);
}

export const saySame = (one, other) => meaning(one) === meaning(other);
