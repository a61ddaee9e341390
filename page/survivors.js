// The mutants that no test catches, by file and by defect class, each with its diff.

import { button, byId, el, fill, lead, number, pager } from "./dom.js";
import { diffOf, link, report } from "./report.js";

const fileOf = (/** @type {Mutant} */ mutant) => mutant.diff[0]?.file ?? "(no file)";

/** @type {{title: string, key: (mutant: Mutant) => string, chosen: string | null}[]} */
const facets = [
  { title: "By file", key: fileOf, chosen: null },
  { title: "By defect class", key: (mutant) => mutant.class ?? "(no class)", chosen: null },
  { title: "By status", key: (mutant) => mutant.status, chosen: null },
];

/**
 * The mutants under each value of `key`, the largest group first.
 * @param {Mutant[]} mutants
 * @param {(mutant: Mutant) => string} key
 */
function grouped(mutants, key) {
  /** @type {Map<string, Mutant[]>} */
  const groups = new Map(mutants.map((mutant) => [key(mutant), []]));
  for (const mutant of mutants) groups.get(key(mutant))?.push(mutant);
  return [...groups].sort((a, b) => b[1].length - a[1].length);
}

const uncaught = report.mutants
  .filter(({ status }) => status === "survived" || status === "unreached")
  .sort((a, b) => (a.diff[0]?.line ?? 0) - (b.diff[0]?.line ?? 0));
const survivors = grouped(uncaught, fileOf).flatMap(([, mutants]) => mutants);

/** @param {Mutant} mutant */
function survivorCard(mutant) {
  const about = el("small", {}, [mutant.status, mutant.class ?? []].flat().join(" · "));
  return el("li", {}, link("mutant", mutant), " ", about, diffOf(mutant));
}

/**
 * A bar for each value of the facet, which filters the list when pressed.
 * @param {(typeof facets)[number]} facet
 * @param {() => void} refresh
 */
function facetBars(facet, refresh) {
  const values = grouped(survivors, facet.key);
  const list = el("div", { class: "bars" });
  for (const [value, { length: count }] of values) {
    const choose = () => {
      facet.chosen = facet.chosen === value ? null : value;
      for (const other of list.children) other.ariaPressed = "false";
      bar.ariaPressed = String(facet.chosen === value);
      refresh();
    };
    const bar = button(
      { "aria-pressed": "false" },
      choose,
      el("span", {}, value),
      el("b", {}, number(count)),
    );
    bar.style.setProperty("--share", `${(count / values[0][1].length) * 100}%`);
    list.append(bar);
  }
  return el("div", { class: "panel" }, el("h3", {}, facet.title), list);
}

export function showSurvivors() {
  if (!survivors.length) {
    const open = report.mutants.some(({ status }) => status === "unknown");
    const text = open
      ? "None so far, but some mutants have unknown results."
      : "No mutant survived.";
    byId("survivors").append(lead(text));
    return;
  }
  const list = el("ul", { class: "panel survivors" });
  const pages = pager(8, (/** @type {Mutant[]} */ mutants) =>
    fill(list, ...mutants.map(survivorCard)),
  );
  const fits = (/** @type {Mutant} */ mutant) =>
    facets.every(({ key, chosen }) => chosen === null || key(mutant) === chosen);
  const refresh = () => pages.show(survivors.filter(fits));
  const caption =
    "No test catches these mutants: tests execute a survivor and stay green, and none executes an unreached one. Each is a missing check, or a change that alters nothing.";
  const bars = el("div", { class: "facets" }, ...facets.map((facet) => facetBars(facet, refresh)));
  byId("survivors").append(
    lead(caption),
    el("div", { class: "split" }, bars, el("div", {}, list, pages.controls)),
  );
  refresh();
}
