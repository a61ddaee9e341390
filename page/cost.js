// Cost against kills: a mark for each test.

import { addChart, axis, drawLimit } from "./chart.js";
import { byId, duration, el, fill, lead, number } from "./dom.js";
import { badge, detailHash, hedged, killsOf, report, SHAPES } from "./report.js";
import { colour } from "./theme.js";

/** The scale is logarithmic, so it needs a floor. */
const LEAST_COST_MS = 0.01;
const REACH_PIXELS = 16;

const marks = report.tests
  .flatMap((test) =>
    test.cost_ms === null ? [] : [{ test, x: Math.max(test.cost_ms, LEAST_COST_MS) }],
  )
  .sort((a, b) => a.x - b.x);

/** @param {import("uplot")} plot */
function drawMarks(plot) {
  const { ctx } = plot;
  ctx.save();
  ctx.font = `${(marks.length > 1000 ? 9 : 14) * devicePixelRatio}px system-ui, sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "middle";
  for (const [verdict, shape] of SHAPES) {
    ctx.fillStyle = colour(verdict.toLowerCase());
    ctx.globalAlpha = verdict === "KEEP" ? 0.55 : 0.9;
    for (const { test, x } of marks.filter((mark) => mark.test.verdict === verdict)) {
      ctx.fillText(shape, plot.valToPos(x, "x", true), plot.valToPos(killsOf(test), "y", true));
    }
  }
  ctx.restore();
  drawLimit(plot, report.budget_ms, `budget per test: ${duration(report.budget_ms)}`);
}

/** @param {import("uplot")} plot */
function testAtCursor(plot) {
  const { left = -1, top = -1 } = plot.cursor;
  let [nearest, least] = [/** @type {Test | null} */ (null), REACH_PIXELS];
  for (const { test, x } of left < 0 ? [] : marks) {
    const distance = Math.hypot(
      plot.valToPos(x, "x") - left,
      plot.valToPos(killsOf(test), "y") - top,
    );
    if (distance < least) [nearest, least] = [test, distance];
  }
  return nearest;
}

/**
 * @param {HTMLElement} readout
 * @returns {Omit<import("uplot").Options, "width" | "height">}
 */
function costOptions(readout) {
  const most = marks.reduce((kills, { test }) => Math.max(kills, killsOf(test)), 1);
  const [least, dearest] = [marks[0].x, marks[marks.length - 1].x];
  /** @param {import("uplot")} plot */
  const point = (plot) => {
    const test = testAtCursor(plot);
    plot.over.style.cursor = test ? "pointer" : "";
    if (!test) return;
    const name = el("span", { class: "id" }, test.id);
    const figures = ` kills ${hedged(test, number(killsOf(test)), true)} in ${duration(test.cost_ms ?? 0)}`;
    fill(readout, badge(test.verdict), " ", name, figures);
  };
  /** @param {import("uplot")} plot */
  const listen = (plot) =>
    plot.over.addEventListener("click", () => {
      const test = testAtCursor(plot);
      if (test) location.hash = detailHash("test", test.id);
    });
  const decades = Array.from({ length: 10 }, (_, power) => 10 ** (power - 2));
  const range = /** @type {[number, number]} */ ([
    decades.findLast((ms) => ms * 1.1 <= least) ?? least / 1.5,
    decades.find((ms) => ms >= dearest * 1.1) ?? dearest,
  ]);
  const splits = decades.filter((ms) => ms >= range[0] && ms <= range[1]);
  return {
    scales: { x: { time: false, distr: 3, range }, y: { range: [-most * 0.04, most * 1.06] } },
    axes: [
      {
        ...axis("Cost of the test (log scale)", duration),
        size: 28,
        splits,
        filter: (_plot, all) => all,
      },
      {
        ...axis(report.partial ? "Kills (estimated)" : "Kills", number),
        incrs: decades.slice(2).flatMap((n) => [n, 2 * n, 5 * n]),
      },
    ],
    series: [{}, { paths: () => null, points: { show: false } }],
    cursor: { x: false, y: false, drag: { x: false }, points: { show: false } },
    hooks: { draw: [drawMarks], setCursor: [point], ready: [listen] },
  };
}

export function showCost() {
  if (!marks.length) {
    byId("cost").append(lead("This matrix has no durations."));
    return;
  }
  const caption =
    "Tests at the top left earn their slot. Those at the bottom right cost most and show least.";
  const panel = el(
    "figure",
    { class: "panel" },
    el("div", { class: "legend" }, ...[...SHAPES.keys()].map(badge)),
  );
  const readout = el(
    "p",
    { class: "readout" },
    "Point at a mark to name its test, and click to open it.",
  );
  byId("cost").append(lead(caption), panel);
  addChart(
    panel,
    "Each test's cost against its kills. The ranking has the same figures.",
    [marks.map(({ x }) => x), marks.map(({ test }) => killsOf(test))],
    () => costOptions(readout),
  );
  panel.append(readout);
}
