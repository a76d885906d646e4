// Where the reader is. The address follows it, so that links, reload and Back all work.
//
// The history has an entry for each list, and at most one more on top of it for its open digit.
// Stepping, closing and opening another digit reuse that one, so Back never reopens a closed digit.

import { h } from "report/dom.js";
import { CASES, isList, matching, pageStarts } from "report/filters.js";
import { CASE } from "report/kind.js";
import { adoptBelief } from "report/questions.js";
import { digits, run } from "report/run.js";
import { state, update } from "report/state.js";

const RETRY = 1000; // milliseconds

/** Whether the present entry of the history lies on top of its list's own. */
let isOnTop = false;
let retry;

function address(route) {
  const given = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

const routeOf = (hash) => ({ view: run.firstView, ...Object.fromEntries(new URLSearchParams(hash.slice(1))) });
const closed = (route) => ({ ...route, digit: null, near: null });

function isSameList(one, other) {
  const [a, b] = [one, other].map((route) => address({ ...closed(route), page: null }).slice(1).split("&").sort());
  return a.join() === b.join();
}

function rowOf(id) {
  const row = id ? digits.id.indexOf(id) : -1;
  return row < 0 ? null : row;
}

/** Bring the state into line with a route. A list holds still while its digits are decided. */
function show(wanted) {
  const route = routeOf(address(wanted));
  const place = rowOf(route.digit);
  const changes = { route, place, open: place === null ? null : (rowOf(route.near) ?? place) };
  if (!isSameList(route, state.route)) {
    adoptBelief();
    const queue = isList(route) ? matching(route) : [];
    Object.assign(changes, { queue, pages: pageStarts(queue, route), selection: new Set(), notice: "" });
  }
  if (route.digit && place === null) changes.notice = `This run has no ${CASE} with the id ${route.digit}.`;
  update(changes);
}

/** Browsers refuse a run of quick calls, Safari by throwing. The address then catches up later. */
function record(method, route) {
  clearTimeout(retry);
  try {
    history[method]({ isOnTop }, "", address(route));
  } catch {
    // seen below
  }
  if (location.hash !== address(route)) retry = setTimeout(() => record(method, state.route), RETRY);
}

/** Go to a route. With `replace`, Back will skip the present one. */
export function go(route, { replace = false } = {}) {
  const wasOpen = state.open !== null;
  const staysInList = isSameList(route, state.route);
  if (replace || (staysInList && (wasOpen || (isOnTop && route.digit)))) {
    isOnTop &&= staysInList;
    record("replaceState", route);
  } else if (address(route) !== address(state.route)) {
    const isSpare = isOnTop && !wasOpen;
    isOnTop = false;
    if (!staysInList || !route.digit) record(isSpare ? "replaceState" : "pushState", closed(route));
    isOnTop = Boolean(route.digit);
    if (isOnTop) record("pushState", route);
  }
  show(route);
}

/** Follow the address: at the start, after Back and Forward, and when it is typed. */
export function followAddress() {
  const [left, route] = [state.route, routeOf(location.hash)];
  const cameOffTop = isOnTop && history.state?.isOnTop === false && isSameList(route, left);
  clearTimeout(retry);
  isOnTop = history.state?.isOnTop ?? false;
  if (!cameOffTop) {
    show(route);
    record("replaceState", route);
  } else if (left.near) {
    isOnTop = true;
    show({ ...left, near: null });
    record("pushState", state.route);
  } else {
    show(closed(left)); // on the page that the reader had reached
    record("replaceState", state.route);
    if (!left.digit) history.back(); // nothing was open, so this step alone would change nothing
  }
}

/** The present route with other filters. */
export const refined = (filters) => ({ ...closed(state.route), page: null, ...filters });

/** The route of the digits that pass some filters; and that of the cases. */
export const listOf = (filters) => ({ view: "digits", ...filters });
export const casesOf = (filters) => ({ view: CASES, ...filters });

/** The present page's number, within what there is. */
export const pageNumber = (pages) => Math.min(Math.max(parseInt(state.route.page, 10) || 1, 1), pages);

/** The present list with nothing open, turned to the page that holds a row. */
export function pageOf(row) {
  const at = state.queue.indexOf(row);
  if (at < 0) return closed(state.route);
  const page = state.pages.findLastIndex((start) => start <= at) + 1;
  return { ...closed(state.route), page: page > 1 && page };
}

/** `link("a.button", route, children...)` takes the same arguments as `h`, after the route. */
export function link(selector, route, ...rest) {
  const node = h(selector, ...rest);
  node.href = address(route);
  node.addEventListener("click", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const left = state.route;
    go(route);
    if (state.open !== null) return;
    // Another filter on the same list leaves the reader where they are.
    if (left.view !== route.view || (left.pair ?? null) !== (route.pair ?? null)) scrollTo(0, 0);
    else if (isSameList(left, route)) document.querySelector(".list-head")?.scrollIntoView();
    if (!node.isConnected) document.querySelector("main").focus({ preventScroll: true });
  });
  return node;
}

/** A link that opens a digit over the present list. */
export const digitLink = (selector, row, ...rest) =>
  link(selector, { ...closed(state.route), digit: digits.id[row] }, ...rest);

/** The route that shows another digit in place of the open one, which keeps its place in the list. */
export const beside = (row) => ({ ...state.route, near: row !== state.place && digits.id[row] });
