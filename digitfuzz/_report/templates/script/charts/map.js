// The map of a pair: the fuzzy output across, membership upwards, and the band shaded.

import { chart, scales, ticks } from "report/charts/chart.js";
import { h, named, svg } from "report/dom.js";
import { hasPicture, picture } from "report/picture.js";
import { digitLink } from "report/route.js";
import { classOf, digits, rowsWith, run } from "report/run.js";

const NO_MEMBERSHIP = -0.12; // where digits without one stand
const THUMBNAIL = 30; // pixels, as in charts.css
const HEIGHT = 300;
const MOST_THUMBNAILS = 60;

/** The `listed` digits are in colour, and the others between the two classes are grey. */
export function pairMap(first, second, listed) {
  const against = (own, rival) => rowsWith("rival", rival).filter((row) => classOf(row) === own);
  const all = [...against(first, second), ...against(second, first)];
  if (!all.length) return null;
  const [isListed, isOnMap] = [listed, all].map((rows) => new Set(rows));
  const shown = listed.filter((row) => isOnMap.has(row));
  const others = all.filter((row) => !isListed.has(row));

  const across = (row) => (classOf(row) === second ? 1 : -1) * digits.centre[row];
  const reach = 1.08 * all.reduce((most, row) => Math.max(most, Math.abs(across(row))), 1);
  const someLackMembership = all.some((row) => digits.membership[row] === null);
  const scale = scales([-reach, reach], [someLackMembership ? -0.2 : -0.06, 1.06]);
  const place = (row) => [scale.x(across(row)), scale.y(digits.membership[row] ?? NO_MEMBERSHIP)];
  const dots = (style, rows) => svg(`path.dots.${style}`, { d: rows.map((row) => `M${place(row)}h.01`).join("") });
  const half = Math.min(halfBand(all), reach);

  return chart("map", {
    scale,
    xTicks: ticks(-reach, reach),
    yTicks: [0, 0.5, 1],
    xTitle: [h("span", "← looks like ", named(first)), h("span", "looks like ", named(second), " →")],
    yTitle: `Membership: typical digits on top${someLackMembership ? "; those that have none lie below 0" : ""}`,
    summary: `A map of the ${shown.length} listed digits between ${first} and ${second}.`,
    marks: [
      svg("rect.band", { x: scale.x(-half), width: scale.x(half) - scale.x(-half), height: 100 }),
      dots("others", others),
      dots("first", shown.filter((row) => classOf(row) === first)),
      dots("second", shown.filter((row) => classOf(row) === second)),
    ],
    overlay: apart(shown.filter((row) => digits.verdict[row] !== "clear" && hasPicture(row)), place).map((row) =>
      pin(row, classOf(row) === first ? "first" : "second", place(row))),
    legend: [["first", named(first)], ["second", named(second)], others.length && ["others", "not in this list"], ["band", "the band"]].filter(Boolean),
  });
}

/** A digit is in the band when |centre| < |spread − O_w|. This is the edge for a middling spread. */
function halfBand(rows) {
  const spreads = Float64Array.from(rows, (row) => digits.spread[row]).sort();
  return Math.abs(spreads[spreads.length >> 1] - run.zeroWidth);
}

/** The first of the rows whose thumbnails do not cover each other. */
function apart(rows, place) {
  const [width, height] = [Math.min(innerWidth, 1100) - 100, HEIGHT].map((side) => (100 * THUMBNAIL) / side);
  const chosen = [];
  for (const row of rows) {
    const [x, y] = place(row);
    const covers = ([otherX, otherY]) => Math.abs(x - otherX) < width && Math.abs(y - otherY) < height;
    if (!chosen.map(place).some(covers) && chosen.push(row) === MOST_THUMBNAILS) break;
  }
  return chosen;
}

function pin(row, side, [x, y]) {
  const title = `${digits.id[row]}: ${digits.verdict[row]}`;
  // The list below has the same digits, so Tab need not stop at each of these.
  const attributes = { style: `left: ${x}%; top: ${y}%`, title, "aria-label": title, tabindex: -1 };
  return digitLink(`a.pin.${side}`, row, attributes, picture(row));
}
