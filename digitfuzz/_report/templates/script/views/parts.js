// Pieces that several views use.

import { h, named } from "report/dom.js";
import { matching } from "report/filters.js";
import { pager } from "report/list.js";
import { strip } from "report/picture.js";
import { go, link, listOf, pageNumber, refined } from "report/route.js";
import { digits, isContradicted, isInBand, pairKey, rowsWith, run, typical } from "report/run.js";
import { live, state, watch } from "report/state.js";
import { count, percent, plural } from "report/words.js";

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

const failures = (group, filters) => group.model_fails && alarm(
  counted(group.model_errors, { ...filters, blame: "failure" }, `Your model fails on ${count(group.model_errors)}`),
  ` of ${count(group.model_digits)}`,
);

/** `opens` narrows what a tile opens. */
export function styleTile(style, opens = {}) {
  const only = { style: style.sphere };
  const members = rowsWith("style", style.sphere);
  const errors = members.filter(isContradicted).length;
  return tile(
    listOf({ ...only, ...opens }),
    [h("span", named(style.label), `, style ${style.sphere}`), h("small", plural(opens.blame ? style.model_errors : members.length, "digit"))],
    typical(members, 8),
    run.labelled && counted(errors, { ...only, errors: "yes" }, plural(errors, "error")),
    bandLine(members.filter(isInBand), { ...only, band: "yes" }),
    failures(style, only),
  );
}

/** How many digits lie in the band, and how many of those against their most usual rival. */
function bandLine(banded, filters) {
  const tally = new Map();
  for (const row of banded) tally.set(digits.rival[row], (tally.get(digits.rival[row]) ?? 0) + 1);
  const [rival, n] = [...tally].sort(([, a], [, b]) => b - a)[0] ?? [];
  return [
    counted(banded.length, filters, `${count(banded.length)} in the band`),
    n && [", ", counted(n, { ...filters, rival }, `${count(n)} against `, named(rival))],
  ];
}

export function writerTile(writer, opens = {}) {
  const only = { writer: writer.writer };
  const all = rowsWith("writer", writer.writer);
  const { errors, times, confused, read_as: predicted } = writer;
  return tile(
    listOf({ ...only, ...opens }),
    [named(writer.writer), h("small", plural(opens.blame ? writer.model_errors : all.length, "digit"))],
    all,
    ...run.swaps.filter((swap) => swap.writer === writer.writer).map(swapLine),
    run.labelled
      ? [counted(errors, { ...only, errors: "yes" }, plural(errors, "error")), `: ${rate(writer)}`]
      : bandLine(all.filter(isInBand), { ...only, band: "yes" }),
    times > 0 && counted(times, { ...only, label: confused, predicted }, named(confused), " read as ", named(predicted), `: ${count(times)}`),
    all.length > writer.digits && counted(1, { ...only, verdict: "unreadable" }, `${count(all.length - writer.digits)} unreadable`),
    writer.both_splits && alarm("In both splits"),
    failures(writer, only),
  );
}

function swapLine({ writer, classes }) {
  const filters = { writer, pair: pairKey(...classes), errors: "yes" };
  const n = matching(listOf(filters)).length;
  return alarm(counted(n, filters, `${classes.join(" and ")} look swapped: ${count(n)}`));
}

/** A rate of error with its 95% interval. */
export const rate = (row) => `${percent(row.rate)} (${percent(row.rate_low)} to ${percent(row.rate_high)})`;
