// Copies, side by side.

import { h } from "report/dom.js";
import { cards, digitList } from "report/list.js";
import { select } from "report/review.js";
import { digits, rowsBy, rowsWith } from "report/run.js";
import { alarm, intro } from "report/views/parts.js";
import { plural } from "report/words.js";

const differIn = (column, rows) => rows.some((row) => digits[column][row] !== digits[column][rows[0]]);

export function copiesView() {
  return [
    intro("Copies", "Each group is one picture, perhaps resized or saved again. Copies with different labels cannot all be right, and a copy in both splits flatters the test error."),
    digitList(groups, h("button", { onclick: () => select(spares()) }, "Select the spare copies")),
  ];
}

/** All but the first of each group. Where the labels differ, a person must choose. */
function spares() {
  const agreed = [...rowsBy("group").values()].filter((rows) => !differIn("label", rows));
  return agreed.flatMap((rows) => rows.toSorted((a, b) => a - b).slice(1));
}

function groups(page) {
  const names = [...new Set(page.map((row) => digits.group[row]))];
  return h("div.groups", names.map((name) => {
    const all = rowsWith("group", name);
    return h("section.group",
      h("p",
        plural(all.length, "picture"),
        differIn("label", all) && [" · ", alarm("labels differ")],
        differIn("split", all) && [" · ", alarm("both splits")],
      ),
      cards(page.filter((row) => digits.group[row] === name)),
    );
  }));
}
