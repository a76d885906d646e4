// Offline, pictures and explanations are in the page itself, and only for some of the rows.

import { albums, run, unpack } from "report/unpack.js";

const opened = new Map();

export const hasPicture = (row, view = "portrait") => albums[view].slots[row] !== null;

/** The sheet that holds a picture, and its slot there. */
export async function sheetOf(row, view) {
  const { sheets, perSheet, slots } = albums[view];
  const packed = sheets[Math.floor(slots[row] / perSheet)];
  if (!opened.has(packed)) opened.set(packed, unpack(packed));
  return { sheet: await opened.get(packed), slot: slots[row] % perSheet };
}

/** Each of these gives undefined if the page does not have it. */
export const explainDigit = async (row) => run.explanations[row];
export const explainPair = async (first, second) =>
  run.explainedPairs.find(({ classes }) => classes.includes(first) && classes.includes(second));
