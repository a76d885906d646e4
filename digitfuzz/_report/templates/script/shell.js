// Commands that can be pasted into a terminal.

import { run } from "report/run.js";
import { state } from "report/state.js";

const IS_WINDOWS = /Windows/.test(navigator.userAgent);

/** The page holds no path of its author's. But while it lies in its run, its address tells the way. */
function ownFolder() {
  if (location.protocol !== "file:" || !location.pathname.endsWith("/report.html")) return run.folder;
  const path = decodeURIComponent(location.pathname).replace(/\/report\.html$/, "");
  return location.host ? `//${location.host}${path}` : path.replace(/^\/(?=[A-Za-z]:)/, "");
}

/** The run's folder, without a last slash, and safe from being taken for an option. */
export const runFolder = () => (state.folder ?? ownFolder()).replace(/(?<=.)[/\\]+$/, "").replace(/^-/, "./-");

export const command = (...words) => ["digitfuzz", ...words].map(quoted).join(" ");

function quoted(word) {
  if (/^[\w./:-]+$/.test(word)) return word;
  return IS_WINDOWS ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
