// A digit's picture. Its sheet, packed by _pictures.py, is opened when first needed.

import { h } from "report/dom.js";
import { digits, hasPicture, isField } from "report/run.js";
import { albums, unpack } from "report/unpack.js";

const GREYS = Array.from({ length: 16 }, (_, grey) => [17 * grey, 17 * grey, 17 * grey]);
const [WHITE, BLUE, ORANGE] = [GREYS[15], [28, 95, 196], [217, 115, 13]];
const FAINT = 25; // per cent of ink: a smaller difference is not stretched to full colour

const opened = new Map();
const viewOf = (row) => (isField(row) ? "field" : "portrait");

/** Return a picture's rows of greys, from 0 for black to 15. */
async function greysOf(row, view) {
  const { sheets, perSheet, slots } = albums[view];
  const packed = sheets[Math.floor(slots[row] / perSheet)];
  if (!opened.has(packed)) opened.set(packed, unpack(packed));
  const [sheet, slot] = [await opened.get(packed), slots[row] % perSheet];
  const shapes = new DataView(sheet.buffer);
  const shapeOf = (i) => [shapes.getUint16(4 * i, true), shapes.getUint16(4 * i + 2, true)];
  let start = 8 * perSheet; // in half bytes, after the heights and widths
  for (let before = 0; before < slot; before++) start += shapeOf(before)[0] * shapeOf(before)[1];
  const [height, width] = shapeOf(slot);
  const grey = (at) => (at % 2 ? sheet[at >> 1] & 15 : sheet[at >> 1] >> 4);
  return Array.from({ length: height }, (_, y) => new Uint8Array(width).map((_, x) => grey(start + y * width + x)));
}

const newCanvas = () => h("canvas.picture", { width: 1, height: 1, "aria-hidden": "true" });

/** `colourOf(value, y, x)` gives the red, green and blue for each value in some rows. */
function paint(canvas, values, colourOf) {
  const [height, width] = [values.length, values[0]?.length];
  if (!height || !width) return canvas.replaceWith(h("span.picture.absent", "no picture"));
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) image.data.set(colourOf(values[y][x], y, x), 4 * (y * width + x));
  }
  Object.assign(canvas, { width, height });
  canvas.closest(".field")?.style.setProperty("--ratio", width / height);
  // Kept in memory rather than on the graphics card, which hundreds of canvases would swamp.
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

/** `view` is "portrait", "original" or "normalised"; or for a field, "field". */
export function picture(row, view = viewOf(row)) {
  if (!hasPicture(row, view)) return h("span.picture.absent", "picture left out");
  const canvas = newCanvas();
  greysOf(row, view).then((greys) => paint(canvas, greys, (grey) => GREYS[grey]));
  return canvas;
}

const mix = (from, to, share) => from.map((part, i) => part + share * (to[i] - part));

/** From orange at −1, through a colour for nothing, to blue at 1. */
const signed = (value, nothing) => mix(nothing, value < 0 ? ORANGE : BLUE, Math.abs(value));

/** The processed ink: blue where it speaks for the digit's class, and orange for its rival. */
export function strokesPicture(row) {
  const canvas = newCanvas();
  Promise.all([greysOf(row, "normalised"), greysOf(row, "strokes")]).then(([ink, evidence]) =>
    paint(canvas, ink, (grey, y, x) => mix(signed((evidence[y][x] - 8) / 7, GREYS[12]), WHITE, grey / 15)));
  return canvas;
}

/** Ink that is given in per cent. */
export const inkPicture = (ink) => paint(newCanvas(), ink, (amount) => mix(WHITE, GREYS[0], amount / 100));

/** Orange where the second has more ink than the first, and blue where it has less. */
export function differencePicture(first, second) {
  const less = first.map((line, y) => line.map((amount, x) => amount - second[y][x]));
  const most = Math.max(...less.flat().map(Math.abs), FAINT);
  return paint(newCanvas(), less, (amount) => signed(amount / most, WHITE));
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
