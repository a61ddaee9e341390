// The matrix as a heat map, and the tests that catch the very same mutants.

import { byId, el, fill, lead, legendKey, number, pager, table } from "./dom.js";
import { detailHash, link, report } from "./report.js";
import { colour, keepPainted } from "./theme.js";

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
function firstIn({ row, column }) {
  return {
    test: report.tests[heat.tests[row * heat.tests_per_row]],
    mutant: report.mutants[heat.mutants[column * heat.mutants_per_column]],
  };
}

/** @param {{row: number, column: number}} cell */
function describeCell(cell) {
  const { test, mutant } = firstIn(cell);
  const level = heat.rows[cell.row][cell.column];
  if (!isBinned) {
    const verb = { 0: " does not catch ", "?": " has an unknown result on " }[level];
    return [link("test", test), verb ?? " catches ", link("mutant", mutant)];
  }
  const share = { 0: "No catches", "?": "Unknown cells", 9: "All catches" }[level];
  const words = share ?? `Up to ${number(Number(level) * 12.5)}% catches`;
  return [`${words} in the block from `, link("test", test), " and ", link("mutant", mutant)];
}

/**
 * Lets the pointer and the arrow keys move a cursor over the map.
 * @param {HTMLElement} map
 * @param {HTMLElement} readout
 */
function addCursor(map, readout) {
  const cell = { row: 0, column: 0 };
  const lines = [el("i", { class: "across" }), el("i", { class: "down" })];
  const open = () => {
    location.hash = detailHash("test", firstIn(cell).test.id);
  };
  const moveTo = (/** @type {number} */ row, /** @type {number} */ column) => {
    cell.row = Math.max(0, Math.min(rowCount - 1, Math.floor(row)));
    cell.column = Math.max(0, Math.min(columnCount - 1, Math.floor(column)));
    lines[0].style.top = `${((cell.row + 0.5) / rowCount) * 100}%`;
    lines[1].style.left = `${((cell.column + 0.5) / columnCount) * 100}%`;
    fill(readout, ...describeCell(cell));
  };
  map.append(...lines);
  map.addEventListener("mousemove", ({ clientX, clientY }) => {
    const { left, top, width, height } = map.getBoundingClientRect();
    moveTo(((clientY - top) / height) * rowCount, ((clientX - left) / width) * columnCount);
  });
  map.addEventListener("click", open);
  map.addEventListener("focus", () => moveTo(cell.row, cell.column));
  map.addEventListener("keydown", (event) => {
    const [step, stride] = [STEPS[event.key], event.shiftKey ? 10 : 1];
    if (event.key === "Enter") open();
    if (!step) return;
    event.preventDefault();
    moveTo(cell.row + step[0] * stride, cell.column + step[1] * stride);
  });
}

/** @param {number[]} group */
function twinsRow(group) {
  const tests = group.map((at) => report.tests[at]).sort((a, b) => a.rank - b.rank);
  const cost = report.timed ? tests.reduce((sum, test) => sum + (test.cost_ms ?? 0), 0) : null;
  const others = el("details", {}, el("summary", {}, `and ${number(tests.length - 1)} more`));
  const list = () =>
    others.append(...tests.slice(1).map((test) => el("div", {}, link("test", test))));
  others.addEventListener("toggle", list, { once: true });
  return [el("div", {}, link("test", tests[0]), others), number(tests[0].catches), number(cost, 1)];
}

function showTwins() {
  const list = el("div", { class: "panel scrolls" });
  const pages = pager(5, (/** @type {number[][]} */ groups) =>
    fill(list, table(["Tests", ">Catches", ">Cost of all, ms"], groups.map(twinsRow))),
  );
  pages.show(heat.twins);
  const caption = "These mutants cannot tell the tests of a group apart. Other defects might.";
  byId("matrix").append(
    el("h3", {}, "Tests that catch the very same mutants"),
    lead(caption),
    list,
    pages.controls,
  );
}

export function showHeat() {
  if (!rowCount || !columnCount) {
    byId("matrix").append(lead("The matrix is empty."));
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
  const readout = el(
    "p",
    { class: "readout", role: "status" },
    "Point at a cell, or use the arrow keys.",
  );
  const block = `A cell is ${heat.tests_per_row} × ${heat.mutants_per_column} results; stronger means more catches.`;
  const legend = el(
    "div",
    { class: "legend" },
    legendKey("caught", "Catch"),
    legendKey("", "No catch"),
    heat.rows.some((row) => row.includes("?")) && legendKey("unknown", "Unknown"),
    isBinned && el("span", {}, block),
  );
  const caption = `The rows are the ${number(heat.tests.length)} tests that vote, and the columns are ${number(heat.mutants.length)} mutants. Like sits beside like, so a tall block is a group of tests that repeat each other.`;
  byId("matrix").append(lead(caption), el("figure", { class: "panel" }, legend, map, readout));
  addCursor(map, readout);
  keepPainted(map, () => paintHeat(canvas));
  if (heat.twins.length) showTwins();
}
