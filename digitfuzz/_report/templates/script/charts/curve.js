// What reviewing buys: the error that remains, against the share of digits reviewed.

import { chart, scales, ticks } from "report/charts/chart.js";
import { svg } from "report/dom.js";
import { percent } from "report/words.js";

export function curve({ band, shares, fuzzy, plain }) {
  const right = Math.max(shares.at(-1), band, 0.01);
  const top = 1.1 * Math.max(...fuzzy, ...plain, 0.001);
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
    summary: `The error goes from ${percent(fuzzy[0])} to ${percent(fuzzy.at(-1))} as ${percent(shares.at(-1))} of the digits are reviewed.`,
    marks: [svg("rect.band", { width: scale.x(band), height: 100 }), line("plain", plain), line("fuzzy", fuzzy)],
    legend: [["fuzzy", "by the fuzzy band"], ["plain", "by the plain margin"], ["band", "this run's band"]],
  });
}
