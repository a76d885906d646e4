// From decisions to a clean collection.

import { undoButton } from "report/buttons.js";
import { kindOf, undecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { download, reopen } from "report/review.js";
import { link, listOf } from "report/route.js";
import { run } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { intro } from "report/views/parts.js";
import { count, plural } from "report/words.js";

export function finishView() {
  const step = (title, ...content) => h("li.panel", h("h2", title), content);
  const command = (...lines) => h("pre", lines.join("\n"));
  return [
    intro("Finish", "Your decisions are only in this browser until you download them. Your data is never changed."),
    h("ol.steps",
      step("Download your corrections",
        live(h("div"), () => [state.decisions], tally),
        h("div.tools",
          enabled(h("button.main", { onclick: download }, "Download corrections.csv"), () => state.decisions.size + run.earlier.length),
          enabled(h("button", { onclick: takeAllBack }, "Take all back"), () => state.decisions.size),
          undoButton(),
        ),
      ),
      step("Analyse again, if you like",
        h("p", "Better labels make a better model, which may find more. DATA is the original data, with the options that you gave the first time, and RUN is this report's folder."),
        command("digitfuzz analyze DATA --corrections corrections.csv --out second-run", "digitfuzz compare RUN second-run"),
      ),
      step("Export the clean collection",
        h("p", "This writes a corrected copy, as a folder or an .npz file, with a log of the changes."),
        command("digitfuzz export DATA --corrections corrections.csv --out clean"),
      ),
    ),
  ];
}

const enabled = (button, read) => watch(button, () => [read()], (some) => (button.disabled = !some));

function takeAllBack() {
  const rows = [...state.decisions.keys()];
  if (confirm(`Take back this round's ${plural(rows.length, "decision")}?`)) reopen(rows);
}

function tally(decisions) {
  const kinds = [...decisions.values()].map(kindOf);
  const of = (kind) => count(kinds.filter((other) => other === kind).length);
  const left = undecided().length;
  return [
    h("p",
      `This round: ${of("keep")} kept, ${of("relabel")} relabelled, ${of("drop")} dropped. `,
      decisions.size > 0 && link("a", listOf({ progress: "decided" }), "Look them over"),
    ),
    run.earlier.length > 0 && h("p", `The file also holds ${plural(run.earlier.length, "decision")} from earlier rounds.`),
    left > 0 && h("p",
      link("a", listOf({ verdict: "flagged", progress: "undecided" }), `${plural(left, "flagged digit")} undecided`),
      ": left as labelled.",
    ),
  ];
}
