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
 * A cell has its heading as a label, for screens on which the row is stacked.
 * @param {string[]} headings one that starts with ">" heads numbers
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const columns = headings.map((heading) => ({
    class: heading[0] === ">" ? "number" : "",
    "data-label": heading.replace(/^>/, ""),
  }));
  const head = columns.map((column) => el("th", { class: column.class }, column["data-label"]));
  const body = rows.map((row) =>
    el("tr", {}, ...row.map((cell, at) => el("td", columns[at], cell))),
  );
  return el("table", {}, el("thead", {}, el("tr", {}, ...head)), el("tbody", {}, ...body));
}

/**
 * Shows a long list a page at a time, which keeps a large report quick.
 * @template Item
 * @param {HTMLElement} list
 * @param {number} size
 * @param {(items: Item[]) => Child[]} contentOf
 * @param {(first: number) => void} [onTurn]
 */
export function pager(list, size, contentOf, onTurn) {
  /** @type {Item[]} */
  let all = [];
  let first = 0;
  const status = el("span", { role: "status" });
  const previous = button({}, () => turnTo(first - size), "Previous");
  const next = button({}, () => turnTo(first + size), "Next");

  function draw() {
    const shown = all.slice(first, first + size);
    const range = `${number(first + 1)} to ${number(first + shown.length)} of ${number(all.length)}`;
    fill(status, shown.length ? range : "Nothing matches.");
    previous.hidden = next.hidden = all.length <= size;
    previous.ariaDisabled = String(first === 0);
    next.ariaDisabled = String(first + size >= all.length);
    fill(list, ...contentOf(shown));
  }

  /** @param {number} place */
  function turnTo(place) {
    if (place < 0 || place >= all.length) return;
    first = place;
    onTurn?.(first);
    draw();
    const frame = list.closest(".panel") ?? list;
    if (frame.getBoundingClientRect().top < byId("bar").offsetHeight) frame.scrollIntoView();
  }

  return {
    controls: el("div", { class: "pager" }, status, previous, next),
    /** @param {Item[]} items */
    show(items, from = 0) {
      all = items;
      first = from < all.length ? from : 0;
      draw();
    },
  };
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function grouped(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map(items.map((item) => [keyOf(item), []]));
  for (const item of items) groups.get(keyOf(item))?.push(item);
  return groups;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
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
