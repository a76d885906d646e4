// A digit's fuzzy output beside the fuzzy zero.

import { chart, scales, ticks } from "report/charts/chart.js";
import { h, named, svg } from "report/dom.js";
import { classOf, digits, run } from "report/run.js";

export function triangles(row) {
  const [centre, spread] = [digits.centre[row], digits.spread[row]];
  const reach = 1.15 * Math.max(Math.abs(centre) + Math.abs(spread), run.zeroWidth, 1);
  const scale = scales([-reach, reach], [0, 1.05]);
  const triangle = (style, middle, half) =>
    svg(`polygon.${style}`, { points: scale.points([[middle - half, 0], [middle, 1], [middle + half, 0]]) });
  return chart("triangles", {
    scale,
    xTicks: ticks(-reach, reach),
    yTicks: [],
    xTitle: [h("span", "← ", named(digits.rival[row])), h("span", named(classOf(row)), " →")],
    summary: `The output is ${centre}, give or take ${spread}.`,
    marks: [triangle("band", 0, run.zeroWidth), triangle("fuzzy", centre, spread)],
    legend: [["fuzzy", "this digit"], ["band", "the band: too close to call"]],
  });
}
