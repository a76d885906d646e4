// Which digits a route lists, and in what order.

import { isDecided, isDisputed, isToCheck } from "report/decisions.js";
import { CASE } from "report/kind.js";
import { cases, classOf, digits, isInBand, isMisread, pairOf, removed, rows, run, takenFor } from "report/run.js";
import { BLAMES } from "report/words.js";

const PAGE = 72; // few enough to draw at once, and whole rows at most widths

/** The view that lists the cases. */
export const CASES = `${CASE}s`;
export const isList = ({ view }) => [CASES, "digits", "copies"].includes(view);

export const plain = (id) => id.trim().normalize().toLowerCase().replaceAll("\\", "/");
let plainIds;

/** Digits of one of two classes, whose `other` class is the other. */
const between = (other) => (key) => {
  const [first, second] = pairOf(key) ?? [];
  return (row) =>
    (classOf(row) === first && other(row) === second) || (classOf(row) === second && other(row) === first);
};

const pairWords = (key) => pairOf(key)?.join(" and ") ?? `“${key}”`;

/** A wrong label is no fault of the user's model, and the tables do not count it as one. */
const isFailure = (row) => digits.blame[row] !== null && digits.blame[row] !== "label";

export const BLAME_NAMES = new Map([
  ["any", "differs from the label"],
  ["failure", "fails"],
  ...Object.entries(BLAMES).map(([blame, [name]]) => [blame, `${name}s`]),
]);

/**
 * Each filter says what it does, given its value in the address. It compares that value with its
 * own column, unless it has a `test` or the value is one of its `groups`.
 */
const FILTERS = {
  q: {
    test(text) {
      plainIds ??= digits.id.map(plain);
      const wanted = plain(text);
      return (row) => plainIds[row].includes(wanted);
    },
    say: (text) => `id has “${text}”`,
  },
  verdict: { say: (verdict) => verdict },
  label: { say: (label) => `labelled ${label}` },
  class: { say: (label) => `of class ${label}` },
  taken: { test: (label) => (row) => takenFor(row) === label, say: (label) => `taken for ${label}` },
  predicted: { say: (label) => `read as ${label}` },
  pair: { test: between((row) => digits.rival[row]), say: (key) => `between ${pairWords(key)}` },
  errors: { test: () => isMisread, say: () => "misread" },
  finding: {
    test(place) {
      const chosen = new Set(run.findings[place]?.rows);
      return (row) => chosen.has(row);
    },
    say: () => "of one finding",
  },
  band: { test: () => isInBand, say: () => "doubtful" },
  split: { say: (split) => `${split} split` },
  style: { say: (style) => `style ${style}` },
  rival: { say: (label) => `against ${label}` },
  writer: { say: (writer) => `by ${writer}` },
  cause: { say: (cause) => `picture: ${cause}` },
  blame: {
    groups: new Map([["any", (row) => digits.blame[row] !== null], ["failure", isFailure]]),
    say: (blame) => `your model: ${BLAME_NAMES.get(blame) ?? blame}`,
  },
  confuses: {
    test: between((row) => isFailure(row) && digits.predicted[row] !== null && digits.model_predicted[row]),
    say: (key) => `your model confuses ${pairWords(key)}`,
  },
  progress: {
    groups: new Map([["to check", isToCheck], ["disputed", isDisputed], ["decided", isDecided], ["undecided", (row) => !isDecided(row)]]),
    say: (progress) => progress,
  },
};

function testOf(name, value) {
  const { test, groups } = FILTERS[name];
  return test?.(value) ?? groups?.get(value) ?? ((row) => digits[name]?.[row] === value);
}

const rising = (column) => (a, b) => (digits[column][a] ?? 2) - (digits[column][b] ?? 2);
const falling = (column) => (a, b) => (digits[column][b] ?? -1) - (digits[column][a] ?? -1);

/** Orders other than that of suspicion, which also breaks their ties. */
export const SORTS = new Map([
  ["wrong", { name: "chance of a wrong label", column: "p_wrong_label", by: falling }],
  ["doubt", { name: "doubt about the best label", column: "p_best_wrong", by: falling }],
  ["decision", { name: "nearest another class", column: "decision", by: rising }],
  ["unusual", { name: "least typical", column: "membership", by: rising }],
  ["typical", { name: "most typical", column: "membership", by: falling }],
  ["order", { name: "order in the data", column: "id", by: () => (a, b) => a - b }],
]);

const active = (route) => Object.keys(FILTERS).filter((name) => route[name]);

export const activeFilters = (route) =>
  active(route).map((name) => ({ name, text: FILTERS[name].say(route[name]) }));

const listsCases = (route) => route.view === CASES;

/** The rows that a view lists when it has no filter. */
export function everyRow(route) {
  if (route.view === "copies") return copies();
  return listsCases(route) ? cases : rows;
}

/** What an earlier round took out of the run is listed only where it is asked for. */
const wantsRemoved = (route) =>
  listsCases(route) && Boolean(route.q || route.progress === "decided" || route.verdict === "removed");

function passing(route) {
  const pool = everyRow(route).concat(wantsRemoved(route) ? removed : []);
  return active(route).reduce((found, name) => found.filter(testOf(name, route[name])), pool);
}

export function matching(route) {
  const found = passing(route);
  const sort = SORTS.get(route.sort);
  if (sort) found.sort(sort.by(sort.column));
  if (!route.q) return found;
  const wanted = plain(route.q);
  const isExact = (row) => plainIds[row] === wanted;
  return found.filter(isExact).concat(found.filter((row) => !isExact(row)));
}

/**
 * Return how many rows each of some values of one filter would list, with the others as they are.
 * `listed` are those that the route lists.
 */
export function countsOf(route, listed, name, values) {
  const others = { ...route, [name]: null };
  // A list holds still while it is decided, so one of decided digits may be out of date.
  const rest = route[name] || route.progress ? passing(others) : listed;
  const tally = new Map();
  for (const row of rest) tally.set(digits[name]?.[row], (tally.get(digits[name]?.[row]) ?? 0) + 1);
  return values.map((value) => {
    const chosen = { ...route, [name]: value };
    if (wantsRemoved(chosen) !== wantsRemoved(others)) return passing(chosen).length;
    return FILTERS[name].groups?.has(value) ? rest.filter(testOf(name, value)).length : (tally.get(value) ?? 0);
  });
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
