// The report's data, and the small views of a test or mutant that every section uses.

import { byId, el } from "./dom.js";

/** @type {PageData} */
export const report = JSON.parse(byId("data").textContent);

/**
 * Each verdict has a shape as well as a colour.
 * @type {Map<Verdict, string>}
 */
export const SHAPES = new Map([
  ["KEEP", "●"],
  ["DEFER", "■"],
  ["TAUTOLOGY", "▲"],
  ["UNMEASURED", "○"],
  ["QUARANTINE", "◆"],
]);

/** @param {Verdict} verdict */
export function badge(verdict) {
  const shape = el("span", { "aria-hidden": "true" }, `${SHAPES.get(verdict)} `);
  return el("span", { class: `badge ${verdict.toLowerCase()}` }, shape, verdict);
}

/**
 * @param {"test" | "mutant"} kind
 * @param {string} id
 */
export function detailHash(kind, id) {
  return `#${kind}=${encodeURIComponent(id)}`;
}

/**
 * Lets a long id wrap between its words.
 * @param {string} id
 */
export function breakable(id) {
  return id.split(/(?<=::|[/_.[])(?=[^_])/).flatMap((part) => [part, el("wbr")]);
}

/**
 * @param {"test" | "mutant"} kind
 * @param {{id: string}} item
 */
export function link(kind, { id }) {
  const start = id.indexOf("::") + 2;
  const file = start > 1 && el("span", {}, ...breakable(id.slice(0, start)));
  const name = breakable(file ? id.slice(start) : id);
  return el("a", { class: "id", href: detailHash(kind, id) }, file, ...name);
}

/** @param {Test} test */
export function remarks(test) {
  return [test.reason ?? [], test.notes].flat().join(", ");
}

/**
 * The kills that its rate counts.
 * @param {Test} test
 */
export function killsOf(test) {
  return test.kills_estimate ?? test.kills;
}

/**
 * As on the terminal: "~" before an estimate, and "+" after a count that more cells could raise.
 * @param {Test} test
 * @param {string} figure
 * @param {boolean} mayBeEstimate
 */
export function hedged(test, figure, mayBeEstimate) {
  if (test.kills_low === null) return figure;
  return mayBeEstimate && test.kills_estimate !== null ? `~${figure}` : `${figure}+`;
}

/** @param {Mutant} mutant */
export function placeOf({ diff }) {
  return diff.length ? `${diff[0].file}:${diff[0].line}` : "";
}

/**
 * Marks the part of a line that the other line lacks.
 * @param {string} line
 * @param {string} other
 */
function marked(line, other) {
  const [own, others] = [[...line], [...other]];
  const most = Math.min(own.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === others[start]) start++;
  while (start + end < most && own.at(-1 - end) === others.at(-1 - end)) end++;
  const middle = own.slice(start, own.length - end).join("");
  const rest = own.slice(own.length - end).join("");
  return [own.slice(0, start).join(""), middle && el("mark", {}, middle), rest];
}

/**
 * @param {Hunk} hunk
 * @param {boolean} withBefore
 */
function hunkLines({ before, after }, withBefore) {
  const paired = before.length === 1 && after.length === 1;
  const removed = withBefore || !after.length ? before : [];
  return [
    ...removed.map((line) => el("del", {}, "- ", ...(paired ? marked(line, after[0]) : [line]))),
    ...after.map((line) => el("ins", {}, "+ ", ...(paired ? marked(line, before[0]) : [line]))),
  ];
}

/**
 * @param {Mutant} mutant
 * @param {Mutant} [previous] one just above it on the same line, whose clean code is not repeated
 */
export function diffOf({ diff, change }, previous) {
  const isAlike = diff.length === 1 && `${previous?.diff[0]?.before}` === `${diff[0].before}`;
  const hunks = diff.map((hunk) => hunkLines(hunk, !isAlike));
  const lines = diff.flatMap((hunk, at) => [
    diff.length > 1 && el("span", {}, `${hunk.file}:${hunk.line}`),
    ...hunks[at],
  ]);
  if (!hunks.flat().length && change) lines.push(el("ins", {}, `+ ${change}`));
  return lines.some(Boolean) && el("pre", { class: "diff" }, ...lines);
}
