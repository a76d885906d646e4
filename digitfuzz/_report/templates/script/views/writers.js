// Whose digits are the trouble.

import { h } from "report/dom.js";
import { plain } from "report/filters.js";
import { run } from "report/run.js";
import { live, state } from "report/state.js";
import { intro, menu, paged, search, tiles, writerTile } from "report/views/parts.js";
import { BAND, byName } from "report/words.js";

export function writersView() {
  return [
    intro("Writers", `The most suspect come first, allowing for how many digits each wrote. ${BAND}`),
    h("div.filters",
      search("name", "Find a writer", run.writers[0].writer),
      menu("order", "First by", [["", "suspicion"], ["name", "name"]]),
    ),
    live(h("div"), () => [state.route.name ?? "", state.route.order], writerTiles),
  ];
}

function writerTiles(name, order) {
  const found = run.writers.filter(({ writer }) => plain(writer).includes(plain(name)));
  if (order === "name") found.sort((a, b) => byName(a.writer, b.writer));
  if (!found.length) return h("p.empty", "No writer has such a name.");
  return paged(found, (writers) => tiles(writers.map(writerTile)));
}
