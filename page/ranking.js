// The ranking: sortable, searchable, and filtered by verdict and by the gate.

import { button, byId, el, number, pager, printable } from "./dom.js";
import { badge, hedged, killsOf, link, remarks, report, SHAPES } from "./report.js";
import { followView, remember, sectionLink, view } from "./theme.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} look classes
 * @property {(test: Test) => number | string | null} key
 * @property {(test: Test) => Child} cell
 * @property {number} direction on the first click: 1 for rising, -1 for falling
 */

/**
 * @param {string} title
 * @param {(test: Test) => number | null} key
 * @param {(test: Test) => string} cell
 * @returns {Column}
 */
function figure(title, key, cell = (test) => number(key(test)), direction = -1) {
  return { title, key, cell, direction, look: "number" };
}

const groupOf = new Map(
  report.heat.twins.flatMap((tests, group) => tests.map((at) => [report.tests[at], group])),
);

/** @param {Test} test */
function nameCell(test) {
  const group = groupOf.get(test);
  const twins =
    group !== undefined && el("small", {}, sectionLink("map", { group }, `group ${group + 1}`));
  return el("div", {}, link("test", test), " ", el("small", {}, remarks(test)), " ", twins);
}

/** @type {Column[]} */
const ALL_COLUMNS = [
  figure("Rank", (test) => test.rank, undefined, 1),
  { title: "Test", look: "wide", direction: 1, key: (test) => test.id, cell: nameCell },
  {
    title: "Verdict",
    look: "",
    direction: 1,
    key: (test) => [...SHAPES.keys()].indexOf(test.verdict),
    cell: (test) => badge(test.verdict),
  },
  {
    title: "In the gate",
    look: "whole",
    direction: 1,
    key: (test) => test.gate ?? null,
    cell: ({ gate }) => (gate === "gate" ? el("b", {}, "yes") : `no, ${gate}`),
  },
  figure(
    "Kills/s",
    (test) => test.rate,
    (test) => hedged(test, number(test.rate, test.rate && test.rate < 10 ? 2 : 0), true),
  ),
  figure("Kills", killsOf, (test) => hedged(test, number(killsOf(test)), true)),
  figure(
    "Catches",
    (test) => test.catches,
    (test) => hedged(test, number(test.catches), false),
  ),
  figure(
    "Unique",
    (test) => test.unique,
    (test) => hedged(test, number(test.unique), false),
  ),
  figure(
    "Cost ms",
    (test) => test.cost_ms,
    (test) => number(test.cost_ms, 1),
  ),
  figure(
    "Stability",
    (test) => test.stability,
    (test) => number(test.stability, 2),
    1,
  ),
];
const COLUMNS = ALL_COLUMNS.filter(({ key }) => report.tests.some((test) => key(test) !== null));

const ranked = report.tests
  .map((test) => ({ test, words: printable(`${test.id} ${remarks(test)}`).toLowerCase() }))
  .sort((a, b) => a.test.rank - b.test.rank);

/** @param {Partial<View>} changes */
function changeRanking(changes) {
  remember({ ...changes, firstTest: 0 });
  refreshRanking();
}

/**
 * @param {Child} label
 * @param {(test: Test) => boolean} fits
 * @param {() => boolean} isOn
 * @param {(on: boolean) => Partial<View>} changesFor
 */
function chip(label, fits, isOn, changesFor) {
  const count = ` ${number(report.tests.filter(fits).length)}`;
  const toggle = () => changeRanking(changesFor(!isOn()));
  return { isOn, control: button({ class: "chip" }, toggle, label, count) };
}

const verdictChips = [...SHAPES.keys()].map((verdict) =>
  chip(
    badge(verdict),
    (test) => test.verdict === verdict,
    () => view.verdicts.includes(verdict),
    (on) => ({
      verdicts: on ? [...view.verdicts, verdict] : view.verdicts.filter((it) => it !== verdict),
    }),
  ),
);
const gateChips = (report.tests[0]?.gate ? [true, false] : []).map((inGate) =>
  chip(
    inGate ? "In the gate" : "Leaves the gate",
    (test) => (test.gate === "gate") === inGate,
    () => view.inGate === inGate,
    (on) => ({ inGate: on ? inGate : null }),
  ),
);
const chips = [...verdictChips, ...gateChips];
const search = el("input", {
  type: "search",
  placeholder: "Search tests",
  "aria-label": "Search tests",
});
const headings = COLUMNS.map(({ title, look, direction }) => {
  const sort = () =>
    changeRanking({
      column: title,
      direction: view.column === title ? -view.direction : direction,
    });
  return el("th", { class: look, scope: "col" }, button({}, sort, title));
});

/** @param {Test} test */
function rankingRow(test) {
  const cells = COLUMNS.map(({ title, look, cell }) =>
    el("td", { class: look, "data-label": title }, cell(test)),
  );
  return el("tr", {}, ...cells);
}

const rankingRows = el("tbody");
const rankingPages = pager(
  rankingRows,
  20,
  (/** @type {Test[]} */ tests) => tests.map(rankingRow),
  (firstTest) => remember({ firstTest }),
);

/**
 * A missing figure sorts last in either direction.
 * @param {number | string | null} a
 * @param {number | string | null} b
 */
function compareKeys(a, b) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return (Number(a > b) - Number(a < b)) * view.direction;
}

function refreshRanking() {
  const column = COLUMNS.find(({ title }) => title === view.column) ?? COLUMNS[0];
  const way = view.direction > 0 ? "ascending" : "descending";
  for (const { isOn, control } of chips) control.ariaPressed = String(isOn());
  for (const [at, heading] of headings.entries()) {
    heading.ariaSort = COLUMNS[at] === column ? way : null;
  }
  search.value = view.search;
  const wanted = view.search.toLowerCase().split(" ");
  const tests = ranked
    .filter(({ test }) => !view.verdicts.length || view.verdicts.includes(test.verdict))
    .filter(
      ({ test }) => view.inGate === null || !test.gate || (test.gate === "gate") === view.inGate,
    )
    .filter(({ words }) => wanted.every((word) => words.includes(word)))
    .map(({ test }) => test);
  tests.sort((a, b) => compareKeys(column.key(a), column.key(b)));
  rankingPages.show(tests, view.firstTest);
}

export function showRanking() {
  search.addEventListener("input", () => changeRanking({ search: search.value }));
  const head = el("thead", {}, el("tr", {}, ...headings));
  byId("ranking").append(
    el("div", { class: "controls" }, search, ...chips.map(({ control }) => control)),
    el("div", { class: "panel scrolls" }, el("table", {}, head, rankingRows)),
    rankingPages.controls,
  );
  const caption = byId("ranking").querySelector(".lead");
  if (report.partial) caption?.append(" “~” marks an estimate, and “+” a count so far.");
  if (gateChips.length) caption?.append(" The proposed gate may lack room for a KEEP test.");
  followView(refreshRanking);
}
