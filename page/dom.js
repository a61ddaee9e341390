// Builds elements. Text only ever becomes text nodes, never markup.

/**
 * Writes out control characters, and those that reorder text.
 * @param {string} text
 */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (character) => {
    const code = character.charCodeAt(0);
    const named = { "\t": "\t", "\n": "\\n", "\r": "\\r" }[character];
    return named ?? `\\${code > 255 ? "u" : "x"}${code.toString(16).padStart(2, "0")}`;
  });
}

/** @param {Child[]} children */
function nodesOf(children) {
  return children.flatMap((child) =>
    child ? [typeof child === "string" ? printable(child) : child] : [],
  );
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...nodesOf(children));
  return element;
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/**
 * The sentence that opens a section.
 * @param {string} text
 */
export function lead(text) {
  return el("p", { class: "lead" }, text);
}

/**
 * @param {string} look
 * @param {string} text
 */
export function legendKey(look, text) {
  return el("span", {}, el("i", { class: `key ${look}` }), text);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Record<string, string>} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string[]} headings one that starts with ">" heads numbers
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const classes = headings.map((heading) => ({ class: heading[0] === ">" ? "number" : "" }));
  const head = headings.map((heading, at) => el("th", classes[at], heading.replace(/^>/, "")));
  const body = rows.map((row) =>
    el("tr", {}, ...row.map((cell, at) => el("td", classes[at], cell))),
  );
  return el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...body));
}

/**
 * Shows a long list a page at a time, which keeps a large report quick.
 * @template Item
 * @param {number} size
 * @param {(items: Item[]) => void} draw
 */
export function pager(size, draw) {
  /** @type {Item[]} */
  let all = [];
  let first = 0;
  const status = el("span", { role: "status" });
  const previous = button({}, () => turnTo(first - size), "Previous");
  const next = button({}, () => turnTo(first + size), "Next");

  /** @param {number} place */
  function turnTo(place) {
    if (place < 0 || (place > 0 && place >= all.length)) return;
    first = place;
    const shown = all.slice(first, first + size);
    const range = `${number(first + 1)} to ${number(first + shown.length)} of ${number(all.length)}`;
    fill(status, shown.length ? range : "Nothing matches.");
    previous.hidden = next.hidden = all.length <= size;
    previous.ariaDisabled = String(first === 0);
    next.ariaDisabled = String(first + size >= all.length);
    draw(shown);
  }

  return {
    controls: el("div", { class: "pager" }, status, previous, next),
    /** @param {Item[]} items */
    show(items) {
      all = items;
      turnTo(0);
    },
  };
}

/**
 * @param {number | null} value
 * @param {number} decimals
 */
export function number(value, decimals = 0) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value === null ? "–" : value.toLocaleString("en-US", digits);
}

/** @param {number} ms */
export function duration(ms) {
  if (ms >= 120000) return `${number(ms / 60000, 1)} min`;
  return ms >= 1000 ? `${number(ms / 1000, 1)} s` : `${Number(ms.toPrecision(ms < 10 ? 2 : 3))} ms`;
}
