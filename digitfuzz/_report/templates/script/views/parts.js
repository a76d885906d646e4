// Pieces that several views use.

import { h, named } from "report/dom.js";
import { pager } from "report/list.js";
import { strip, typical } from "report/picture.js";
import { go, link, listOf, pageNumber, refined } from "report/route.js";
import { digits, isInBand, isMisread, rowsWith, run } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { count, plural } from "report/words.js";

const TILES = 60; // a page

export const intro = (title, ...text) => [h("h1", title), h("p.lead", text)];

export const section = (title, ...content) => h("section", h("h2", title), content);

/** It shows a few digits, and opens the list that its title counts. Its lines may open others. */
export function tile(route, title, rows, ...lines) {
  return h("div.tile",
    link("a.tile-title", route, title),
    strip(rows),
    lines.map((line) => line && h("span.line", line)),
  );
}

export const tiles = (...content) => h("div.tiles", content);

/** Words that count some digits, and open them if there are any. */
export const counted = (n, filters, ...words) => (n ? link("a", listOf(filters), words) : words);

/** Many items, a page at a time. */
export function paged(items, draw) {
  const pages = Math.ceil(items.length / TILES);
  return live(h("div"), () => [pageNumber(pages)], (page) => [
    draw(items.slice((page - 1) * TILES, page * TILES)),
    pager(page, pages),
  ]);
}

/** A menu that sets one name of the route. Each option is a value and its text. */
export function menu(name, title, options) {
  const select = h("select", { name, "aria-label": title, onchange: () => go(refined({ [name]: select.value })) },
    options.map(([value, text]) => h("option", { value }, text)),
  );
  watch(select, () => [state.route[name] ?? ""], (value) => {
    select.value = value;
    select.classList.toggle("set", value !== "");
  });
  return h("label", h("span", title), select);
}

/** A search that narrows what the other filters let through. Back returns to before it. */
export function search(name, title, example, onEnter) {
  const field = h("input", { type: "search", placeholder: `such as ${example}`, autocapitalize: "off" });
  field.addEventListener("input", () => go(refined({ [name]: field.value }), { replace: Boolean(state.route[name]) }));
  watch(field, () => [state.route[name] ?? ""], (text) => {
    if (field.value !== text) field.value = text;
  });
  function onsubmit(event) {
    event.preventDefault();
    onEnter?.();
  }
  return h("form.search", { role: "search", onsubmit }, h("label", h("span", title), field));
}

export const alarm = (...text) => h("b.alarm", text);

const misread = (rows, only) => {
  const n = rows.filter(isMisread).length;
  return n > 0 && counted(n, { ...only, errors: "yes" }, `${count(n)} misread`);
};

/** Where the user's own model fails: in a style or with a writer, which `only` lists. */
export function failureTile(name, group, only, rows) {
  const route = listOf({ ...only, blame: "failure" });
  return tile(route, [name, h("small", `fails on ${count(group.model_errors)} of ${count(group.model_digits)}`)], rows);
}

export const styleName = (style) => h("span", named(style.label), `, style ${style.sphere}`);

export function styleTile(style) {
  const only = { style: style.sphere };
  const members = rowsWith("style", style.sphere);
  return tile(
    listOf(only),
    [styleName(style), h("small", plural(members.length, "digit"))],
    typical(members, 8),
    misread(members, only),
    bandLine(members.filter(isInBand), { ...only, band: "yes" }),
  );
}

/** How many digits lie in the band, and how many of those against their most usual rival. */
function bandLine(banded, filters) {
  const tally = new Map();
  for (const row of banded) tally.set(digits.rival[row], (tally.get(digits.rival[row]) ?? 0) + 1);
  const [rival, n] = [...tally].sort(([, a], [, b]) => b - a)[0] ?? [];
  return banded.length > 0 && [
    counted(banded.length, filters, `${count(banded.length)} doubtful`),
    n && [", ", counted(n, { ...filters, rival }, `${count(n)} against `, named(rival))],
  ];
}

export function writerTile(writer) {
  const only = { writer: writer.writer };
  const all = rowsWith("writer", writer.writer);
  const judged = (verdict) => {
    const n = all.filter((row) => digits.verdict[row] === verdict).length;
    return n > 0 && counted(n, { ...only, verdict }, `${count(n)} ${verdict}`);
  };
  return tile(
    listOf(only),
    [named(writer.writer), h("small", plural(all.length, "digit"))],
    all,
    ...run.swaps.filter((swap) => swap.writer === writer.writer).map(({ classes }) => alarm(`${classes.join(" and ")} look swapped`)),
    judged("mislabelled"),
    misread(all, only),
    bandLine(all.filter(isInBand), { ...only, band: "yes" }),
    judged("unreadable"),
    writer.both_splits && alarm("In both splits"),
  );
}
