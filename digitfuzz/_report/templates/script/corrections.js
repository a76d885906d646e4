// The corrections file, which datasets/_corrections.py reads: writing it, and reading it back.

import { BLANK, DROP, earlier, KEEP, labelling, labelOf, objection } from "report/decisions.js";
import { cases, digits, hasFields, isRemoved, removed } from "report/run.js";
import { state } from "report/state.js";

const COLUMNS = ["id", "correction", "check", "was", "draw", "margin"];

/** The time, and a few letters at random. A browser would number a second file of the same name. */
export function newStamp() {
  const local = new Date(Date.now() - 60_000 * new Date().getTimezoneOffset());
  const [day, time] = local.toISOString().replace(/[-:]/g, "").split(/[T.]/);
  return `${day}-${time}-${Math.random().toString(36).slice(2, 5)}`;
}

export const fileName = (stamp) => `corrections-${stamp}.csv`;

/** Earlier rounds, with this one on top. */
export function correctionsFile() {
  const lines = new Map(earlier);
  for (const [row, decision] of state.decisions) lines.set(digits.id[row], lineOf(row, decision));
  const cells = [...lines.values()].map((line) => COLUMNS.map((name) => (name === "margin" ? line.margin : toCell(line[name] ?? ""))));
  return [COLUMNS, ...cells].map((line) => `${line.join(",")}\n`).join("");
}

function lineOf(row, decision) {
  const before = earlier.get(digits.id[row]);
  // To keep a relabelled digit is to keep its new label.
  if (before && decision.correction === KEEP && !isRemoved(row)) return before;
  // The answer of a spot check stays about the label that it judged.
  if (before?.draw) return { ...before, correction: decision.correction };
  return { id: digits.id[row], check: digits.check[row], was: digits.label[row], ...decision };
}

/** As datasets/_tables.py does: an apostrophe before what a spreadsheet would run, or a reader trim. */
function toCell(text) {
  const safe = isRisky(text) ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function fromCell(cell) {
  const text = cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell;
  return text.startsWith("'") && isRisky(text) ? text.slice(1) : text;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four as spaces
const isRisky = (text) => /^'*[=+\-@\p{White_Space}\x1c-\x1f]/u.test(text);

/**
 * Return the `changes` that a download adds to this run, and how many of its lines are `foreign`:
 * about other data. Return null if the text is not a download.
 */
export function readCorrections(text) {
  const [names, ...lines] = parse(text);
  if (!COLUMNS.slice(0, 3).every((name) => names?.includes(name))) return null;
  const rowOf = new Map([...cases, ...removed].map((row) => [digits.id[row], row]));
  const changes = [];
  let foreign = 0;
  for (const cells of lines) {
    const line = Object.fromEntries(names.map((name, i) => [name, cells[i]]));
    if (!line.correction || line.correction === earlier.get(line.id)?.correction) continue;
    const row = rowOf.get(line.id);
    const correction = row !== undefined && line.check === digits.check[row] && correctionFrom(line, row);
    const drawn = line.draw && { was: line.was, draw: line.draw, margin: line.margin };
    if (correction) changes.push([row, { correction, ...drawn }]);
    else foreign++;
  }
  return { changes, foreign };
}

function correctionFrom({ correction, was }, row) {
  if (correction === KEEP) return was ? labelling(row, was) : KEEP;
  if (correction === DROP || (hasFields && correction === BLANK)) return correction;
  return !objection(labelOf(correction)) && labelling(row, labelOf(correction));
}

function parse(text) {
  const lines = [[]];
  for (const [, cell, end] of text.matchAll(/("(?:[^"]|"")*"|[^,\r\n]*)(,|\r?\n|$)/g)) {
    lines.at(-1).push(fromCell(cell));
    if (end !== ",") lines.push([]);
  }
  return lines.filter((cells) => cells.some(Boolean));
}
