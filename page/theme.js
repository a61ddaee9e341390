// How the reader views the report: theme, filters and pages. Reload and Back keep them.

import { byId, el, fill } from "./dom.js";

/** @type {View} */
export const view = {
  dark: null,
  search: "",
  verdicts: [],
  inGate: null,
  column: "Rank",
  direction: 1,
  group: null,
  facets: {},
  unfolded: null,
  firstTest: 0,
  firstGroup: 0,
  firstSurvivor: 0,
  firstFreeze: 0,
  ...history.state,
};

/** @type {(() => void)[]} */
const followers = [];
/**
 * A canvas cannot read CSS, so the figures are drawn again when the theme changes.
 * @type {(() => void)[]}
 */
const painters = [];

/** @param {Partial<View>} changes */
export function remember(changes) {
  history.replaceState(Object.assign(view, changes), "");
}

/**
 * Calls `draw` now, and whenever a link or the browser's history changes the view.
 * @param {() => void} draw
 */
export function followView(draw) {
  followers.push(draw);
  draw();
}

/**
 * A link that also changes what its section shows.
 * @param {string} section
 * @param {Partial<View>} changes
 * @param {Child[]} children
 */
export function sectionLink(section, changes, ...children) {
  const anchor = el("a", { href: `#${section}` }, ...children);
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    history.pushState(Object.assign(view, changes), "", anchor.href);
    for (const draw of followers) draw();
    byId(section).tabIndex = -1;
    byId(section).focus({ preventScroll: true });
    byId(section).scrollIntoView();
  });
  return anchor;
}

/** @param {string} name */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Calls `paint` now, and whenever the theme or the width of `frame` changes.
 * @param {HTMLElement} frame
 * @param {() => void} paint
 */
export function keepPainted(frame, paint) {
  let width = frame.clientWidth;
  painters.push(paint);
  paint();
  new ResizeObserver(() => {
    if (frame.clientWidth !== width) requestAnimationFrame(paint);
    width = frame.clientWidth;
  }).observe(frame);
}

/** A new entry of the history takes the view as it is. The theme never goes back. */
function restoreView() {
  const before = JSON.stringify(view);
  remember({ ...history.state, dark: view.dark });
  if (JSON.stringify(view) !== before) for (const draw of followers) draw();
}

export function startView() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => view.dark ?? system.matches;
  const setTheme = () => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    fill(byId("theme"), isDark() ? "Light" : "Dark");
    for (const paint of painters) paint();
  };
  system.addEventListener("change", setTheme);
  byId("theme").addEventListener("click", () => {
    remember({ dark: !isDark() });
    setTheme();
  });
  addEventListener("popstate", restoreView);
  remember({});
  setTheme();
}
