// The review: one question at a time, or a screenful to confirm.

import { bestWords, button, decisionButtons, undoButton } from "report/buttons.js";
import { answers, change } from "report/card.js";
import { DROP, decisionsOn } from "report/decisions.js";
import { h, roving } from "report/dom.js";
import { headline } from "report/explanation.js";
import { ending } from "report/home/views.js";
import { KEY_HELP } from "report/keys.js";
import { CASE, LABEL, SHAPE, screenOf } from "report/kind.js";
import { casePicture } from "report/picture.js";
import { ask, isScreenful, pick } from "report/questions.js";
import { bestOf, confirmScreenful, skip, targets } from "report/review.js";
import { digitLink } from "report/route.js";
import { digits } from "report/run.js";
import { live, state, update, watch } from "report/state.js";
import { count, plural } from "report/words.js";

const GLANCE = 500; // milliseconds before a screenful can be confirmed, so that none is unseen

const WHY = {
  doubt: `What is this ${CASE}?`,
  picked: `You picked this ${CASE} out. What is it?`,
  dispute: "People disagree. What is it?",
  contradicted: "All else speaks against this answer. What is it?",
};

export function askView() {
  const form = () => (isScreenful(state.asked) ? screenful : state.asked.length ? single : none);
  const view = h("div", live(h("div.ask"), () => [form()], (draw) => draw()), keyHelp());
  // Another kind of question starts afresh, once the page has finished drawing this one.
  return watch(view, () => [state.route.sure], () => queueMicrotask(() => {
    update({ asked: [], batch: [] });
    ask();
  }));
}

const keyHelp = () => h("details.help", h("summary", "Keys"), h("dl.keys", KEY_HELP.map(([key, what]) => [h("dt", h("kbd", key)), h("dd", what)])));

function single() {
  const asked = () => [state.asked[0]];
  return h("section.panel.single",
    live(h("div.question"), asked, (question) => question && h("div", { "data-row": question.row }, casePicture(question.row, digits.doubtful[question.row]))),
    h("div.answering",
      live(h("div.about", { "aria-live": "polite" }), asked, (question) => question && about(question)),
      decisionButtons(targets),
      h("div.tools", button("button", "S", skip, "Cannot tell"), undoButton()),
    ),
  );
}

function about({ row, why }) {
  const isKnown = digits.label[row] !== null || bestOf(row) !== null;
  return [
    h("h1", WHY[why]),
    isKnown ? headline(row, bestOf(row)) : h("p.quiet", `Type its ${LABEL}, in any script.`),
    live(h("div"), () => [JSON.stringify(decisionsOn(row))], () => answers(row)),
    digitLink("a", row, "More about it"),
  ];
}

function screenful() {
  return live(h("section.panel.screenful"), () => [state.asked], (asked) => {
    if (!isScreenful(asked)) return null;
    const [{ why, best }] = asked;
    const words = h("span");
    const confirm = button("button.main.confirm", "Enter", confirmScreenful, words);
    confirm.disabled = true;
    const cells = roving(h(`div.cells.${SHAPE}`, asked.map(cell)), "input");
    setTimeout(() => {
      confirm.disabled = false;
    }, GLANCE);
    queueMicrotask(() => {
      scrollTo(0, 0);
      cells.querySelector("input").focus({ preventScroll: true });
    });
    return [
      h("h1", screenOf(best) === null ? `Pick any whose ${LABEL} is wrong` : best === DROP ? `Pick any that is a ${CASE}` : ["Pick any that is not ", h("b", bestWords(best))]),
      h("p.quiet", why === "check" ? `So few ${LABEL}s look wrong that only a last check is left, of ${CASE}s drawn at random.` : `Their given ${LABEL}s look surely wrong.`),
      cells,
      h("div.tools", watch(confirm, () => [state.picked], ({ size }) => {
        words.textContent = size ? `Accept the other ${count(asked.length - size)}` : `Accept all ${count(asked.length)}`;
      }), undoButton()),
    ];
  });
}

function cell({ row, best }) {
  const box = h("input", { type: "checkbox", "aria-label": `Pick ${digits.id[row]}`, onchange: () => pick(row) });
  watch(box, () => [state.picked.has(row)], (isPicked) => {
    box.checked = isPicked;
  });
  return h("label.cell", { "data-row": row }, box, casePicture(row), screenOf(best) === null && h("span", change(row, best)));
}

function none() {
  function askAgain() {
    update({ skipped: new Set() });
    ask();
  }
  const isOver = () => state.questions.every(({ row }) => state.skipped.has(row));
  const skipped = () => state.questions.filter(({ row }) => state.skipped.has(row)).length;
  const read = () => [skipped(), isOver(), state.belief?.action, state.belief?.isCurrent];
  return live(h("div.ending"), read, (waiting, over) => [
    waiting > 0 && h("p.next", `You skipped ${plural(waiting, CASE)}. Drop what nobody could read.`, h("button", { onclick: askAgain }, "Ask them again")),
    over ? ending() : h("p.next", `No ${LABEL} that is surely wrong is left.`, h("a.button", { href: "#view=ask" }, "Go on with the review")),
    undoButton(),
  ]);
}
