// A field: a number of several digits, whose value is typed. digit.js says what each name is for.

export const CASE = "field";
export const LABEL = "value";
export const SHAPE = "wide";
export const SCREENFUL = 15;
export const TYPING_HELP = "Type the value afresh";
export const SPECIALS = [{ key: "B", label: "blank", name: "Blank" }];

const MOST_DIGITS = 24; // as in _fields/_values.py

export function objection(value) {
  if (value === "blank") return null;
  const length = value.match(/\p{Nd}/gu)?.length;
  if (!length || /\p{L}/u.test(value)) return "A value needs digits, and can have no letters.";
  return length > MOST_DIGITS ? `A value can have ${MOST_DIGITS} digits at most.` : null;
}

export const offered = () => [];
export const draftOf = (value) => (value === null || value === "blank" ? "" : value);
export const screenOf = () => null;

/** A value may start with a sign or a point, which must not be lost on the way to its box. */
export const meaningOf = (key) => (/^[\p{Nd}.,+-]$/u.test(key) ? { start: key } : null);
