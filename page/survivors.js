// The mutants that no test catches, by function and line, each with its diff.

import { button, byId, counted, el, fill, grouped, lead, number, pager } from "./dom.js";
import { breakable, diffOf, link, placeOf, report } from "./report.js";
import { followView, remember, view } from "./theme.js";

/** @typedef {{place: number, mutants: Mutant[]}} ShownGroup a place in `report.survivors` */

const SHOWN_MUTANTS = 10;

/** @type {Record<string, {title: string, key: (mutant: Mutant) => string}>} */
const FACETS = {
  kind: { title: "By status", key: (mutant) => mutant.kind ?? "" },
  file: { title: "By file", key: (mutant) => mutant.diff[0]?.file ?? "(no file)" },
  class: { title: "By defect class", key: (mutant) => mutant.class ?? "(no class)" },
};

/** @param {string} kind */
const kindText = (kind) => (kind === "frozen" ? "only a frozen test catches it" : kind);

/** @type {ShownGroup[]} */
const survivorGroups = report.survivors.map(({ mutants }, place) => ({
  place,
  mutants: mutants.map((at) => report.mutants[at]),
}));
const survivors = survivorGroups.flatMap(({ mutants }) => mutants);

/**
 * Whether the mutant has the chosen value of each facet, `ignored` apart.
 * @param {Mutant} mutant
 */
function fitsFacets(mutant, ignored = "") {
  return Object.entries(view.facets).every(
    ([name, value]) => value === null || name === ignored || FACETS[name].key(mutant) === value,
  );
}

/** @param {[string, Mutant[]]} line */
function lineItem([place, mutants]) {
  const changes = mutants.flatMap((mutant, at) => {
    const about = [kindText(mutant.kind ?? ""), mutant.class ?? []].flat().join(" · ");
    const name = el("div", { class: "name" }, link("mutant", mutant), " ", el("small", {}, about));
    return [diffOf(mutant, mutants[at - 1]), name];
  });
  return el(
    "div",
    { class: "line" },
    place && el("h4", {}, `Line ${mutants[0].diff[0].line}`),
    ...changes,
  );
}

/** @param {ShownGroup} group */
function groupHeading({ place, mutants }) {
  const { file, function: name, tried, unchecked } = report.survivors[place];
  return el(
    "summary",
    {},
    el("b", { class: "id" }, ...breakable(name ?? file ?? "(no file)")),
    name && el("small", {}, file),
    el("span", { class: "share" }, `${number(mutants.length)} of ${counted(tried, "mutant")}`),
    unchecked && el("p", {}, "No test notices when it is emptied or returns null."),
  );
}

/**
 * All of a short list, and else its first group.
 * @param {ShownGroup[]} groups
 */
function unfoldedAtFirst(groups) {
  const isShort = groups.flatMap(({ mutants }) => mutants).length <= SHOWN_MUTANTS;
  return groups.slice(0, isShort ? groups.length : 1).map(({ place }) => place);
}

/**
 * Its lines are drawn when it is first unfolded.
 * @param {ShownGroup} group
 * @param {number[]} unfolded
 */
function groupItem(group, unfolded) {
  const heading = groupHeading(group);
  const details = el("details", {}, heading);
  const drawLines = () => {
    const list = el("div");
    const pages = pager(list, SHOWN_MUTANTS, (/** @type {Mutant[]} */ mutants) =>
      [...grouped(mutants, placeOf)].map(lineItem),
    );
    pages.show(group.mutants);
    details.append(list, ...(group.mutants.length > SHOWN_MUTANTS ? [pages.controls] : []));
  };
  heading.addEventListener("click", () => {
    const others = (view.unfolded ?? unfolded).filter((place) => place !== group.place);
    remember({ unfolded: details.open ? others : [...others, group.place] });
    if (details.children.length === 1) drawLines();
  });
  details.open = unfolded.includes(group.place);
  if (details.open) drawLines();
  return el("li", {}, details);
}

/**
 * A bar for each value of the facet, which filters the list when pressed. It counts the mutants
 * that fit the other facets.
 * @param {string} name
 * @param {() => void} refresh
 */
function facetBars(name, refresh) {
  const chosen = view.facets[name];
  const fitting = survivors.filter((mutant) => fitsFacets(mutant, name));
  const values = [...grouped(fitting, FACETS[name].key)].sort((a, b) => b[1].length - a[1].length);
  if (chosen && !values.some(([value]) => value === chosen)) values.push([chosen, []]);
  return values.map(([value, { length: count }]) => {
    const choose = () => {
      const list = bar.parentElement;
      const facets = { ...view.facets, [name]: value === chosen ? null : value };
      remember({ facets, unfolded: null, firstSurvivor: 0 });
      refresh();
      [...(list?.querySelectorAll("button") ?? [])].find((it) => it.value === value)?.focus();
    };
    const label = el("span", {}, name === "kind" ? kindText(value) : value);
    const attributes = { value, "aria-pressed": String(value === chosen) };
    const bar = button(attributes, choose, label, el("b", {}, number(count)));
    bar.style.setProperty("--share", `${(count / (values[0][1].length || 1)) * 100}%`);
    return bar;
  });
}

export function showSurvivors() {
  if (!survivors.length) {
    const open = report.mutants.some(({ status }) => status === "unknown");
    const text = open
      ? "None is known. A mutant counts as a survivor only after it has met all its tests, and some have not."
      : "No mutant survived.";
    byId("survivors").append(lead(text));
    return;
  }
  const list = el("ul", { class: "panel survivors" });
  const total = el("p", { class: "total", role: "status" });
  const pages = pager(
    list,
    15,
    (/** @type {ShownGroup[]} */ groups) =>
      groups.map((group) => groupItem(group, view.unfolded ?? unfoldedAtFirst(groups))),
    (firstSurvivor) => remember({ firstSurvivor, unfolded: null }),
  );
  const facets = Object.keys(FACETS).map((name) => ({ name, bars: el("div", { class: "bars" }) }));
  const refresh = () => {
    const groups = survivorGroups
      .map(({ place, mutants }) => ({ place, mutants: mutants.filter((it) => fitsFacets(it)) }))
      .filter(({ mutants }) => mutants.length);
    const count = groups.reduce((sum, { mutants }) => sum + mutants.length, 0);
    fill(total, `${counted(count, "mutant")} in ${counted(groups.length, "place")}`);
    pages.show(groups, view.firstSurvivor);
    for (const { name, bars } of facets) fill(bars, ...facetBars(name, refresh));
  };
  const caption =
    "No test catches these mutants: tests execute a survivor and stay green, and none executes an unreached one. Each is a missing check, or a change that alters nothing. The functions in which tests notice least come first.";
  const panels = facets.map(({ name, bars }) =>
    el("div", { class: "panel" }, el("h3", {}, FACETS[name].title), bars),
  );
  byId("survivors").append(
    lead(caption),
    el(
      "div",
      { class: "split" },
      el("div", { class: "facets" }, ...panels),
      el("div", {}, total, list, pages.controls),
    ),
  );
  followView(refresh);
}
