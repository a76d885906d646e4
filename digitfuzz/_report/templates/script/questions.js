// Which question is on screen: one case, or a screenful that a person confirms at once.

import { isDecided, surelyWrong } from "report/decisions.js";
import { SCREENFUL, screenOf } from "report/kind.js";
import { digits, run } from "report/run.js";
import { state, update } from "report/state.js";

const BATCH = 10; // they are chosen to differ from each other, so they are asked together

export const isAsking = () => state.route.view === "ask" && state.open === null;
export const isScreenful = ([first]) => ["check", "sure"].includes(first?.why);

export const questionsOn = (rows, why) => rows.map((row) => ({ row, why, best: digits.best[row] }));

/** Take up the newest best labels. Only a new list or question does, so Accept gives what is shown. */
export function adoptBelief() {
  for (const [name, values] of Object.entries(state.belief?.columns ?? {})) {
    digits[name] = digits[name].map((old, row) => (row - run.firstCase in values ? values[row - run.firstCase] : old));
  }
}

// Only a review that knows of a decision can want it looked at again.
const isOpen = ({ row, why }) => !state.skipped.has(row) && (why === "contradicted" || why === "check" || !isDecided(row));

/** Put a question on screen, if none is there. */
export function ask() {
  if (state.asked.length) return;
  adoptBelief();
  const pool = (state.route.sure ? questionsOn(surelyWrong(), "sure") : state.questions).filter(isOpen);
  let batch = state.batch.filter(isOpen);
  if (!batch.length && isScreenful(pool)) {
    const [{ why, best }] = pool;
    const alike = pool.filter((other) => other.why === why && screenOf(other.best) === screenOf(best));
    return update({ asked: alike.slice(0, SCREENFUL), batch, picked: new Set() });
  }
  if (!batch.length) batch = pool.filter((question) => !isScreenful([question])).slice(0, BATCH);
  if (batch.length) update({ asked: batch.slice(0, 1), batch: batch.slice(1) });
}

/** Ask no more about some rows. Those that were picked out of a screenful come next, one by one. */
export function dismiss(rows) {
  const gone = new Set(rows);
  const rest = (questions) => questions.filter(({ row }) => !gone.has(row));
  const isOver = state.asked.length > rest(state.asked).length;
  const picked = isOver && isScreenful(state.asked) ? rest(state.asked).filter(({ row }) => state.picked.has(row)) : [];
  const batch = [...picked.map((question) => ({ ...question, why: "picked" })), ...rest(state.batch)];
  update({ questions: rest(state.questions), batch, asked: isOver ? [] : state.asked });
  ask();
}

export function pick(row) {
  const picked = new Set(state.picked);
  if (!picked.delete(row)) picked.add(row);
  update({ picked });
}
