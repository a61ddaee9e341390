// The ranking: sortable, searchable and filtered by verdict.

import { button, byId, el, fill, number, pager, printable } from "./dom.js";
import { badge, link, remarks, report, SHAPES } from "./report.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} look classes; a "minor" column is left out on a narrow screen
 * @property {(test: Test) => number | string | null} key
 * @property {(test: Test) => Child} cell
 * @property {number} direction on the first click: 1 for rising, -1 for falling
 */

/**
 * @param {string} title
 * @param {(test: Test) => number | null} key
 * @param {number} decimals
 * @returns {Column}
 */
function figure(title, key, decimals = 0, look = "number minor", direction = -1) {
  return { title, key, look, direction, cell: (test) => number(key(test), decimals) };
}

/** @type {Column[]} */
const COLUMNS = [
  figure("Rank", (test) => test.rank, 0, "number", 1),
  {
    title: "Test",
    look: "wide",
    direction: 1,
    key: (test) => test.id,
    cell: (test) => el("div", {}, link("test", test), " ", el("small", {}, remarks(test))),
  },
  {
    title: "Verdict",
    look: "",
    direction: 1,
    key: (test) => [...SHAPES.keys()].indexOf(test.verdict),
    cell: (test) => badge(test.verdict),
  },
  {
    ...figure("Kills/s", (test) => test.rate, 0, "number"),
    cell: ({ rate }) => number(rate, rate && rate < 10 ? 2 : 0),
  },
  figure("Kills", (test) => test.kills, 0, "number"),
  figure("Catches", (test) => test.catches),
  figure("Unique", (test) => test.unique),
  figure("Cost ms", (test) => test.cost_ms, 1, "number"),
  figure("Stability", (test) => test.stability, 2, "number minor", 1),
];

const ranked = report.tests
  .map((test) => ({ test, words: printable(`${test.id} ${remarks(test)}`).toLowerCase() }))
  .sort((a, b) => a.test.rank - b.test.rank);
/** @type {Set<Verdict>} */
const chosen = new Set();
const order = { column: COLUMNS[0], direction: 1 };

const search = el("input", {
  type: "search",
  placeholder: "Search tests",
  "aria-label": "Search tests",
});
const filters = [...SHAPES.keys()].map((verdict) => {
  const count = report.tests.filter((test) => test.verdict === verdict).length;
  const toggle = () => {
    if (!chosen.delete(verdict)) chosen.add(verdict);
    refreshRanking();
  };
  return {
    verdict,
    control: button({ class: "chip" }, toggle, badge(verdict), ` ${number(count)}`),
  };
});
const headings = COLUMNS.map((column) => {
  const sort = () => {
    order.direction = order.column === column ? -order.direction : column.direction;
    order.column = column;
    refreshRanking();
  };
  return el("th", { class: column.look, scope: "col" }, button({}, sort, column.title));
});
const rankingRows = el("tbody");
const rankingPages = pager(20, (/** @type {Test[]} */ tests) => {
  const cellsOf = (/** @type {Test} */ test) =>
    COLUMNS.map(({ look, cell }) => el("td", { class: look }, cell(test)));
  fill(rankingRows, ...tests.map((test) => el("tr", {}, ...cellsOf(test))));
});

/**
 * A missing figure sorts last in either direction.
 * @param {Test} first
 * @param {Test} second
 */
function compareTests(first, second) {
  const [a, b] = [order.column.key(first), order.column.key(second)];
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return (Number(a > b) - Number(a < b)) * order.direction;
}

function refreshRanking() {
  for (const { verdict, control } of filters) control.ariaPressed = String(chosen.has(verdict));
  const way = order.direction > 0 ? "ascending" : "descending";
  for (const [at, heading] of headings.entries()) {
    heading.ariaSort = COLUMNS[at] === order.column ? way : null;
  }
  const wanted = search.value.toLowerCase().split(" ");
  const tests = ranked
    .filter(({ test }) => !chosen.size || chosen.has(test.verdict))
    .filter(({ words }) => wanted.every((word) => words.includes(word)))
    .map(({ test }) => test);
  rankingPages.show(tests.sort(compareTests));
}

/** @param {Verdict} verdict */
export function filterRanking(verdict) {
  search.value = "";
  chosen.clear();
  chosen.add(verdict);
  refreshRanking();
}

export function showRanking() {
  search.addEventListener("input", refreshRanking);
  const head = el("thead", {}, el("tr", {}, ...headings));
  byId("ranking").append(
    el("div", { class: "controls" }, search, ...filters.map(({ control }) => control)),
    el("div", { class: "panel scrolls" }, el("table", {}, head, rankingRows)),
    rankingPages.controls,
  );
  refreshRanking();
}
