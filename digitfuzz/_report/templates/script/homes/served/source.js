// Served, any picture and any explanation is fetched from _review/_server.py when it is wanted.

import { run, unpack } from "report/unpack.js";

const TOKEN = new URLSearchParams(location.search).get("token");
const NOTHING = new Uint8Array([1, 0, 0, 0, 0, 0]); // a sheet with one empty picture

/** Rows mean something only in one analysis, so each request names it. */
export const addressOf = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token: TOKEN, edition: run.edition })}`;

/** Return the server's answer. An error has its message, and a `status` unless there was no answer. */
export async function request(path, { query, ...options } = {}) {
  const response = await fetch(addressOf(path, query), options);
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

const fetched = new Map();

export const hasPicture = (row, view = "portrait") => view === "portrait" || row < run.digitCount;

export function sheetOf(row, view) {
  const path = `picture/${view}/${row}`;
  if (!fetched.has(path)) fetched.set(path, request(path).then(unpack));
  return fetched.get(path).catch(() => fetched.delete(path) && NOTHING).then((sheet) => ({ sheet: sheet || NOTHING, slot: 0 }));
}

export const explainDigit = (row) => request(`digit/${row}`).catch(() => undefined);
export const explainPair = (first, second) => request("pair", { query: { first, second } }).catch(() => undefined);
