// The one state. It changes only through `update`, and the view follows it only through `watch`.

export const state = {
  /** What the address says: the view, its filters, sort and page, and the open digit's id. */
  route: {},
  /** The rows that the filters let through, in order; and where each page of them starts. */
  queue: [],
  pages: [0],
  /** The row that was opened from the list, and the one on screen, which may be its neighbour. */
  place: null,
  open: null,
  selection: new Set(),
  /** Whether a decision on the selection also replaces those that were made before. */
  replacing: false,
  /** This round's decision for each case: `{ correction }`; in a spot check, also `was`, `draw` and `margin`. */
  decisions: new Map(),
  /** What can be undone: the `row` that was on screen, and the decisions that were there `before`. */
  steps: [],
  /** The cases that were passed over in the spot check, and how many answers it pauses at. */
  skipped: new Set(),
  pause: 0,
  /** Whether the browser holds the decisions. */
  stored: true,
  /** What makes the name of their file unique, and whether it has been downloaded as they stand. */
  stamp: "",
  downloaded: false,
  /** The run's folder, if the reader has typed one. */
  folder: null,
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
