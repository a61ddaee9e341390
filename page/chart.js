// What the two uPlot charts share.

import { el } from "./dom.js";
import { colour, keepPainted } from "./theme.js";

const FONT = "system-ui, sans-serif";

/**
 * @param {string} label
 * @param {(value: number) => string} format
 * @returns {import("uplot").Axis}
 */
export function axis(label, format) {
  return {
    label,
    labelFont: `13px ${FONT}`,
    font: `12px ${FONT}`,
    stroke: colour("muted"),
    grid: { stroke: colour("line"), width: 1 },
    ticks: { show: false },
    values: (_plot, splits) => splits.map((value) => (value === null ? "" : format(value))),
  };
}

/**
 * Draws a dashed, labelled line across the plot at `x`, if that is in view.
 * @param {import("uplot")} plot
 * @param {number} x
 * @param {string} label
 */
export function drawLimit(plot, x, label) {
  const { ctx, bbox } = plot;
  const [at, unit] = [plot.valToPos(x, "x", true), devicePixelRatio];
  if (!(at >= bbox.left && at <= bbox.left + bbox.width + unit)) return;
  const side = at > bbox.left + bbox.width / 2 ? -1 : 1;
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = colour("text");
  ctx.lineWidth = unit;
  ctx.setLineDash([4 * unit, 4 * unit]);
  ctx.beginPath();
  ctx.moveTo(at, bbox.top - 16 * unit);
  ctx.lineTo(at, bbox.top + bbox.height);
  ctx.stroke();
  ctx.font = `600 ${12 * unit}px ${FONT}`;
  ctx.textAlign = side > 0 ? "left" : "right";
  ctx.textBaseline = "bottom";
  ctx.fillText(label, at + side * 6 * unit, bbox.top - 4 * unit);
  ctx.restore();
}

/**
 * Adds a chart to `parent`, which must be in the page.
 * @param {HTMLElement} parent
 * @param {string} description for those who cannot see it
 * @param {import("uplot").AlignedData} data
 * @param {() => Omit<import("uplot").Options, "width" | "height">} options
 */
export function addChart(parent, description, data, options) {
  const frame = el("div", { class: "chart", role: "img", "aria-label": description });
  parent.append(frame);
  /** @type {import("uplot") | undefined} */
  let plot;
  keepPainted(frame, () => {
    plot?.destroy();
    const size = { width: frame.clientWidth, height: frame.clientHeight };
    plot = new uPlot(
      { ...size, padding: [24, 24, 0, 0], legend: { show: false }, ...options() },
      data,
      frame,
    );
  });
}
