// The matrix as a heat map, and the tests that catch the very same mutants.

import { byId, counted, el, fill, lead, legendKey, number, pager, table } from "./dom.js";
import { link, report } from "./report.js";
import { colour, followView, keepPainted, remember, sectionLink, view } from "./theme.js";

const { heat } = report;
const [rowCount, columnCount] = [heat.rows.length, heat.rows[0]?.length ?? 0];
const isBinned = heat.tests_per_row * heat.mutants_per_column > 1;

/** @type {Record<string, [number, number] | undefined>} */
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** @param {HTMLCanvasElement} canvas a pixel for each cell, which CSS stretches */
function paintHeat(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const [caught, unknown] = [colour("accent"), colour("unknown")];
  context.clearRect(0, 0, columnCount, rowCount);
  for (const [row, cells] of heat.rows.entries()) {
    for (const { 0: run, index } of cells.matchAll(/([^0])\1*/g)) {
      context.fillStyle = run[0] === "?" ? unknown : caught;
      context.globalAlpha = run[0] === "?" ? 1 : 0.1 + Number(run[0]) / 10;
      context.fillRect(index, row, run.length, 1);
    }
  }
}

/** @param {{row: number, column: number}} cell */
function describeCell({ row, column }) {
  const test = link("test", report.tests[heat.tests[row * heat.tests_per_row]]);
  const mutant = link("mutant", report.mutants[heat.mutants[column * heat.mutants_per_column]]);
  const level = heat.rows[row][column];
  if (!isBinned) {
    const verb = { 0: " does not catch ", "?": " has an unknown result on " }[level];
    return [test, verb ?? " catches ", mutant];
  }
  const share = { 0: "No catches", "?": "Unknown cells", 9: "All catches" }[level];
  const words = share ?? `Up to ${number(Number(level) * 12.5)}% known catches`;
  return [`${words} in the block from `, test, " and ", mutant];
}

/**
 * A click or an arrow key chooses a cell, whose links stay until the next choice. The pointer only
 * names what is under it.
 * @param {HTMLElement} map
 * @param {HTMLElement} readout
 */
function addCursor(map, readout) {
  let chosen = { row: 0, column: 0 };
  const lines = [el("i", { class: "across" }), el("i", { class: "down" })];
  const cellAt = (/** @type {number} */ row, /** @type {number} */ column) => ({
    row: Math.max(0, Math.min(rowCount - 1, Math.floor(row))),
    column: Math.max(0, Math.min(columnCount - 1, Math.floor(column))),
  });
  const cellUnder = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { left, top, width, height } = map.getBoundingClientRect();
    return cellAt(((clientY - top) / height) * rowCount, ((clientX - left) / width) * columnCount);
  };
  const choose = (/** @type {typeof chosen} */ cell) => {
    chosen = cell;
    lines[0].style.top = `${((cell.row + 0.5) / rowCount) * 100}%`;
    lines[1].style.left = `${((cell.column + 0.5) / columnCount) * 100}%`;
    map.append(...lines);
    fill(readout, ...describeCell(cell));
  };
  map.addEventListener("mousemove", (event) => {
    map.title = el("p", {}, ...describeCell(cellUnder(event))).textContent;
  });
  map.addEventListener("click", (event) => choose(cellUnder(event)));
  map.addEventListener("focus", () => choose(chosen));
  map.addEventListener("keydown", (event) => {
    const [step, stride] = [STEPS[event.key], event.shiftKey ? 10 : 1];
    if (event.key === "Enter") readout.querySelector("a")?.click();
    if (!step) return;
    event.preventDefault();
    choose(cellAt(chosen.row + step[0] * stride, chosen.column + step[1] * stride));
  });
}

/** @param {number} group */
function groupTests(group) {
  const tests = heat.twins[group].map((at) => report.tests[at]).sort((a, b) => a.rank - b.rank);
  const others = el("details", {}, el("summary", {}, `and ${number(tests.length - 1)} more`));
  const list = () =>
    others.append(...tests.slice(1).map((test) => el("div", {}, link("test", test))));
  others.addEventListener("toggle", list, { once: true });
  return el("div", {}, link("test", tests[0]), others);
}

/**
 * A bar beside the rows of each group. The chosen group gets a frame, and its tests are named.
 * @param {HTMLElement} frame
 * @param {HTMLElement} readout
 */
function markGroups(frame, readout) {
  const places = new Map(heat.tests.map((test, place) => [test, place]));
  const height = rowCount * heat.tests_per_row;
  const marks = heat.twins.map((tests, group) => {
    const mark = sectionLink("map", { group });
    mark.className = "group";
    mark.tabIndex = -1; // The table has the same links.
    mark.title = `Group ${group + 1}: ${counted(tests.length, "test")}`;
    mark.style.top = `${((places.get(tests[0]) ?? 0) / height) * 100}%`;
    mark.style.height = `${(tests.length / height) * 100}%`;
    return mark;
  });
  frame.append(...marks);
  followView(() => {
    const { group } = view;
    for (const [at, mark] of marks.entries()) mark.classList.toggle("chosen", at === group);
    if (group === null || !marks[group]) return;
    fill(readout, `Group ${group + 1}, framed on the map:`, groupTests(group));
  });
}

/** @param {number} group */
function twinsRow(group) {
  const tests = heat.twins[group].map((at) => report.tests[at]);
  const cost = tests.reduce((sum, test) => sum + (test.cost_ms ?? 0), 0);
  const name = el("span", { class: "whole" }, sectionLink("map", { group }, `Group ${group + 1}`));
  return [name, groupTests(group), ...(report.timed ? [number(cost, 1)] : [])];
}

function showTwins() {
  const list = el("div", { class: "panel stacks" });
  const pages = pager(
    list,
    5,
    (/** @type {number[]} */ groups) => [
      table(
        ["On the map", "Tests", ...(report.timed ? [">Cost of all, ms"] : [])],
        groups.map(twinsRow),
      ),
    ],
    (firstGroup) => remember({ firstGroup }),
  );
  followView(() => pages.show([...heat.twins.keys()], view.firstGroup));
  const caption = "The map's mutants cannot tell the tests of a group apart. Other defects might.";
  byId("matrix").append(
    el("h3", {}, "Tests that catch the very same mutants"),
    lead(caption),
    list,
    pages.controls,
  );
}

function heatCaption() {
  return [
    `Rows: the ${counted(heat.tests.length, "test")} whose results count. Columns: ${counted(heat.mutants.length, "mutant")}. Like sits beside like.`,
    heat.load_errors &&
      `Left out: ${counted(heat.load_errors, "mutant")} that break an import, and so fail whole files of tests at once.`,
    report.partial && "The run is partial, so the map shows only the catches found so far.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function showHeat() {
  if (!rowCount || !columnCount) {
    byId("matrix").append(lead("The matrix has no cell to show."));
    return;
  }
  const canvas = el("canvas", { width: `${columnCount}`, height: `${rowCount}` });
  const label = "Heat map. Arrow keys move, and Enter opens the test.";
  const map = el(
    "div",
    { class: "heat", tabindex: "0", role: "application", "aria-label": label },
    canvas,
  );
  map.style.height = `${Math.min(440, rowCount * 24)}px`;
  const frame = el("div", { class: "marked" }, map);
  const readout = el(
    "div",
    { class: "readout", role: "status" },
    "Click a cell, or use the arrow keys, to get links to its test and mutant.",
  );
  const block = `A cell is ${heat.tests_per_row} × ${heat.mutants_per_column} results; stronger means more catches.`;
  const legend = el(
    "div",
    { class: "legend" },
    legendKey("caught", "Catch"),
    legendKey("", "No catch"),
    heat.rows.some((row) => row.includes("?")) && legendKey("unknown", "Unknown"),
    heat.twins.length > 0 && legendKey("twins", "Tests with the same catches"),
    isBinned && el("span", {}, block),
  );
  const figure = el("figure", { id: "map", class: "panel" }, legend, frame, readout);
  byId("matrix").append(lead(heatCaption()), figure);
  addCursor(map, readout);
  markGroups(frame, readout);
  keepPainted(map, () => paintHeat(canvas));
  if (heat.twins.length) showTwins();
}
