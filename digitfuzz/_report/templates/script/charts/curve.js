// What reviewing buys: the error that remains, against the share of digits reviewed.

import { chart, scales, ticks } from "report/charts/chart.js";
import { svg } from "report/dom.js";
import { percent } from "report/words.js";

export function curve({ band, shares, listed, fuzzy, plain }) {
  const right = Math.max(shares.at(-1), band, 0.01);
  const top = 1.1 * Math.max(...listed, ...fuzzy, ...plain, 0.001);
  const scale = scales([0, right], [0, top]);
  const line = (style, errors) =>
    svg(`polyline.${style}`, { points: scale.points(shares.map((share, i) => [share, errors[i]])) });
  return chart("curve", {
    scale,
    xTicks: ticks(0, right),
    yTicks: ticks(0, top),
    format: percent,
    xTitle: "Share of digits reviewed",
    yTitle: "Error among the rest",
    summary: `Down this page's list, the error goes from ${percent(listed[0])} to ${percent(listed.at(-1))} as ${percent(shares.at(-1))} of the digits are reviewed.`,
    // The band and the margin nearly coincide, so the first is drawn wide, and the second on it.
    marks: [svg("rect.band", { width: scale.x(band), height: 100 }), line("widening", fuzzy), line("margin", plain), line("listed", listed)],
    legend: [["listed", "down this page's list"], ["widening", "by a widening band"], ["margin", "by the margin alone"], ["band", "this run's band"]],
  });
}
