// Downloading decisions as a corrections file, which the command and the served page read.

import { decisionsOn, UNDO } from "report/decisions.js";
import { h } from "report/dom.js";
import { digits } from "report/run.js";

const COLUMNS = ["id", "correction", "check", "was", "author", "time", "replaces"];

/** A line of that file, made now. It replaces what the page shows, whatever anybody's clock says. */
export function lineOf([row, correction]) {
  const seen = decisionsOn(row);
  const time = new Date(Math.max(Date.now(), ...seen.map((one) => Date.parse(one.time) + 1 || 0))).toISOString();
  const replaces = correction === UNDO ? "" : seen.map((one) => `${one.time} ${one.replaces}`).join(" ").trim();
  return { row, id: digits.id[row], correction, check: digits.check[row], was: digits.label[row], time, replaces };
}

/** Return the name of the file. It has the time, or a browser would number a second one. */
export function download(lines, author) {
  const name = `corrections-${new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15)}.csv`;
  const cells = lines.map((line) => COLUMNS.map((column) => toCell({ ...line, author }[column] ?? "")));
  const file = new Blob([COLUMNS, ...cells].map((line) => `${line.join(",")}\n`), { type: "text/csv;charset=utf-8" });
  h("a", { href: URL.createObjectURL(file), download: name }).click();
  return name;
}

/** As datasets/_tables.py does: an apostrophe before what a spreadsheet would run, or a reader trim. */
function toCell(text) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these four as spaces
  const isRisky = /^'*[=+\-@\p{White_Space}\x1c-\x1f]/u.test(text) && !/^[+-](\d+[.,]?\d*|[.,]\d+)$/.test(text);
  const safe = isRisky ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
