// The sections that are words alone: the answer, the freezes, the limits and the words.

import { button, byId, counted, el, fill, lead, pager, table } from "./dom.js";
import { link, report, SHAPES } from "./report.js";
import { followView, remember, sectionLink, view } from "./theme.js";

/** @type {Partial<View>} */
const ALL_TESTS = { search: "", verdicts: [], inGate: null, firstTest: 0 };
/** @type {Record<string, Mutant["kind"]>} */
const KIND_OF_TOPIC = { survivors: "survived", unreached: "unreached", frozen: "frozen" };

/** @param {Statement} action */
function actionItem({ topic, title, text }) {
  const verdict = [...SHAPES.keys()].find((name) => name === topic);
  const kind = KIND_OF_TOPIC[topic];
  let target = el("a", { href: `#${topic}` }, title);
  if (verdict) target = sectionLink("ranking", { ...ALL_TESTS, verdicts: [verdict] }, title);
  if (topic === "order-dependent") {
    target = sectionLink("ranking", { ...ALL_TESTS, search: topic }, title);
  }
  if (kind) {
    target = sectionLink(
      "survivors",
      { facets: { kind }, unfolded: null, firstSurvivor: 0 },
      title,
    );
  }
  const shape = { class: `shape ${verdict?.toLowerCase() ?? ""}`, "aria-hidden": "true" };
  const mark = el("span", shape, (verdict && SHAPES.get(verdict)) || "!");
  return el("li", {}, mark, el("div", {}, target, " ", text));
}

/** @param {Statement} step */
function stepItem({ topic, title, text }, /** @type {number} */ at) {
  const words = title.split(" ").flatMap((word) => [" ", el("span", {}, word)]);
  const command = el("code", {}, ...words.slice(1));
  // Where the clipboard is closed to the page, the command stays selected for the keyboard.
  const copy = async () => {
    getSelection()?.selectAllChildren(command);
    const copied = navigator.clipboard?.writeText(title).then(() => "Copied");
    fill(control, (await copied?.catch(() => null)) ?? "Selected");
  };
  const control = button({ "aria-label": `Copy ${title}` }, copy, "Copy");
  const which =
    topic === "apply" && sectionLink("ranking", { ...ALL_TESTS, inGate: false }, "See which.");
  return el(
    "li",
    {},
    el("span", { class: "shape" }, `${at + 1}`),
    command,
    control,
    el("p", {}, text, " ", which),
  );
}

/** @param {Statement} statement */
function trustItem({ topic, title, text }) {
  return el("p", { class: topic === "whole" ? "" : "doubt" }, el("b", {}, `${title}.`), " ", text);
}

export function showAnswer() {
  const cards = report.figures.map(({ topic, title, text }) =>
    el("div", { class: "card" }, el("h2", {}, topic), el("strong", {}, title), el("p", {}, text)),
  );
  const terms = el(
    "p",
    { class: "terms" },
    "The ",
    el("b", {}, "gate"),
    " is the tests that run on every change. A ",
    el("b", {}, "mutant"),
    " is your code with one planted defect, which a test should catch. ",
    el("a", { href: "#words" }, "Other words"),
  );
  const steps = el("ol", { class: "steps" }, ...report.steps.map(stepItem));
  const actions = report.actions.length
    ? el("ul", { class: "actions" }, ...report.actions.map(actionItem))
    : lead("Nothing, as far as these mutants can tell.");
  byId("answer").append(
    el("p", { class: "about" }, el("b", {}, report.project), ` · ${report.about}`),
    el("h1", {}, report.headline),
    terms,
    el("div", { class: "trust" }, ...report.trust.map(trustItem)),
    el(
      "div",
      { class: "todo" },
      el("div", {}, el("h2", {}, "What to run next"), steps),
      el("div", {}, el("h2", {}, "What needs action"), actions),
    ),
    el("div", { class: "cards" }, ...cards),
  );
}

/** @param {Freeze} freeze */
function freezeRow({ test, owner, reason, expires, days_left: days }) {
  const state = days > 0 ? `${counted(days, "day")} left` : "expired";
  const measured = report.tests.find(({ id }) => id === test);
  return [
    el("span", { class: "whole" }, expires),
    el("span", { class: days > 0 ? "whole" : "badge quarantine" }, state),
    measured
      ? link("test", measured)
      : el("span", { class: "id" }, test, el("small", {}, "not in this run")),
    owner,
    reason,
  ];
}

export function showFreezes() {
  if (!report.freezes.length) {
    byId("freezes").append(lead("No test is frozen."));
    return;
  }
  const list = el("div", { class: "panel stacks" });
  const pages = pager(
    list,
    25,
    (/** @type {Freeze[]} */ freezes) => [
      table(["Expires", "State", "Test", "Owner", "Reason"], freezes.map(freezeRow)),
    ],
    (firstFreeze) => remember({ firstFreeze }),
  );
  const freezes = report.freezes.toSorted((a, b) => a.days_left - b.days_left);
  followView(() => pages.show(freezes, view.firstFreeze));
  const caption = "Soonest first. Days count from the day when this report was written.";
  byId("freezes").append(lead(caption), list, pages.controls);
}

export function showNotes() {
  for (const section of /** @type {const} */ (["limits", "words"])) {
    const items = report[section].flatMap(({ title, text }) => [
      el("dt", {}, title),
      el("dd", {}, text),
    ]);
    byId(section).append(el("dl", { class: "panel" }, ...items));
  }
}
