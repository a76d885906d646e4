// Making elements. Strings only ever become text nodes, so users' text stays text.

/** `h("a.button.main", { href, onclick }, children...)`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, rest);
}

function fill(node, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) {
      node.setAttribute(name, value === true ? "" : value);
    }
  }
  node.append(...rest.flat(Infinity).filter(Boolean));
  return node;
}

/** A class, id or writer among our own words, safe from a change of writing direction. */
export const named = (text) => h("bdi", text);

/** A sentence, with what it has in backticks set as a command. */
export const withCode = (text) => text.split("`").map((part, i) => (i % 2 ? h("code", part) : part));

export const keycap = (key) => key && h("kbd", { "aria-hidden": "true" }, key);

/** Make many items one stop for Tab, among which the arrow keys move. */
export function roving(container, selector) {
  const items = [...container.querySelectorAll(selector)];
  function choose(chosen) {
    for (const item of items) item.tabIndex = item === chosen ? 0 : -1;
  }
  choose(items[0]);
  container.addEventListener("focusin", ({ target }) => items.includes(target) && choose(target));
  container.addEventListener("keydown", (event) => {
    const at = items.indexOf(event.target);
    if (at < 0 || event.altKey || event.metaKey || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const forward = event.key === "ArrowRight" || event.key === "ArrowDown";
    const ahead = forward ? items.slice(at + 1) : items.slice(0, at).reverse();
    const sideways = event.key === "ArrowRight" || event.key === "ArrowLeft";
    (sideways ? ahead[0] : nearestInNextRow(event.target, ahead))?.focus();
  });
  return container;
}

function nearestInNextRow(item, ahead) {
  const from = item.getBoundingClientRect();
  const boxes = ahead.map((other) => ({ other, box: other.getBoundingClientRect() }));
  const top = boxes.find(({ box }) => box.top !== from.top)?.box.top;
  const away = ({ box }) => Math.abs(box.left - from.left);
  return boxes.filter(({ box }) => box.top === top).sort((a, b) => away(a) - away(b))[0]?.other;
}
