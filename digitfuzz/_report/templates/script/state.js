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
  /** Who is deciding, and by row, the decisions that stand: each a line of the corrections file. */
  author: "",
  decisions: new Map(),
  /** What can be undone: the `changes`, the corrections `before`, and what was on screen. */
  steps: [],
  /** What is worth asking, each `{ row, best, why }`; those that come next; and those on screen. */
  questions: [],
  batch: [],
  asked: [],
  /** The rows that were picked out of a screenful, and those that were passed over. */
  picked: new Set(),
  skipped: new Set(),
  /** From the server: how many labels are `left` wrong, the next `action`, and the best labels. */
  belief: null,
  /** How many decisions are not safely kept yet; and why not, if something has gone wrong. */
  unsaved: 0,
  trouble: "",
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

/** A place for what `draw` makes of something that takes a while to fetch. */
export function later(promise, draw) {
  const node = document.createElement("div");
  promise.then((value) => node.replaceChildren(...[draw(value)].flat(Infinity).filter(Boolean)));
  return node;
}
