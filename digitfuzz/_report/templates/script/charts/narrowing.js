// The spot check's estimate and its interval, against the number of answers.

import { chart, scales, ticks } from "report/charts/chart.js";
import { svg } from "report/dom.js";
import { count } from "report/words.js";

/** Each point of `history` has `n` answers, and their `estimate`, `low` and `high`. */
export function narrowing(history, answers) {
  const top = 1.05 * Math.max(...history.map(({ high }) => high), 5);
  const scale = scales([0, answers], [0, top]);
  const along = (name) => [[0, history[0][name]], ...history.map((point) => [point.n, point[name]])];
  return chart("narrowing", {
    scale,
    xTicks: ticks(0, answers).filter(Number.isInteger),
    yTicks: ticks(0, top),
    format: count,
    xTitle: "Answers",
    summary: `The interval was ${history[0].low} to ${history[0].high} after one answer.`,
    marks: [
      svg("polygon.interval", { points: scale.points([...along("high"), ...along("low").reverse()]) }),
      svg("polyline.listed", { points: scale.points(along("estimate")) }),
    ],
    legend: [["listed", "the estimate"], ["interval", "its interval"]],
  });
}
