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

/** @param {Hunk} hunk */
function hunkLines({ before, after }) {
  const paired = before.length === 1 && after.length === 1;
  return [
    ...before.map((line) => el("del", {}, "- ", ...(paired ? marked(line, after[0]) : [line]))),
    ...after.map((line) => el("ins", {}, "+ ", ...(paired ? marked(line, before[0]) : [line]))),
  ];
}

/** @param {Mutant} mutant */
export function diffOf({ diff, change }) {
  const lines = diff.flatMap((hunk) => [
    el("span", {}, `${hunk.file}:${hunk.line}`),
    ...hunkLines(hunk),
  ]);
  if (lines.length === diff.length && change) lines.push(el("ins", {}, `+ ${change}`));
  return lines.length > 0 && el("pre", { class: "diff" }, ...lines);
}
