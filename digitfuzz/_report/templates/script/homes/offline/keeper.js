// Offline, decisions are kept in the browser until they are downloaded.
//
// Each is an item of its own, filed under the collection's name and the case's id and picture. So
// tabs cannot overwrite each other, and a later run's page finds them, where a browser shares storage.

import { download, lineOf } from "report/corrections.js";
import { byRow, isDisputed, isToCheck, replaces, surelyWrong, UNDO, withLines } from "report/decisions.js";
import { hasPicture } from "report/home/source.js";
import { ask, questionsOn } from "report/questions.js";
import { cases, digits, removed, run } from "report/run.js";
import { state, update } from "report/state.js";

const AUTHOR = "digitfuzz author";
const PREFIX = `digitfuzz ${JSON.stringify(run.name)} `;
const itemOf = (row) => `${PREFIX}${digits.check[row]} ${digits.id[row]}`;
const rowOf = new Map([...cases, ...removed].map((row) => [itemOf(row), row]));
const earlier = byRow(run.decisions);

/** By row, the latest line of the corrections file; and the one that this tab wrote. */
const [lines, written] = [new Map(), new Map()];

/** Use the browser's storage, which may be denied or full. */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    update({ trouble: "This browser cannot store your decisions, so they last only while the page is open." });
  }
}

export function startKeeping() {
  // People who give no name must still be told apart.
  update({ author: `reviewer-${Math.random().toString(36).slice(2, 6)}` });
  withStorage((storage) => {
    rename(storage.getItem(AUTHOR) ?? state.author);
    for (const item of Object.keys(storage)) take(item, storage.getItem(item));
  });
  show();
  addEventListener("storage", ({ key, newValue }) => {
    take(key, newValue);
    show();
  });
}

function take(item, text) {
  if (rowOf.has(item) && text) lines.set(rowOf.get(item), { ...JSON.parse(text), row: rowOf.get(item) });
}

export function rename(author) {
  update({ author });
  withStorage((storage) => storage.setItem(AUTHOR, author));
  show();
}

export const isDecidedElsewhere = (row) => lines.get(row) !== written.get(row);

/** The correction that undoes another. Only a case's latest line is kept, so it is the one before. */
export const reversal = (_, before) => before;

export function keepChanges(changes) {
  const added = changes.map(lineOf);
  for (const line of added) {
    const last = lines.get(line.row);
    line.isOut = last && isNews(last) ? last.isOut : line.correction === UNDO;
    lines.set(line.row, line);
    written.set(line.row, line);
  }
  store(added);
  update({ unsaved: state.trouble ? state.unsaved + added.length : 0 });
  show();
}

const store = (some) => withStorage((storage) => some.map((line) => storage.setItem(itemOf(line.row), JSON.stringify(line))));

/** What the run already has, or has replaced, is not this page's to show or to hand in again. */
const isNews = (line) => !earlier.get(line.row)?.some((one) => one.time === line.time || replaces(one, line));

/** There is nothing to withdraw of a decision that never left the browser. */
export const ownLines = () => [...lines.values()].filter((line) => isNews(line) && (line.correction !== UNDO || line.isOut));

function show() {
  update({ decisions: withLines(earlier, ownLines(), state.author) });
  const open = cases.filter((row) => isToCheck(row) && !isDisputed(row)).sort((a, b) => digits.p_best_wrong[b] - digits.p_best_wrong[a]);
  const disputed = [...cases, ...removed].filter(isDisputed);
  const sure = surelyWrong().filter((row) => hasPicture(row)); // none is accepted unseen
  update({ questions: [...questionsOn(disputed, "dispute"), ...questionsOn(open, "doubt"), ...questionsOn(sure, "sure")] });
  ask();
}

export function downloadDecisions() {
  const own = ownLines();
  const name = download(own, state.author);
  for (const line of own) line.isOut = true;
  store(own);
  update({ unsaved: 0, notice: `Downloaded ${name}.` });
}
