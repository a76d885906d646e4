// Axes for the charts. Only the marks stretch: text is HTML, so it reads at any width.

import { h, svg } from "report/dom.js";

/** Scales from data to per cent of the plot, given each axis as [from, to]. */
export function scales([left, right], [bottom, top]) {
  const x = (value) => Number(((100 * (value - left)) / (right - left)).toFixed(2));
  const y = (value) => Number(((100 * (top - value)) / (top - bottom)).toFixed(2));
  return { x, y, points: (pairs) => pairs.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") };
}

/** A few round values from `low` to `high`. */
export function ticks(low, high) {
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  const length = Math.floor(high / gap) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * gap).toPrecision(6)));
}

/** `marks` are SVG, and `overlay` is HTML, both placed by `scale`. */
export function chart(kind, { scale, xTicks, yTicks, xTitle, yTitle, summary, marks, overlay, legend }) {
  const grid = yTicks.map(scale.y).map((y) => svg("line.grid", { x1: 0, x2: 100, y1: y, y2: y }));
  return h(`figure.chart.${kind}`,
    yTitle && h("div.y-title", yTitle),
    h("div.plot",
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": summary }, grid, marks),
      xTicks.map((value) => h("span.x-tick", { style: `left: ${scale.x(value)}%` }, String(value))),
      yTicks.map((value) => h("span.y-tick", { style: `top: ${scale.y(value)}%` }, String(value))),
      overlay,
    ),
    h("div.x-title", xTitle),
    h("figcaption", legend.map(([style, text]) => h("span", h(`i.${style}`), text))),
  );
}
