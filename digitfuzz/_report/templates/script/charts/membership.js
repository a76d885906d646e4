// The curve from a digit's distance to its membership, and the digit's place on it.

import { chart, scales, ticks } from "report/charts/chart.js";
import { svg } from "report/dom.js";
import { run } from "report/run.js";

/** `reach` is the distance in radii. */
export function membershipCurve(reach, membership) {
  const right = Math.max(1.5, 1.1 * reach);
  const scale = scales([0, right], [0, 1]);
  return chart("membership", {
    scale,
    xTicks: ticks(0, right),
    yTicks: [0, 0.5, 1],
    xTitle: "Distance from the middle of its group; 1 is the edge",
    summary: `At ${reach.toFixed(2)} radii, the membership is ${membership.toFixed(2)}.`,
    marks: [
      svg("rect.interval", { width: scale.x(1), height: 100 }),
      svg("polyline.listed", { points: scale.points(run.membershipCurve.filter(([x]) => x <= right)) }),
      svg("path.spot-mark.second", { d: `M${scale.points([[reach, membership]])}h.01` }),
    ],
    legend: [["second", "this digit"], ["interval", "inside the group"]],
  });
}
