// A digit's picture. Its sheet, packed by _pictures.py, is opened when first needed.

import { h } from "report/dom.js";
import { hasPicture } from "report/run.js";
import { albums, unpack } from "report/unpack.js";

const opened = new Map();

/** `view` is "portrait", "original" or "normalised". */
export function picture(row, view = "portrait") {
  if (!hasPicture(row, view)) return h("span.picture.absent", "picture left out");
  const { sheets, perSheet, slots } = albums[view];
  const packed = sheets[Math.floor(slots[row] / perSheet)];
  if (!opened.has(packed)) opened.set(packed, unpack(packed));
  const canvas = h("canvas.picture", { width: 1, height: 1, "aria-hidden": "true" });
  opened.get(packed).then((sheet) => paint(canvas, sheet, slots[row] % perSheet, perSheet));
  return canvas;
}

function paint(canvas, sheet, slot, perSheet) {
  let start = 4 * perSheet; // in half bytes, after the heights and widths
  for (let before = 0; before < slot; before++) start += sheet[2 * before] * sheet[2 * before + 1];
  const [height, width] = sheet.subarray(2 * slot);
  if (!height || !width) return canvas.replaceWith(h("span.picture.absent", "no picture"));
  const image = new ImageData(width, height);
  const bytes = image.data.fill(255);
  for (let i = 0; i < width * height; i++) {
    const at = start + i;
    const grey = 17 * (at % 2 ? sheet[at >> 1] & 15 : sheet[at >> 1] >> 4);
    bytes[4 * i] = bytes[4 * i + 1] = bytes[4 * i + 2] = grey;
  }
  Object.assign(canvas, { width, height });
  // Kept in memory rather than on the graphics card, which hundreds of canvases would swamp.
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

/** A row of small pictures, as many as fit. */
export const strip = (rows) =>
  h("span.strip", rows.filter((row) => hasPicture(row)).slice(0, 8).map((row) => picture(row)));
