// The digits that the route lists: their count, cards, pages and selection.

import { button, decisionButtons, undoButton } from "report/buttons.js";
import { card } from "report/card.js";
import { awaitsDecision, isDecided } from "report/decisions.js";
import { h, roving } from "report/dom.js";
import { activeFilters, CASES, everyRow } from "report/filters.js";
import { CASE } from "report/kind.js";
import { select } from "report/review.js";
import { link, pageNumber, refined } from "report/route.js";
import { shapeOf } from "report/run.js";
import { live, state, update, watch } from "report/state.js";
import { count, plural } from "report/words.js";

export const cards = (rows) => h(`div.cards.${shapeOf(rows[0])}`, rows.map(card));

/** `arrange` lays out the rows of one page; `tools` go beside "Select all". */
export function digitList(arrange, ...tools) {
  return [
    h("div.list-head",
      live(h("p.status", { role: "status" }), () => [state.queue, state.decisions], status),
      live(h("div.tools"), () => [state.queue], (queue) => queue.length > 0 && [
        h("button", { onclick: () => select(queue) }, "Select all"),
        tools,
        undoButton(),
      ]),
    ),
    live(h("div.listed", { tabindex: -1 }), () => [state.queue, pageNumber(state.pages.length)], (queue, page) => [
      queue.length
        ? roving(h("div", arrange(queue.slice(state.pages[page - 1], state.pages[page]))), ".card a")
        : h("p.empty", `No ${noun()} fits. Take a filter away to see more.`),
      pager(page, state.pages.length),
    ]),
    selectionBar(),
  ];
}

const noun = () => (state.route.view === CASES ? CASE : "digit");

function status(queue) {
  const decided = queue.filter(isDecided).length;
  return [
    h("b", plural(queue.length, noun())),
    ` of ${count(everyRow({ view: `${noun()}s` }).length)}${decided ? `, ${count(decided)} decided` : ""} `,
    activeFilters(state.route).map(({ name, text }) =>
      link("a.chip", refined({ [name]: null }), { title: "Take this filter away" }, text)),
  ];
}

export function pager(page, pages) {
  const turn = (to, text) => to >= 1 && to <= pages && link("a.button", refined({ page: to }), text);
  return pages > 1 && h("nav.pager", { "aria-label": "Pages" },
    turn(page - 1, "Previous page"),
    h("span", `Page ${count(page)} of ${count(pages)}`),
    turn(page + 1, "Next page"),
  );
}

function selectionBar() {
  const [size, words] = [h("b"), h("span")];
  const box = h("input", { type: "checkbox", onchange: () => update({ replacing: box.checked }) });
  const replace = h("label.replace", box, words);
  const bar = h("section.selection", { "aria-label": "Decide the selection" },
    h("p", size, button("button", "Esc", () => select([]), "Clear"), replace),
    decisionButtons(() => [...state.selection]),
  );
  return watch(bar, () => [state.selection, state.decisions, state.replacing], (selection, _, replacing) => {
    const decided = selection.size - [...selection].filter(awaitsDecision).length;
    bar.hidden = !selection.size;
    size.textContent = `${count(selection.size)} selected`;
    replace.hidden = !decided || selection.size === 1;
    words.textContent = `Also change the ${count(decided)} already decided`;
    box.checked = replacing;
  });
}
