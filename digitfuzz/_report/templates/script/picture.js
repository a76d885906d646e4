// A digit's picture. Its sheet, packed by _pictures.py, is opened when first needed.

import { h } from "report/dom.js";
import { digits, hasPicture, isField } from "report/run.js";
import { albums, unpack } from "report/unpack.js";

const opened = new Map();
const viewOf = (row) => (isField(row) ? "field" : "portrait");

/** `view` is "portrait", "original" or "normalised"; or for a field, "field". */
export function picture(row, view = viewOf(row)) {
  if (!hasPicture(row, view)) return h("span.picture.absent", "picture left out");
  const { sheets, perSheet, slots } = albums[view];
  const packed = sheets[Math.floor(slots[row] / perSheet)];
  if (!opened.has(packed)) opened.set(packed, unpack(packed));
  const canvas = h("canvas.picture", { width: 1, height: 1, "aria-hidden": "true" });
  opened.get(packed).then((sheet) => paint(canvas, sheet, slots[row] % perSheet, perSheet));
  return canvas;
}

function paint(canvas, sheet, slot, perSheet) {
  const shapes = new DataView(sheet.buffer);
  const shapeOf = (i) => [shapes.getUint16(4 * i, true), shapes.getUint16(4 * i + 2, true)];
  let start = 8 * perSheet; // in half bytes, after the heights and widths
  for (let before = 0; before < slot; before++) start += shapeOf(before)[0] * shapeOf(before)[1];
  const [height, width] = shapeOf(slot);
  if (!height || !width) return canvas.replaceWith(h("span.picture.absent", "no picture"));
  const image = new ImageData(width, height);
  const bytes = image.data.fill(255);
  for (let i = 0; i < width * height; i++) {
    const at = start + i;
    const grey = 17 * (at % 2 ? sheet[at >> 1] & 15 : sheet[at >> 1] >> 4);
    bytes[4 * i] = bytes[4 * i + 1] = bytes[4 * i + 2] = grey;
  }
  Object.assign(canvas, { width, height });
  canvas.closest(".field")?.style.setProperty("--ratio", width / height);
  // Kept in memory rather than on the graphics card, which hundreds of canvases would swamp.
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
}

/** A whole field, with a box around one of its digits, or around none if that is null. */
export function fieldPicture(field, digit) {
  const edge = (name) => 100 * digits[name][digit];
  const box = digit !== null && hasPicture(field, "field") &&
    h("i.box", { style: `inset: ${edge("top")}% ${100 - edge("right")}% ${100 - edge("bottom")}% ${edge("left")}%` });
  return h("span.field", picture(field), box);
}

/** A row of small pictures, as many as fit. */
export const strip = (rows) =>
  h(isField(rows[0]) ? "span.strip.wide" : "span.strip", rows.filter((row) => hasPicture(row, viewOf(row))).slice(0, 8).map((row) => picture(row)));
