// Numbers as people read them, and what the page's terms mean.

const WHOLE = new Intl.NumberFormat("en");

export const count = (n) => WHOLE.format(n);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;

/** An estimate is never shown as a certainty. */
export function chance(p) {
  if (p < 0.001) return "under 0.1%";
  return p > 0.99 ? "over 99%" : percent(p);
}

export const SPLITS = { train: "Training digits, out of fold", test: "Test digits" };

export const VERDICTS = {
  mislabelled: "Its label is more likely wrong than right. Relabel it, or keep it if the label stands.",
  outlier: "It is unlike every way of writing its class. Drop it if it is not a digit at all.",
  ambiguous: "It could be either of two classes. Decide, or drop it if nobody could.",
  unreadable: "The file is damaged or blank. Drop it, or replace the file.",
  clear: "The model agrees with the label, or the digit was settled in an earlier round.",
};

export const BLAMES = {
  model: ["Plain mistakes", "The digit is clear and the label looks right. Train on more like these."],
  label: ["Wrong labels", "The label is probably wrong, so your model may well be right."],
  ambiguous: ["Ambiguous digits", "The digit could be either of two classes."],
  picture: ["Bad pictures", "The picture is blank, damaged or unlike any digit."],
};

export const TERMS = {
  "Read as": "The class that digitfuzz's own model gives a digit. That model had not seen the digit, so it cannot have learnt a wrong label by heart.",
  Rival: "The strongest class other than the digit's label.",
  "Fuzzy band": "The model's output is a small range rather than one number. A digit is in the band when that range is too near zero to choose between two classes. Most errors lie there.",
  Decision: "How far the output favours the label over the rival: 1 wholly, 0 not at all, and in between inside the band.",
  Suspicion: "The order in which to check digits, from 1 down to 0. Likely wrong labels come first, then doubtful and strange digits.",
  Membership: "How typical a digit is of its class, from 0 to 1. A low one counts for less in training.",
  Style: "One way of writing a class, such as a 7 with a bar. Strays are groups too small, or too mixed with another class, to be a style.",
};
