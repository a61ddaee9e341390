// The sections that are words alone: the answer, the freezes and the limits.

import { byId, el, lead, number, pager, table } from "./dom.js";
import { filterRanking } from "./ranking.js";
import { link, report, SHAPES } from "./report.js";

/** @param {Statement} action */
function actionItem({ topic, title, text }) {
  const verdict = [...SHAPES.keys()].find((name) => name === topic);
  const target = el("a", { href: verdict ? "#ranking" : `#${topic}` }, title);
  if (verdict) target.addEventListener("click", () => filterRanking(verdict));
  const shape = { class: `shape ${topic.toLowerCase()}`, "aria-hidden": "true" };
  return el(
    "li",
    {},
    el("span", shape, (verdict && SHAPES.get(verdict)) || "!"),
    target,
    el("span", {}, text),
  );
}

export function showAnswer() {
  const cards = report.figures.map(({ topic, title, text }) =>
    el("div", { class: "card" }, el("h2", {}, topic), el("strong", {}, title), el("p", {}, text)),
  );
  byId("answer").append(
    el("p", { class: "about" }, el("b", {}, report.project), ` · ${report.about}`),
    el("h1", {}, report.headline),
    el("div", { class: "cards" }, ...cards),
    el("h2", {}, "What needs action"),
    report.actions.length
      ? el("ul", { class: "actions" }, ...report.actions.map(actionItem))
      : lead("Nothing, as far as these mutants can tell."),
  );
}

/** @param {Freeze} freeze */
function freezeRow({ test, owner, reason, expires, days_left: days }) {
  const state = days > 0 ? `${number(days)} day${days === 1 ? "" : "s"} left` : "expired";
  const measured = report.tests.find(({ id }) => id === test);
  return [
    el("span", { class: "whole" }, expires),
    el("span", { class: days > 0 ? "whole" : "badge quarantine" }, state),
    measured ? link("test", measured) : el("span", { class: "id" }, test),
    owner,
    reason,
  ];
}

export function showFreezes() {
  if (!report.freezes.length) {
    byId("freezes").append(lead("No test is frozen."));
    return;
  }
  const list = el("div", { class: "panel scrolls" });
  const pages = pager(25, (/** @type {Freeze[]} */ freezes) =>
    list.replaceChildren(
      table(["Expires", "State", "Test", "Owner", "Reason"], freezes.map(freezeRow)),
    ),
  );
  pages.show(report.freezes.toSorted((a, b) => a.days_left - b.days_left));
  const caption = "Soonest first. Days count from the day when this report was written.";
  byId("freezes").append(lead(caption), list, pages.controls);
}

export function showLimits() {
  const items = report.limits.flatMap(({ title, text }) => [
    el("dt", {}, title),
    el("dd", {}, text),
  ]);
  byId("limits").append(el("dl", { class: "panel" }, ...items));
}
