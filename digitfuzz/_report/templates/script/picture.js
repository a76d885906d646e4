// Pictures, drawn once their home has found them.

import { h } from "report/dom.js";
import { hasPicture, sheetOf } from "report/home/source.js";
import { digits, shapeOf } from "report/run.js";

export { hasPicture };

const GREYS = Array.from({ length: 16 }, (_, grey) => [17 * grey, 17 * grey, 17 * grey]);
const [WHITE, BLUE, ORANGE] = [GREYS[15], [28, 95, 196], [217, 115, 13]];
const FAINT = 25; // per cent of ink: a smaller difference is not stretched to full colour

/** Return a picture's rows of greys, from 0 for black to 15, out of a sheet of _pictures.py. */
async function greysOf(row, view) {
  const { sheet, slot } = await sheetOf(row, view);
  const shapes = new DataView(sheet.buffer);
  const sizeOf = (i) => [shapes.getUint16(4 * i + 2, true), shapes.getUint16(4 * i + 4, true)];
  let start = 4 + 8 * shapes.getUint16(0, true); // in half bytes, after the count, heights and widths
  for (let before = 0; before < slot; before++) start += sizeOf(before)[0] * sizeOf(before)[1];
  const [height, width] = sizeOf(slot);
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
  canvas.closest(".whole")?.style.setProperty("--ratio", width / height);
  // Kept in memory rather than on the graphics card, which hundreds of canvases would swamp.
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

/** `view` is "portrait", "original" or "normalised". */
export function picture(row, view = "portrait") {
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

/** A case in the shape of its kind. If it has several digits, one of them may get a box. */
export function casePicture(row, digit = null) {
  if (shapeOf(row) === "square") return picture(row);
  const edge = (name) => 100 * digits[name][digit];
  const box = digit !== null && hasPicture(row) &&
    h("i.box", { style: `inset: ${edge("top")}% ${100 - edge("right")}% ${100 - edge("bottom")}% ${edge("left")}%` });
  return h("span.whole", picture(row), box);
}

/** A row of small pictures, as many as fit. */
export const strip = (rows) =>
  h(`span.strip.${shapeOf(rows[0])}`, rows.filter((row) => hasPicture(row)).slice(0, 8).map((row) => picture(row)));

/** A few of some rows that have pictures, those of the highest membership first. */
export const typical = (rows, most) =>
  rows.filter((row) => hasPicture(row)).sort((a, b) => digits.membership[b] - digits.membership[a]).slice(0, most);
