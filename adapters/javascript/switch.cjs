// The switch, as JavaScript sees it. See src/syntax/dialect_ecmascript.h.
"use strict";

const VISITS_PER_CHECK = 2048;

/**
 * One evaluation of a test file and of the project's code below it.
 * @typedef {object} Modules
 * @property {Map<number, () => unknown[]>} files what gives each file's variables, by its counter
 */

const state = {
  mutant: -1,
  counter: -1,
  /** Whether the mutant's site has run. */
  hit: false,
  /** Whether a file of other modules has run, of which these have no copy. */
  stale: false,
  /** @type {Modules} */
  modules: { files: new Map() },
  /** @type {{add(counter: number): unknown} | undefined} the counters visited, if they are wanted */
  visited: new Set(),
  visits: 0,
  /** After so many visits comes a call of `check`, which may throw to end a loop. */
  nextCheck: VISITS_PER_CHECK,
  check() {},
};

/** @param {number} file */
function switchFor(file) {
  const { modules } = state;
  if (!modules.files.has(file)) modules.files.set(file, () => []);

  /** @param {number} counter */
  function at(counter) {
    if (state.visited !== undefined) state.visited.add(counter);
    if (modules !== state.modules && !state.modules.files.has(file)) state.stale = true;
    if (++state.visits > state.nextCheck) {
      state.nextCheck = state.visits + VISITS_PER_CHECK;
      state.check();
    }
    if (counter !== state.counter) return false;
    state.hit = true;
    return true;
  }
  at.below = (/** @type {number} */ mutant) => state.mutant < mutant;
  at.watch = (/** @type {() => unknown[]} */ variables) => modules.files.set(file, variables);
  return at;
}

Object.defineProperty(globalThis, "__killrate", { value: switchFor, configurable: true });

module.exports = { state, switchFor, VISITS_PER_CHECK };
