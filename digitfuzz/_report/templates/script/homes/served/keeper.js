// Served, each decision goes to the run's log at once, and the server says what to ask next.

import { download, lineOf } from "report/corrections.js";
import { answerOf, byRow, UNDO, withLines } from "report/decisions.js";
import { addressOf, request, sheetOf } from "report/home/source.js";
import { ask } from "report/questions.js";
import { run } from "report/run.js";
import { state, update } from "report/state.js";
import { unpackColumn } from "report/unpack.js";

const PATIENCE = 8000; // milliseconds
const RETRY = 2000;
const PREFETCHED = 12;
const [REFUSED, OUTDATED] = [400, 409];
const SILENT = "The server does not answer. If it has stopped, run the same command again.";

/** Lists of lines that are not yet on disk; and those that the belief being fetched may not know. */
const outbox = [];
let recent = [];
/** By row, the time under which the log has this tab's last decision. */
const written = new Map();
let [isSending, isThinking, isStale] = [false, false, false];

const body = (lines) => JSON.stringify(lines.map((line) => [line.id, answerOf(line), line.time]));

export function startKeeping() {
  update({ author: run.author, decisions: byRow(run.decisions) });
  think();
  addEventListener("focus", think); // another tab or server may have decided something
  // What still waits its turn when the tab closes is sent behind it.
  addEventListener("pagehide", () => outbox.length && navigator.sendBeacon(addressOf("decisions"), body(outbox.flat())));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    addFiles(event.dataTransfer.files);
  });
}

export function isDecidedElsewhere(row) {
  const own = state.decisions.get(row)?.find(({ author }) => author === state.author);
  const isOnItsWay = own?.id || recent.some((line) => line.row === row); // only this tab's lines have an id
  return state.decisions.has(row) && !isOnItsWay && own?.time !== written.get(row);
}

/** The correction that undoes another. The log remembers what stood before. */
export const reversal = (correction, before) => (correction === UNDO ? before : UNDO);

export function keepChanges(changes) {
  const lines = changes.map(lineOf);
  outbox.push(lines);
  recent = recent.concat(lines);
  const belief = state.belief && { ...state.belief, isCurrent: false };
  update({ decisions: withLines(state.decisions, lines, state.author), unsaved: outbox.flat().length, belief });
  send();
}

/** A request that takes too long is not given up, since it may yet be done. The page only says so. */
async function patiently(path, options) {
  const timer = setTimeout(() => update({ trouble: SILENT }), PATIENCE);
  try {
    return await request(path, options);
  } finally {
    clearTimeout(timer);
  }
}

/** One list at a time, so that they reach the log in order. */
async function send() {
  if (isSending) return;
  isSending = true;
  while (outbox.length) {
    try {
      const times = await patiently("decisions", { method: "POST", body: body(outbox[0]) });
      for (const { row, id } of outbox[0]) written.set(row, times[id]);
    } catch (error) {
      if (error.status !== REFUSED) {
        update({ trouble: error.status ? error.message : SILENT });
        await new Promise((resolve) => setTimeout(resolve, RETRY));
        continue;
      }
      alert(`That answer was not taken: ${error.message}`);
    }
    outbox.shift();
    update({ unsaved: outbox.flat().length, trouble: "" });
  }
  isSending = false;
  think();
}

/** Fetch the belief, and again if there have been decisions meanwhile. */
async function think() {
  isStale = true;
  if (isThinking) return;
  isThinking = true;
  while (isStale) {
    [isStale, recent] = [false, outbox.flat()];
    try {
      await believe(await patiently("belief"));
    } catch (error) {
      if (error.status === OUTDATED && !outbox.length) location.reload();
      else update({ trouble: error.status ? error.message : SILENT });
      setTimeout(think, RETRY);
      break;
    }
  }
  isThinking = false;
}

async function believe({ questions, decisions, columns, ...belief }) {
  for (const name of Object.keys(columns)) columns[name] = await unpackColumn(columns[name]);
  const changed = new Set(recent.map(({ row }) => row));
  for (const { row } of questions.slice(0, PREFETCHED)) sheetOf(row, "portrait");
  update({
    belief: { ...belief, columns, isCurrent: !recent.length },
    decisions: withLines(byRow(decisions), recent, state.author),
    questions: questions.filter(({ row }) => !changed.has(row)),
    batch: state.batch.filter(({ why }) => why === "picked" || belief.action === "ask"),
    trouble: outbox.length ? state.trouble : "",
  });
  ask();
}

/** For when the server cannot keep them. */
export const downloadDecisions = () =>
  update({ notice: `Downloaded ${download(outbox.flat(), state.author)}. Drop it on the next page.` });

/** Ask for something that takes a while, once every decision is on disk. Return what came of it. */
export async function order(path, body) {
  while (outbox.length && !state.trouble) await new Promise((resolve) => setTimeout(resolve, 50));
  if (outbox.length) return { error: "Some of your answers are not saved yet." };
  const answer = await request(path, { method: "POST", body }).catch((error) => ({ error: error.status ? error.message : SILENT }));
  think();
  return answer;
}

export async function addFiles(files) {
  if (!files.length) return;
  const form = new FormData();
  for (const file of files) form.append("files", file);
  const { said, error } = await order("corrections", form);
  if (error) alert(error);
  else update({ notice: said });
}
