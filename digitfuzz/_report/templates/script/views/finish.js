// From decisions to a clean collection.

import { undoButton } from "report/buttons.js";
import { fileName } from "report/corrections.js";
import { kindOf, undecided } from "report/decisions.js";
import { h } from "report/dom.js";
import { download, reopen, upload } from "report/review.js";
import { casesOf, link } from "report/route.js";
import { digits, hasFields, removed, run } from "report/run.js";
import { command, runFolder } from "report/shell.js";
import { answers } from "report/spot-check.js";
import { live, state, update, watch } from "report/state.js";
import { intro } from "report/views/parts.js";
import { CASE, count, LABEL, plural } from "report/words.js";

const STAMP = /-\d{8}-\d{6}-\w+$/; // as newStamp makes it

export function finishView() {
  const step = (title, ...content) => h("li.panel", h("h2", title), content);
  const commands = (name) => live(h("div"), () => [state.stamp, state.folder], (stamp) =>
    commandBox((run.canRepeat ? shellCommands : pythonCommands)(names(runFolder(), stamp))[name]));
  return [
    intro("Finish", "Your decisions are only in this browser until you download them. Your data is never changed."),
    h("ol.steps",
      step("Download your corrections",
        live(h("div"), () => [state.decisions], tally),
        h("div.tools",
          enabled(h("button.main", { onclick: download }, "Download the corrections"), () => state.decisions.size + run.earlier.length),
          enabled(h("button", { onclick: takeAllBack }, "Take all back"), () => state.decisions.size),
          undoButton(),
        ),
        live(h("p"), () => [state.stamp, state.downloaded], whereToRun),
        folderField(),
      ),
      step("Analyse again, if you like",
        h("p", "This makes a new run beside this one, with the same data and options and with your decisions. It counts the spot check's answers, and may find more to check."),
        commands("again"),
      ),
      step(run.labelled ? "Export the clean collection" : "Export the labelled collection",
        h("p", "This writes a copy beside the run, with a log of the changes."),
        commands("export"),
      ),
    ),
    h("section.panel.carry",
      h("h2", "Go on from a download"),
      h("p", "Decisions that you made in another browser, or in Firefox on the page of another run, are not here. Open their file to add them."),
      h("input", { type: "file", accept: ".csv", "aria-label": "Open a corrections file", onchange: openFile }),
    ),
  ];
}

function enabled(button, read) {
  return watch(button, () => [read()], (some) => {
    button.disabled = !some;
  });
}

function takeAllBack() {
  const rows = [...state.decisions.keys()];
  if (confirm(`Take back this round's ${plural(rows.length, "decision")}?`)) reopen(rows);
}

async function openFile({ target }) {
  if (target.files.length) await upload(target.files[0]);
  target.value = "";
}

function tally(decisions) {
  const kinds = [...decisions.values()].map(({ correction }) => kindOf(correction));
  const of = (kind) => count(kinds.filter((other) => other === kind).length);
  const changed = hasFields ? "corrected" : "relabelled";
  const [left, answered] = [undecided().length, answers().length];
  const dropped = removed.filter((row) => digits.verdict[row] === "dropped").length;
  return [
    h("p",
      `This round: ${run.labelled ? `${of("keep")} kept, ${of("relabel")} ${changed}` : `${of("relabel")} labelled`}, ${of("drop")} dropped. `,
      answered > 0 && `The spot check gave ${count(answered)} of these. `,
      decisions.size > 0 && link("a", casesOf({ progress: "decided" }), "Look over all that is decided"),
    ),
    run.earlier.length > 0 && h("p",
      `The file also holds ${plural(run.earlier.length, "decision")} from earlier rounds. `,
      dropped > 0 && link("a", casesOf({ verdict: "dropped" }), `See or restore the ${count(dropped)} dropped`),
    ),
    left > 0 && h("p",
      link("a", casesOf({ verdict: "flagged", progress: "undecided" }), `${plural(left, `flagged ${CASE}`)} undecided`),
      run.labelled ? `: each keeps its ${LABEL}.` : ": each keeps its reading, unchecked.",
    ),
  ];
}

function whereToRun(stamp, downloaded) {
  return [
    downloaded ? "Your decisions are in " : "The next download will be named ",
    h("code.file", fileName(stamp)),
    run.canRepeat
      ? ". Paste the commands below into a terminal, in the folder where your browser saves it."
      : [". This run does not record where its digits came from, so run the lines below in Python, with ", h("code", "digits"), " and any options as you gave them the first time."],
  ];
}

function folderField() {
  const field = h("input", { value: runFolder(), spellcheck: "false", autocapitalize: "off" });
  field.addEventListener("input", () => update({ folder: field.value.trim() || null }));
  return h("div.filters", h("label", h("span", "This run's folder. Change it if you have moved the page."), field));
}

/** What each download makes is named after it, so that no command meets an earlier one's work. */
function names(viewed, stamp) {
  const parent = viewed.replace(/[^/\\]*$/, "");
  return { file: fileName(stamp), viewed, next: `${viewed.replace(STAMP, "")}-${stamp}`, clean: `${parent}clean-${stamp}` };
}

function shellCommands({ file, viewed, next, clean }) {
  return {
    again: [command("analyze", "--run", viewed, "--corrections", file, "--out", next), command("compare", viewed, next)],
    export: [command("export", "--run", viewed, "--corrections", file, "--out", clean)],
  };
}

function pythonCommands(paths) {
  const { file, viewed, next, clean } = Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, JSON.stringify(path)]));
  const options = `corrections=${file}${hasFields ? ", fields=True" : ""}`;
  return {
    again: ["import digitfuzz", `again = digitfuzz.analyze(digits, ${options})`, `again.save(${next})`, `print(digitfuzz.compare(${viewed}, again))`],
    export: ["import digitfuzz", `digitfuzz.export(digits, ${clean}, corrections=${file}, run=${viewed})`],
  };
}

function commandBox(lines) {
  const box = h("pre", lines.join("\n"));
  async function onclick() {
    getSelection().selectAllChildren(box);
    try {
      await navigator.clipboard.writeText(box.textContent);
      update({ notice: "Copied." });
    } catch {
      update({ notice: "This browser would not copy it. It is selected for you to copy." });
    }
  }
  return h("div.command", box, h("button", { onclick }, "Copy"));
}
