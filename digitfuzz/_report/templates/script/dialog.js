// The open digit: where it stands in the list, its explanation, and the buttons that decide it.

import { button, decisionButtons, undoButton } from "report/buttons.js";
import { shortId } from "report/card.js";
import { isDecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { explanation } from "report/explanation.js";
import { closeDigit, step } from "report/review.js";
import { live, state, watch } from "report/state.js";
import { count } from "report/words.js";

/** Add the dialog to the page, which it must be in before it can open. */
export function addDialog() {
  const body = h("div.dialog-body", { tabindex: 0, autofocus: true });
  const dialog = h("dialog", { "aria-labelledby": "digit-title" },
    h("header",
      live(h("h2", { id: "digit-title" }), () => [state.open], (row) => row !== null && shortId(row)),
      live(h("span.place"), () => [state.open, state.queue, state.decisions], place),
      stepButton(-1, "Previous digit", "←"),
      stepButton(1, "Next digit", "→"),
      button("button", "Esc", closeDigit, "Close"),
    ),
    live(body, () => [state.open], (row) => row !== null && explanation(row)),
    h("footer",
      decisionButtons(() => (state.open === null ? [] : [state.open]), "classes-for-digit"),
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
  dialog.addEventListener("mousedown", ({ target }) => target === dialog && closeDigit());
  document.body.append(dialog);
  watch(dialog, () => [state.open], (row) => {
    if (row === null) return dialog.close();
    if (!dialog.open) dialog.showModal();
    body.scrollTop = 0;
    if (!dialog.contains(document.activeElement)) body.focus();
  });
}

function place(row, queue) {
  const at = queue.indexOf(row);
  if (at < 0) return "not in this list";
  const left = queue.length - queue.filter(isDecided).length;
  return `${count(at + 1)} of ${count(queue.length)} · ${count(left)} left`;
}

function stepButton(places, name, arrow) {
  const node = h("button", { "aria-label": name, title: name, onclick: () => step(places) }, arrow);
  return watch(node, () => [state.open, state.queue], (row, queue) => {
    const at = queue.indexOf(row);
    node.disabled = at < 0 || queue[at + places] === undefined;
  });
}
