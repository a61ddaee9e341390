// What `killrate why` shows. The address names the test or mutant, so Back and links work.

import { button, byId, el, fill, lead, number, pager, table } from "./dom.js";
import { badge, breakable, diffOf, link, placeOf, remarks, report } from "./report.js";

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
  const pages = pager(list, 12, (/** @type {number[]} */ shown) => [
    table(["Outcome", ...headings], shown.map(rowOf)),
  ]);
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
  const catches = test.catches === 1 ? "1 catch" : `${test.catches} catches`;
  const reach = test.reached === null ? "" : `; it reaches ${test.reached} mutants`;
  const cost = `${number(test.cost_ms, 2)} ms, so ${test.estimated ? "about " : ""}${number(test.rate, 2)} kills/s; shared set-up ${number(test.setup_ms, 1)} ms; budget ${report.budget_ms} ms`;
  const covers = ", which catches all of this and costs no more";
  const about = test.kills_estimate === null ? "" : `about ${number(test.kills_estimate)}, or `;
  const estimate = `${about}${number(test.kills_low)} to ${number(test.kills_high)} kills in all, from random cells; the counts above are those so far`;
  /** @type {[string, Child | undefined][]} */
  const figures = [
    ["Freeze", test.freeze],
    ["Rank", `${test.rank} of ${report.tests.length}`],
    ["Kills", `${test.kills}, among ${catches}, ${test.unique} of them unique${reach}`],
    ["Estimate", test.kills_low !== null && estimate],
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
      el(
        "div",
        {},
        link("test", test),
        " ",
        test.no_vote ? el("small", {}, "no vote: its results do not count") : null,
      ),
    ];
  };
  return [
    el("p", {}, el("b", {}, mutant.status), mutant.reason ? `: ${mutant.reason}` : null),
    el("p", {}, report.origins[mutant.origin]),
    mutant.diff.length === 1 && el("code", {}, placeOf(mutant)),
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

/**
 * Undoes each escape that is one, so that a stray "%" does no harm.
 * @param {string} text
 */
function unescaped(text) {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => {
    const bytes = escapes.split("%").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => Number.parseInt(byte, 16)));
  });
}

/**
 * The name may be an id as our links write it or as it was typed, or the end of only one id.
 * @template {{id: string}} Item
 * @param {Item[]} items
 * @param {string} name
 */
function itemCalled(items, name) {
  const ending = items.filter(({ id }) => id.endsWith(name));
  return (
    ending.find(({ id }) => id === name) ??
    items.find(({ id }) => unescaped(id) === name) ??
    (ending.length === 1 ? ending[0] : undefined)
  );
}

function followAddress() {
  const [, kind, name] = unescaped(location.hash).match(/^#(test|mutant)=(.*)/s) ?? [];
  const test = kind === "test" && itemCalled(report.tests, name);
  const mutant = kind === "mutant" && itemCalled(report.mutants, name);
  const absent = `This report has no ${kind} of that name. It may have been renamed or removed, or left out of this run.`;
  if (test) openDetail(test.id, testDetail(test));
  else if (mutant) openDetail(mutant.id, mutantDetail(mutant));
  else if (kind) openDetail(name, [el("p", {}, absent)]);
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
