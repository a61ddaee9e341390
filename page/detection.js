// Detection against time: chosen tests beside random ones.

import { addChart, axis, drawLimit } from "./chart.js";
import { byId, duration, el, fill, lead, legendKey, number, table } from "./dom.js";
import { report } from "./report.js";
import { colour } from "./theme.js";

const { curve } = report;
const hasHeldOut = curve.some((point) => point.held_out !== null);
const budgetPlace = curve.findLastIndex(({ cost }) => cost <= report.list_budget);

/** @param {number} cost */
function costText(cost) {
  return report.timed ? duration(cost) : `${number(Math.floor(cost))} tests`;
}

/**
 * Rounds down, so that only all reads 100%.
 * @param {number | null} share
 */
function shareText(share) {
  return share === null ? "–" : `${Math.floor(share)}%`;
}

/** @param {CurvePoint} point */
function curveRow({ cost, held_out, random, low, high, in_sight }) {
  const band = `${shareText(random)} (${shareText(low)} to ${shareText(high)})`;
  return [costText(cost), shareText(held_out), band, shareText(in_sight)];
}

/**
 * @param {(at: number) => void} point
 * @returns {Omit<import("uplot").Options, "width" | "height">}
 */
function curveOptions(point) {
  const bare = { points: { show: false }, paths: uPlot.paths.stepped?.({ align: 1 }) };
  const budget = `budget for chosen tests: ${costText(report.list_budget)}`;
  return {
    scales: { x: { time: false }, y: { range: [0, 101] } },
    axes: [
      {
        ...axis(report.timed ? "Time spent on tests" : "Tests run", costText),
        space: 80,
        size: 28,
      },
      axis("Share of the suite's catches", shareText),
    ],
    series: [
      {},
      { ...bare, stroke: colour("band") },
      { ...bare, stroke: colour("band") },
      { ...bare, stroke: colour("muted"), width: 1.5, dash: [8, 5] },
      { ...bare, stroke: colour("accent"), width: 1.5, dash: [2, 4] },
      { ...bare, stroke: colour("accent"), width: 3 },
    ],
    bands: [{ series: [1, 2], fill: colour("band") }],
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    hooks: {
      draw: [(plot) => drawLimit(plot, report.list_budget, budget)],
      setCursor: [(plot) => typeof plot.cursor.idx === "number" && point(plot.cursor.idx)],
    },
  };
}

export function showDetection() {
  if (!curve.length) {
    const lack = "A curve needs a whole, current run in which a mutant is caught.";
    byId("detection").append(lead(lack));
    return;
  }
  const readout = el("p", { class: "readout" }, "Point at the chart to read it.");
  const point = (/** @type {number} */ at) => {
    const [cost, heldOut, random, inSight] = curveRow(curve[at]);
    fill(readout, `At ${cost}: held out ${heldOut}, random ${random}, flattering ${inSight}.`);
  };
  const legend = el(
    "div",
    { class: "legend" },
    hasHeldOut && legendKey("solid", "Chosen tests, on held-out mutants"),
    legendKey("band", "Random tests: the mean, and 9 draws in 10"),
    legendKey("dotted", "Chosen tests, on the mutants they were chosen from (flattering)"),
  );
  const panel = el("figure", { class: "panel" }, legend);
  const caption = hasHeldOut
    ? "Tests join in the order in which “killrate select” values them. Go by the solid line: there each mutant is held out, which means that it is tried on an order made without it."
    : "There are too few mutants to hold any out, so this curve predicts nothing.";
  byId("detection").append(lead(caption), panel);

  const lines = /** @type {const} */ (["high", "low", "random", "in_sight", "held_out"]);
  addChart(
    panel,
    "Detection against time. The table below has its figures.",
    [curve.map(({ cost }) => cost), ...lines.map((line) => curve.map((each) => each[line]))],
    () => curveOptions(point),
  );
  const rows = curve.filter((_point, at) => at === budgetPlace || (at > 0 && at % 10 === 0));
  const figures = table(["Spent", ">Held out", ">Random", ">Flattering"], rows.map(curveRow));
  panel.append(
    readout,
    el("details", { class: "scrolls" }, el("summary", {}, "As a table"), figures),
  );
}
