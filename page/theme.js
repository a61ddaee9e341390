// Light and dark. A canvas cannot read CSS, so the figures are drawn again on each change.

import { byId, fill } from "./dom.js";

/** @type {(() => void)[]} */
const painters = [];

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

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  fill(byId("theme"), dark ? "Light" : "Dark");
  for (const paint of painters) paint();
}

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  system.addEventListener("change", () => setTheme(system.matches));
  byId("theme").addEventListener("click", () =>
    setTheme(document.documentElement.dataset.theme !== "dark"),
  );
  setTheme(system.matches);
}
