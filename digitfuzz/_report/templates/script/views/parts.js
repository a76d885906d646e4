// Pieces that several views use.

import { h, named } from "report/dom.js";
import { pager } from "report/list.js";
import { strip } from "report/picture.js";
import { link, listOf, pageNumber } from "report/route.js";
import { rowsWith, typical } from "report/run.js";
import { live } from "report/state.js";
import { count, percent, plural } from "report/words.js";

const TILES = 60; // a page

export const intro = (title, ...text) => [h("h1", title), h("p.lead", text)];

export const section = (title, ...content) => h("section", h("h2", title), content);

/** A link to some digits, which shows a few of them. */
export function tile(filters, title, rows, ...lines) {
  return link("a.tile", listOf(filters),
    h("span.tile-title", title),
    strip(rows),
    lines.map((line) => line && h("span.line", line)),
  );
}

export const tiles = (...content) => h("div.tiles", content);

/** Many items, a page at a time. */
export function paged(items, draw) {
  const pages = Math.ceil(items.length / TILES);
  return live(h("div"), () => [pageNumber(pages)], (page) => [
    draw(items.slice((page - 1) * TILES, page * TILES)),
    pager(page, pages),
  ]);
}

export const alarm = (...text) => h("b.alarm", text);

const modelFailure = (group) =>
  group.model_fails && alarm(`Your model fails on ${count(group.model_errors)} of ${count(group.model_digits)}`);

export function styleTile(style) {
  return tile(
    { style: style.sphere, sort: "typical" },
    [h("span", named(style.label), `, style ${style.sphere}`), h("small", plural(style.size, "digit"))],
    typical(rowsWith("style", style.sphere), 8),
    [
      `${plural(style.errors, "error")}, ${percent(style.band_share)} in the band`,
      style.rival !== null && [", mostly against ", named(style.rival)],
    ],
    modelFailure(style),
  );
}

export function writerTile(writer) {
  return tile(
    { writer: writer.writer },
    [named(writer.writer), h("small", plural(writer.digits, "digit"))],
    rowsWith("writer", writer.writer),
    writer.swapped && alarm(`${writer.swapped} look swapped`),
    `${plural(writer.errors, "error")}: ${rate(writer)}`,
    writer.confused !== null && ["Most often ", named(writer.confused), " read as ", named(writer.read_as)],
    writer.both_splits && alarm("In both splits"),
    modelFailure(writer),
  );
}

/** A rate of error with its 95% interval. */
export const rate = (row) => `${percent(row.rate)} (${percent(row.rate_low)} to ${percent(row.rate_high)})`;
