// The frame of the page: the bar on top, the present view, and notices.
//
// Two names stand for whichever script fits this page: kind.js for one of kinds/, and home/ for one
// of homes/, which are the two places that decisions are kept in.

import { labelsInUse } from "report/decisions.js";
import { addDialog } from "report/dialog.js";
import { h } from "report/dom.js";
import { CASES } from "report/filters.js";
import { guardGestures } from "report/gestures.js";
import { downloadDecisions, startKeeping } from "report/home/keeper.js";
import { finish, progress } from "report/home/views.js";
import { onKey } from "report/keys.js";
import { followAddress, link } from "report/route.js";
import { hasModel, rowsBy, run } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { askView } from "report/views/ask.js";
import { confusionView } from "report/views/confusion.js";
import { copiesView } from "report/views/copies.js";
import { digitsView } from "report/views/digits.js";
import { modelView } from "report/views/model.js";
import { overviewView } from "report/views/overview.js";
import { stylesView } from "report/views/styles.js";
import { writersView } from "report/views/writers.js";

const VIEWS = [
  { view: "overview", name: "Overview", draw: overviewView },
  { view: "ask", name: "Review", draw: askView },
  ...[...new Set([CASES, "digits"])].map((view) => ({ view, name: view[0].toUpperCase() + view.slice(1), draw: digitsView })),
  run.pairs.length && { view: "confusion", name: "Confusion", draw: confusionView },
  run.styleOrder.length && { view: "styles", name: "Styles", draw: stylesView },
  run.writers.length && { view: "writers", name: "Writers", draw: writersView },
  rowsBy("group").size && { view: "copies", name: "Copies", draw: copiesView },
  hasModel && { view: "model", name: "Your model", draw: modelView },
  { view: "finish", name: "Finish", draw: () => [h("h1", "Finish"), finish()] },
].filter(Boolean);

const presentView = () => VIEWS.find(({ view }) => view === state.route.view) ?? VIEWS[0];

function skipAhead() {
  (document.querySelector("main :is(.card a, .cell input, .main)") ?? document.querySelector("main")).focus();
}

function tab(entry) {
  const node = link("a", { view: entry.view }, entry.name);
  return watch(node, () => [presentView()], (present) => {
    node.setAttribute("aria-current", present === entry ? "page" : "false");
  });
}

function warning(trouble, unsaved) {
  return trouble && h("p.warning", { role: "alert" }, trouble, " ",
    unsaved > 0 && h("button", { onclick: downloadDecisions }, "Download what is not saved"));
}

startKeeping();
followAddress();
document.body.replaceChildren(
  h("button.skip", { onclick: skipAhead }, "Skip to the content"),
  h("header.top",
    h("span.brand", "digit", h("span", "fuzz")),
    h("nav", { "aria-label": "Views" }, VIEWS.map(tab)),
    live(h("p.progress"), () => [state.questions, state.belief, state.unsaved], progress),
  ),
  live(h("div.trouble"), () => [state.trouble, state.unsaved], warning),
  live(h("main", { tabindex: -1 }), () => [presentView()], ({ draw }) => draw()),
  live(h("div.notice", { role: "status" }), () => [state.open === null && state.notice], (notice) =>
    notice && h("span", notice)),
  live(h("datalist", { id: "labels" }), () => [JSON.stringify(labelsInUse())], () =>
    labelsInUse().map((value) => h("option", { value }))),
);
addDialog();
guardGestures();
addEventListener("popstate", followAddress);
addEventListener("keydown", onKey);
addEventListener("beforeunload", (event) => state.trouble && state.unsaved && event.preventDefault());
