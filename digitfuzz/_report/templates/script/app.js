// The frame of the page: the bar on top, the present view, and notices.

import { undecided } from "report/decisions.js";
import { addDialog } from "report/dialog.js";
import { h } from "report/dom.js";
import { guardGestures } from "report/gestures.js";
import { onKey } from "report/keys.js";
import { focusCard, resume } from "report/review.js";
import { followAddress, go, link, TO_CHECK } from "report/route.js";
import { flagged, hasFields, hasModel, rowsBy, run } from "report/run.js";
import { hasSpotCheck } from "report/spot-check.js";
import { live, state, watch } from "report/state.js";
import { confusionView } from "report/views/confusion.js";
import { copiesView } from "report/views/copies.js";
import { digitsView } from "report/views/digits.js";
import { finishView } from "report/views/finish.js";
import { modelView } from "report/views/model.js";
import { overviewView } from "report/views/overview.js";
import { spotView } from "report/views/spot.js";
import { stylesView } from "report/views/styles.js";
import { writersView } from "report/views/writers.js";
import { count } from "report/words.js";

const VIEWS = [
  { view: "overview", name: "Overview", draw: overviewView },
  { ...TO_CHECK, name: hasFields ? "Fields" : "Digits", draw: digitsView },
  hasSpotCheck && { view: "spot", name: "Spot check", draw: spotView },
  hasFields && { view: "digits", name: "Digits", draw: digitsView },
  { view: "confusion", name: "Confusion", draw: confusionView },
  { view: "styles", name: "Styles", draw: stylesView },
  run.writers.length && { view: "writers", name: "Writers", draw: writersView },
  rowsBy("group").size && { view: "copies", name: "Copies", draw: copiesView },
  hasModel && { view: "model", name: "Your model", draw: modelView },
  { view: "finish", name: "Finish", draw: finishView },
].filter(Boolean);

const presentView = () => VIEWS.find(({ view }) => view === state.route.view) ?? VIEWS[0];

function skipToDigits() {
  if (!document.querySelector(".card")) go(TO_CHECK);
  focusCard(state.queue[0]);
}

function tab(entry) {
  const node = link("a", { view: entry.view, verdict: entry.verdict }, entry.name);
  return watch(node, () => [presentView()], (present) => {
    node.setAttribute("aria-current", present === entry ? "page" : "false");
  });
}

function progress() {
  const left = undecided().length;
  if (flagged.length && !left) return ["0 left: ", link("a", { view: "finish" }, "Finish the review")];
  return [
    h("span", flagged.length ? `${count(left)} of ${count(flagged.length)} left` : "Nothing to check"),
    flagged.length > 0 && h("span.bar", h("i", { style: `width: ${100 - (100 * left) / flagged.length}%` })),
  ];
}

function storageWarning(stored) {
  return !stored && h("p.warning", { role: "alert" },
    "This browser cannot store your decisions, so they last only while the page is open. ",
    link("a", { view: "finish" }, "Download them"), " before you leave.");
}

resume();
followAddress();
document.body.replaceChildren(
  h("button.skip", { onclick: skipToDigits }, "Skip to the digits"),
  h("header.top",
    h("span.brand", "digit", h("span", "fuzz")),
    h("nav", { "aria-label": "Views" }, VIEWS.map(tab)),
    live(h("div.progress"), () => [state.decisions], progress),
  ),
  live(h("div"), () => [state.stored], storageWarning),
  live(h("main", { tabindex: -1 }), () => [presentView()], ({ draw }) => draw()),
  live(h("div.notice", { role: "status" }), () => [state.open === null && state.notice], (notice) =>
    notice && h("span", notice)),
);
addDialog();
guardGestures();
addEventListener("popstate", followAddress);
addEventListener("keydown", onKey);
