// One gesture does one thing. The first click of two may put another button under the pointer.

import { update } from "report/state.js";

const DOUBLE_TAP = 350; // milliseconds; some phones do not count taps as they do clicks
const FINGER = 30; // pixels

let [first, present] = [null, null];

export function guardGestures() {
  addEventListener("pointerdown", notePress, true);
  addEventListener("mousedown", swallowRepeat, true);
  addEventListener("click", swallowRepeat, true);
  addEventListener("keydown", swallowHeldKey, true);
  addEventListener("mousedown", protectTyping, true);
  addEventListener("click", protectTyping, true);
}

function notePress(event) {
  const isDoubleTap =
    event.pointerType === "touch" &&
    present !== null &&
    event.timeStamp - present.timeStamp < DOUBLE_TAP &&
    Math.hypot(event.clientX - present.clientX, event.clientY - present.clientY) < FINGER;
  first = present;
  present = { target: event.target, timeStamp: event.timeStamp, clientX: event.clientX, clientY: event.clientY, isDoubleTap };
}

/** A second click may still select a word, untick a box, or step on through a list. */
function swallowRepeat(event) {
  const isRepeat = event.detail > 1 || (event.detail === 1 && present?.isDoubleTap);
  const isHarmless = event.target === first?.target && !event.target.closest("a, button:not(.step)");
  if (!isRepeat || isHarmless) return;
  event.preventDefault();
  event.stopPropagation();
}

/** A browser presses the focused button again for as long as Enter is held. */
function swallowHeldKey(event) {
  if (event.repeat && event.key === "Enter") event.preventDefault();
}

/** What has been typed is neither lost nor half given by a click elsewhere. */
function protectTyping(event) {
  const box = [...document.querySelectorAll(".label-box")].find((one) => one.value.trim() && one.checkVisibility());
  if (!box || box.form.contains(event.target)) return;
  event.preventDefault();
  event.stopPropagation();
  box.focus();
  update({ notice: `Press Enter to give ${box.value}, or clear it first.` });
}
