// What `killrate why` shows. The address names the test or mutant, so Back and links work.

import { button, byId, el, fill, lead, number, pager, table } from "./dom.js";
import { badge, breakable, detailHash, diffOf, link, placeOf, remarks, report } from "./report.js";

const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));

/**
 * @param {string} title
 * @param {Evidence} evidence
 * @param {string[]} headings
 * @param {(place: number) => Child[]} cellsOf
 */
function evidenceList(title, [count, ...entries], headings, cellsOf) {
  if (!count) return null;
  const { outcomes } = report;
  const rowOf = (/** @type {number} */ entry) => [
    el("span", { class: "whole" }, outcomes[entry % outcomes.length]),
    ...cellsOf(Math.floor(entry / outcomes.length)),
  ];
  const list = el("div");
  const pages = pager(12, (/** @type {number[]} */ shown) =>
    fill(list, table(["Outcome", ...headings], shown.map(rowOf))),
  );
  pages.show(entries);
  const cut = `This page holds the first ${number(entries.length)}. “killrate why --all” lists them all.`;
  return el(
    "div",
    { class: "evidence" },
    el("h3", {}, `${title} (${number(count)})`),
    list,
    entries.length > 12 && pages.controls,
    entries.length < count && lead(cut),
  );
}

/** @param {Test} test */
function testFigures(test) {
  const { clean, cover } = test;
  const reach = test.reached === null ? "" : `; it reaches ${test.reached} mutants`;
  const cost = `${number(test.cost_ms, 2)} ms, so ${number(test.rate, 2)} kills/s; shared set-up ${number(test.setup_ms, 1)} ms; budget ${report.budget_ms} ms`;
  const covers = ", which catches all of this and costs no more";
  /** @type {[string, Child | undefined][]} */
  const figures = [
    ["Rank", `${test.rank} of ${report.tests.length}`],
    [
      "Kills",
      `${test.kills}, among ${test.catches} catches, ${test.unique} of them unique${reach}`,
    ],
    ["Cost", test.cost_ms !== null && cost],
    [
      "Clean code",
      clean &&
        `failed ${clean[0]} of ${clean[1]} runs alone, and ${clean[2]} of ${clean[3]} in the suite`,
    ],
    ["Failure", test.failure],
    [
      "Covered by",
      cover !== undefined && el("span", {}, link("test", report.tests[cover]), covers),
    ],
  ];
  return el(
    "dl",
    {},
    ...figures.flatMap(([name, value]) => (value ? [el("dt", {}, name), el("dd", {}, value)] : [])),
  );
}

/** @param {Test} test */
function testDetail(test) {
  const cellsOf = (/** @type {number} */ place) => {
    const mutant = report.mutants[place];
    const where = el("small", {}, placeOf(mutant));
    return [el("div", {}, link("mutant", mutant), where), el("code", {}, mutant.change)];
  };
  return [
    el("p", {}, badge(test.verdict), " ", el("small", {}, remarks(test))),
    el("p", {}, report.advice[test.advice]),
    testFigures(test),
    ...test.lists.map((list, at) =>
      evidenceList(report.test_lists[at], list, ["Mutant", "Change"], cellsOf),
    ),
  ];
}

/** @param {Mutant} mutant */
function mutantDetail(mutant) {
  const cellsOf = (/** @type {number} */ place) => {
    const test = report.tests[place];
    return [
      el("div", {}, link("test", test), " ", test.no_vote ? el("small", {}, "no vote") : null),
    ];
  };
  return [
    el("p", {}, el("b", {}, mutant.status), mutant.reason ? `: ${mutant.reason}` : null),
    el("p", {}, report.origins[mutant.origin]),
    diffOf(mutant),
    ...mutant.lists.map((list, at) =>
      evidenceList(report.mutant_lists[at], list, ["Test"], cellsOf),
    ),
  ];
}

/**
 * @param {string} id
 * @param {Child[]} content
 */
function openDetail(id, content) {
  const close = button({}, () => dialog.close(), "Close");
  const title = el("h2", { id: "detail-title", class: "id" }, ...breakable(id));
  fill(dialog, el("div", {}, el("div", { class: "title" }, title, close), ...content));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}

function followAddress() {
  const hash = location.hash.replaceAll("%27", "'");
  const test = report.tests.find(({ id }) => detailHash("test", id) === hash);
  const mutant = report.mutants.find(({ id }) => detailHash("mutant", id) === hash);
  if (test) openDetail(test.id, testDetail(test));
  else if (mutant) openDetail(mutant.id, mutantDetail(mutant));
  else dialog.close();
}

export function startDetail() {
  addEventListener("hashchange", followAddress);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  // A fragment that names nothing leaves the page where it is; an empty one scrolls to the top.
  dialog.addEventListener("close", () => {
    if (!dialog.open && location.hash.includes("=")) location.hash = "#-";
  });
  followAddress();
}
