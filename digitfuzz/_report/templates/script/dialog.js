// The open digit: where it stands in the list, its explanation, and the buttons that decide it.

import { button, decisionButtons, undoButton } from "report/buttons.js";
import { wholeId } from "report/card.js";
import { isDecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { explanation } from "report/explanation.js";
import { CASE } from "report/kind.js";
import { closeDigit, step } from "report/review.js";
import { go, pageOf } from "report/route.js";
import { live, state, watch } from "report/state.js";
import { count } from "report/words.js";

/** Add the dialog to the page, which it must be in before it can open. */
export function addDialog() {
  const body = h("div.dialog-body", { tabindex: 0, autofocus: true });
  const dialog = h("dialog", { "aria-labelledby": "digit-title" },
    h("header",
      live(h("h2", { id: "digit-title" }), () => [state.open], (row) => row !== null && wholeId(row)),
      live(h("span.place"), () => [state.open, state.place, state.queue, state.decisions], place),
      stepButton(-1, `Previous ${CASE}`, "←"),
      stepButton(1, `Next ${CASE}`, "→"),
      button("button", "Esc", closeDigit,
        live(h("span"), () => [state.open === state.place], (isListed) => (isListed ? "Close" : "Back"))),
    ),
    live(body, () => [state.open], (row) => row !== null && explanation(row)),
    h("footer",
      decisionButtons(() => (state.open === null ? [] : [state.open])),
      h("div.last",
        live(h("span", { role: "status" }), () => [state.notice], (notice) => notice),
        undoButton(),
      ),
    ),
  );
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    closeDigit();
  });
  // A browser lets a page refuse only one Escape in a row, so the key is taken before it is one.
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) closeDigit();
  });
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && closeDigit());
  // However else the browser closes it, keys must not go on deciding a digit that is out of sight.
  dialog.addEventListener("close", () => !dialog.open && state.open !== null && go(pageOf(state.place)));
  document.body.append(dialog);
  watch(dialog, () => [state.open], (row) => {
    if (row === null) return dialog.close();
    if (!dialog.open) dialog.showModal();
    body.scrollTop = 0;
    if (!dialog.contains(document.activeElement) || document.activeElement.disabled) body.focus();
  });
}

function place(row, opened, queue) {
  if (row !== opened) return "a neighbour";
  const at = queue.indexOf(row);
  if (at < 0) return "";
  const left = queue.length - queue.filter(isDecided).length;
  return `${count(at + 1)} of ${count(queue.length)} · ${count(left)} left`;
}

function stepButton(places, name, arrow) {
  const node = h("button.step", { "aria-label": name, title: name, onclick: () => step(places) }, arrow);
  return watch(node, () => [state.place, state.queue], (row, queue) => {
    const at = queue.indexOf(row);
    node.disabled = at < 0 || queue[at + places] === undefined;
  });
}
