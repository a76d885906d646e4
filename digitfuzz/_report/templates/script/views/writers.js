// Whose digits are the trouble.

import { run } from "report/run.js";
import { intro, paged, tiles, writerTile } from "report/views/parts.js";

export function writersView() {
  return [
    intro("Writers", "The most suspect come first, allowing for how many digits each wrote. In brackets is the 95% interval of the error. To mend two swapped labels, open the writer, choose the verdict “mislabelled”, select all and relabel as read."),
    paged(run.writers, (writers) => tiles(writers.map(writerTile))),
  ];
}
