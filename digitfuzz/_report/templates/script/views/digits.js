// The list of digits or of fields, with its filters.

import { h } from "report/dom.js";
import { BLAME_NAMES, countsOf, everyRow, matching, plain, SORTS } from "report/filters.js";
import { cards, digitList } from "report/list.js";
import { go, link, refined } from "report/route.js";
import { digits, hasModel, removed, run } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { pairPanel } from "report/views/pair.js";
import { menu, search } from "report/views/parts.js";
import { byName, count, VERDICTS } from "report/words.js";

const HINT = "Open one to see why it is here, or tick several to decide them at once.";

export function digitsView() {
  const all = everyRow(state.route);
  const has = (column) => all.some((row) => digits[column][row] !== null);
  const sorts = [...SORTS].filter(([, { column }]) => has(column)).map(([value, { name }]) => [value, name]);
  return [
    h("h1.unseen", `All ${state.route.view}`),
    live(h("div"), () => [state.route.pair], (pair) => pair && pairPanel(pair)),
    h("div.filters",
      search("q", "Find an id", digits.id[all[0]], openFound),
      filter("verdict", "Verdict", same(verdicts(all))),
      filter("progress", "Progress", same(["to check", "disputed", "undecided", "decided"])),
      menu("sort", "First by", [["", "suspicion"], ...sorts]),
    ),
    h("details", h("summary", "More filters"), h("div.filters", moreFilters(all))),
    live(h("p.hint"), () => [state.route.verdict, state.queue], hint),
    digitList(cards),
  ];
}

const same = (values) => values.map((value) => [value, value]);

function verdicts(all) {
  const found = new Set([...all, ...removed].map((row) => digits.verdict[row]));
  return Object.keys(VERDICTS).filter((verdict) => found.has(verdict));
}

function moreFilters(all) {
  const found = (column) =>
    same([...new Set(all.map((row) => digits[column][row]))].filter((value) => value !== null).sort(byName));
  const styles = run.styles.filter(({ size }) => size).map(({ sphere, label, coherent }) =>
    [sphere, `${sphere}: ${coherent ? "a kind of" : "no style, among"} ${label}`]);
  return [
    state.route.view === "digits" && [
      filter("label", "Label", found("label")),
      filter("predicted", "Read as", found("predicted")),
      filter("style", "Style", styles),
      hasModel && filter("blame", "Your model", [...BLAME_NAMES]),
    ],
    filter("split", "Split", found("split")),
    filter("writer", "Writer", found("writer")),
    filter("cause", "Picture", found("cause")),
  ];
}

/** A menu whose every option says how many it would list. */
function filter(name, title, options) {
  if (!options.length) return null;
  const node = menu(name, title, [["", "any"], ...options]);
  const [, ...nodes] = node.querySelectorAll("option");
  const followsDecisions = () => name === "progress" || state.route.progress;
  return watch(node, () => [state.queue, followsDecisions() && state.decisions], () => {
    const counts = countsOf(state.route, state.queue, name, options.map(([value]) => value));
    for (const [i, [, text]] of options.entries()) nodes[i].textContent = `${text} (${count(counts[i])})`;
  });
}

/** The present search among all the digits. */
const unfiltered = () => ({ view: state.route.view, q: state.route.q });

function hint(verdict, queue) {
  const hidden = state.route.q ? matching(unfiltered()).length - queue.length : 0;
  if (hidden) return [`The other filters hide ${count(hidden)} with such an id. `, link("a", unfiltered(), "Search without them")];
  return run.findings[state.route.finding]?.text ?? (Object.hasOwn(VERDICTS, verdict) ? VERDICTS[verdict] : HINT);
}

/** Open the digit that has just this id, whatever the filters; or else the first one found. */
function openFound() {
  const [best] = matching(unfiltered());
  const isExact = best !== undefined && plain(digits.id[best]) === plain(state.route.q ?? "");
  const row = isExact ? best : (state.queue[0] ?? best);
  if (row !== undefined) go(refined({ digit: digits.id[row] }));
}
