// The one state. It changes only through `update`, and the view follows it only through `watch`.

export const state = {
  /** What the address says: the view, its filters, sort and page, and the open digit's id. */
  route: {},
  /** The rows that the filters let through, in order; and where each page of them starts. */
  queue: [],
  pages: [0],
  /** The open digit's row, or null. */
  open: null,
  selection: new Set(),
  /** This round's correction for each decided row. */
  decisions: new Map(),
  /** For each step that can be undone, the corrections that its rows had before. */
  steps: [],
  /** Whether the browser holds the decisions, and those that were last downloaded. */
  stored: true,
  downloaded: null,
  /** What has just happened, in words. */
  notice: "",
};

const watchers = new Set();

/** Replace some fields. Their values are never changed in place, so `===` tells what is new. */
export function update(changes) {
  Object.assign(state, changes);
  for (const watcher of watchers) {
    if (watcher.node.isConnected) refresh(watcher);
    else watchers.delete(watcher);
  }
}

/** Call `apply` with the values of `read` now, and when they change, while `node` is in the page. */
export function watch(node, read, apply) {
  const watcher = { node, read, apply, seen: null };
  watchers.add(watcher);
  refresh(watcher);
  return node;
}

/** Fill `node` with what `draw` makes of the values of `read`, again whenever they change. */
export function live(node, read, draw) {
  return watch(node, read, (...values) => {
    node.replaceChildren(...[draw(...values)].flat(Infinity).filter(Boolean));
  });
}

function refresh(watcher) {
  const values = watcher.read();
  if (watcher.seen?.every((value, i) => value === values[i])) return;
  watcher.seen = values;
  watcher.apply(...values);
}
