// The address holds the view, so that links, reload and Back all work.

import { h } from "report/dom.js";
import { matching, pageStarts } from "report/filters.js";
import { digits } from "report/run.js";
import { state, update } from "report/state.js";

function address(route) {
  const given = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

const routeOf = (hash) => Object.fromEntries(new URLSearchParams(hash.slice(1)));
const listAddress = (route) => address({ ...route, digit: null, page: null });

/** Bring the state into line with the address. A list holds still while its digits are decided. */
export function followAddress() {
  const route = { view: "overview", ...routeOf(location.hash) };
  const row = route.digit ? digits.id.indexOf(route.digit) : -1;
  const changes = { route, open: row < 0 ? null : row };
  if (listAddress(route) !== listAddress(state.route)) {
    const queue = matching(route);
    Object.assign(changes, { queue, pages: pageStarts(queue, route), selection: new Set(), notice: "" });
  }
  if (route.digit && row < 0) changes.notice = `This run has no digit with the id ${route.digit}.`;
  update(changes);
}

/** Go to a route. With `replace`, Back will skip the present one. */
export function go(route, { replace = false } = {}) {
  if (address(route) !== location.hash) {
    history[replace ? "replaceState" : "pushState"](null, "", address(route));
  }
  followAddress();
}

/** The present route with other filters. */
export const refined = (filters) => ({ ...state.route, digit: null, page: null, ...filters });

/** The route of the digits that pass some filters. */
export const listOf = (filters) => ({ view: "digits", ...filters });

/** The present page's number, within what there is. */
export const pageNumber = (pages) => Math.min(Math.max(parseInt(state.route.page) || 1, 1), pages);

/** The present route, turned to the page that holds a row. */
export function pageOf(row) {
  const at = state.queue.indexOf(row);
  if (at < 0) return state.route;
  const page = state.pages.findLastIndex((start) => start <= at) + 1;
  return { ...state.route, page: page > 1 && page };
}

/** `link("a.button", route, children...)` takes the same arguments as `h`, after the route. */
export function link(selector, route, ...rest) {
  const node = h(selector, ...rest);
  node.href = address(route);
  node.addEventListener("click", (event) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(route);
    if (state.open !== null) return;
    scrollTo(0, 0);
    if (!node.isConnected) document.querySelector("main").focus({ preventScroll: true });
  });
  return node;
}

/** A link that opens a digit over the present list. */
export const digitLink = (selector, row, ...rest) =>
  link(selector, { ...state.route, digit: digits.id[row] }, ...rest);
