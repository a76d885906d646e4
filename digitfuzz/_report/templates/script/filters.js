// Which digits a route lists, and in what order.

import { isDecided } from "report/decisions.js";
import { cases, classOf, digits, hasFields, isContradicted, isFlagged, isInBand, opponent, pairKey, pairOf, removed, rows, run } from "report/run.js";
import { BLAMES } from "report/words.js";

const PAGE = 72; // few enough to draw at once, and whole rows at most widths

export const plain = (id) => id.trim().normalize().toLowerCase().replaceAll("\\", "/");
let plainIds;

/** Digits of one of two classes, whose `other` class is the other. */
const between = (other) => (key) => {
  const [first, second] = pairOf(key);
  return (row) =>
    (classOf(row) === first && other(row) === second) || (classOf(row) === second && other(row) === first);
};

/** A link of one of the findings, by its place: "2.0". */
function linkOf(key) {
  const [finding, link] = key.split(".").map(Number);
  return run.findings[finding]?.links[link];
}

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
  verdict: {
    groups: new Map([["flagged", isFlagged]]),
    say: (verdict) => (verdict === "flagged" ? "to check" : verdict),
  },
  label: { say: (label) => `labelled ${label}` },
  predicted: { say: (label) => `read as ${label}` },
  pair: { test: between(opponent), say: (key) => `between ${pairOf(key).join(" and ")}` },
  errors: {
    test: (kind) => (row) => isContradicted(row) && !(kind === "misread" && digits.verdict[row] === "mislabelled"),
    say: (kind) => (kind === "misread" ? "misread, with a label that looks right" : "not read as labelled"),
  },
  doubtful: {
    test(key) {
      const sides = run.explainedPairs.flatMap(({ directions }) => directions);
      const chosen = new Set(sides.find(({ label, rival }) => pairKey(label, rival) === key)?.doubtful);
      return (row) => chosen.has(row);
    },
    say: (key) => `doubtful ${pairOf(key)[0]}, against ${pairOf(key)[1]}`,
  },
  finding: {
    test(key) {
      const chosen = new Set(linkOf(key)?.rows);
      return (row) => chosen.has(row);
    },
    say: (key) => linkOf(key)?.words,
  },
  band: { test: () => isInBand, say: () => "in the band" },
  split: { say: (split) => `${split} split` },
  style: { say: (style) => `style ${style}` },
  rival: { say: (label) => `against ${label}` },
  writer: { say: (writer) => `by ${writer}` },
  cause: { say: (cause) => `picture: ${cause}` },
  blame: {
    groups: new Map([["any", (row) => digits.blame[row] !== null], ["failure", isFailure]]),
    say: (blame) => `your model: ${BLAME_NAMES.get(blame)}`,
  },
  confuses: {
    test: between((row) => isFailure(row) && digits.predicted[row] !== null && digits.model_predicted[row]),
    say: (key) => `your model confuses ${pairOf(key).join(" and ")}`,
  },
  progress: {
    groups: new Map([["decided", isDecided], ["undecided", (row) => !isDecided(row)]]),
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
  ["misread", { name: "chance of a misreading", column: "p_misread", by: falling }],
  ["decision", { name: "lowest decision", column: "decision", by: rising }],
  ["unusual", { name: "least typical", column: "membership", by: rising }],
  ["typical", { name: "most typical", column: "membership", by: falling }],
  ["order", { name: "order in the data", column: "id", by: () => (a, b) => a - b }],
]);

const active = (route) => Object.keys(FILTERS).filter((name) => route[name]);

export const activeFilters = (route) =>
  active(route).map((name) => ({ name, text: FILTERS[name].say(route[name]) }));

const listsCases = (route) => route.view !== "copies" && (route.view === "fields") === hasFields;

/** The rows that a view lists when it has no filter. */
export function everyRow(route) {
  if (route.view === "copies") return copies();
  return listsCases(route) ? cases : rows;
}

/** What an earlier round took out of the run is listed only where it is asked for. */
const wantsRemoved = (route) =>
  listsCases(route) && Boolean(route.q || route.progress === "decided" || ["dropped", "moved"].includes(route.verdict));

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
