// Which digits a route lists, and in what order.

import { isDecided } from "report/decisions.js";
import { digits, isFlagged, isInBand, isMisread, opponent, pairOf, rows, run } from "report/run.js";
import { BLAMES } from "report/words.js";

const PAGE = 72; // few enough to draw at once, and whole rows at most widths

const equals = (column) => (value) => (row) => digits[column][row] === value;
const plain = (id) => id.trim().normalize().toLowerCase().replaceAll("\\", "/");
let plainIds;

/** Digits labelled as one of two classes, whose `other` class is the other. */
const between = (other) => (key) => {
  const [first, second] = pairOf(key);
  return (row) =>
    (digits.label[row] === first && other(row) === second) ||
    (digits.label[row] === second && other(row) === first);
};

const linkOf = (key) => run.findings[key.split(".")[0]]?.links[key.split(".")[1]];

/** Each filter makes a test of rows from its value in the address, and says what it does. */
const FILTERS = {
  q: {
    test(text) {
      plainIds ??= digits.id.map(plain);
      const wanted = plain(text);
      return (row) => plainIds[row].includes(wanted);
    },
    say: (text) => `id has “${text}”`,
  },
  verdict: {
    test: (verdict) => (verdict === "flagged" ? isFlagged : equals("verdict")(verdict)),
    say: (verdict) => (verdict === "flagged" ? "to check" : verdict),
  },
  label: { test: equals("label"), say: (label) => `labelled ${label}` },
  predicted: { test: equals("predicted"), say: (label) => `read as ${label}` },
  pair: { test: between(opponent), say: (key) => `between ${pairOf(key).join(" and ")}` },
  // The summary counts a test digit that cannot be read as an error, and so does its list.
  errors: {
    test: () => (row) => isMisread(row) || (digits.split[row] === "test" && digits.predicted[row] === null),
    say: () => "not read as labelled",
  },
  finding: {
    test(key) {
      const chosen = new Set(linkOf(key)?.rows);
      return (row) => chosen.has(row);
    },
    say: (key) => linkOf(key)?.words,
  },
  band: { test: () => isInBand, say: () => "in the band" },
  split: { test: equals("split"), say: (split) => `${split} split` },
  style: { test: equals("style"), say: (style) => `style ${style}` },
  writer: { test: equals("writer"), say: (writer) => `by ${writer}` },
  cause: { test: equals("cause"), say: (cause) => `picture: ${cause}` },
  blame: {
    test: (blame) => (["any", "failure"].includes(blame) ? (row) => digits.blame[row] !== null : equals("blame")(blame)),
    say: (blame) => `your model: ${BLAMES[blame]?.[0].toLowerCase() ?? "all its errors"}`,
  },
  confuses: {
    test: between((row) => digits.model_predicted[row]),
    say: (key) => `your model confuses ${pairOf(key).join(" and ")}`,
  },
  progress: {
    test: (progress) => (row) => isDecided(row) === (progress === "decided"),
    say: (progress) => progress,
  },
};

const rising = (column) => (a, b) => (digits[column][a] ?? 2) - (digits[column][b] ?? 2);
const falling = (column) => (a, b) => (digits[column][b] ?? -1) - (digits[column][a] ?? -1);

/** Orders other than that of suspicion, which also breaks their ties. */
export const SORTS = new Map([
  ["wrong", { name: "chance of a wrong label", compare: falling("p_wrong_label") }],
  ["misread", { name: "chance of a misreading", compare: falling("p_misread") }],
  ["decision", { name: "lowest decision", compare: rising("decision") }],
  ["unusual", { name: "least typical", compare: rising("membership") }],
  ["typical", { name: "most typical", compare: falling("membership") }],
  ["order", { name: "order in the data", compare: (a, b) => a - b }],
]);

const active = (route) => Object.keys(FILTERS).filter((name) => route[name]);

export const activeFilters = (route) =>
  active(route).map((name) => ({ name, text: FILTERS[name].say(route[name]) }));

export function matching(route) {
  let found = route.view === "copies" ? copies() : [...rows];
  for (const name of active(route)) found = found.filter(FILTERS[name].test(route[name]));
  if (SORTS.has(route.sort)) found.sort(SORTS.get(route.sort).compare);
  if (!route.q) return found;
  const wanted = plain(route.q);
  const isExact = (row) => plainIds[row] === wanted;
  return found.filter(isExact).concat(found.filter((row) => !isExact(row)));
}

/** Copies, group by group; first the groups with the most suspicious digit. */
function copies() {
  const all = rows.filter((row) => digits.group[row] !== null);
  const groups = [...new Set(all.map((row) => digits.group[row]))];
  const rank = new Map(groups.map((group, i) => [group, i]));
  return all.sort((a, b) => rank.get(digits.group[a]) - rank.get(digits.group[b]) || a - b);
}

/** Where each page starts. Copies stay together, unless they would fill a page of their own. */
export function pageStarts(queue, route) {
  const starts = [0];
  const partsCopies = (at) =>
    route.view === "copies" && digits.group[queue[at]] === digits.group[queue[at - 1]];
  for (let at = PAGE; at < queue.length; at++) {
    const length = at - starts.at(-1);
    if (length >= 2 * PAGE || (length >= PAGE && !partsCopies(at))) starts.push(at);
  }
  return starts;
}
