// The life of a warm process: it loads test files, and makes passes over their tests.
"use strict";

const { AssertionError } = require("node:assert");
const childProcess = /** @type {any} */ (require("node:child_process"));
const { syncBuiltinESMExports } = require("node:module");
const { setImmediate } = require("node:timers");
const { getHeapStatistics } = require("node:v8");
const threads = /** @type {any} */ (require("node:worker_threads"));
const limits = require("./limits.cjs");
const { lastPass, nextPass } = require("./pass.cjs");
const { plan, send, flush, awaitReply, observer } = require("./relay.cjs");
const { contentOf, saveGlobals, saveProcess } = require("./surroundings.cjs");
const { state } = require("./switch.cjs");

/** Of the most that the heap may hold. */
const FULL_SHARE = 0.5;
/** Timers that tests have left running. With any, a wait for nothing takes longer to tell. */
const MOST_TIMERS = 4;
const STACK_FRAMES = 10;
const QUICK_WALL_MS = 1000;
const FLUSH_NS = 20_000_000n;
const clock = process.hrtime.bigint;

/**
 * A test file as a runner has loaded it.
 * @typedef {object} Load
 * @property {any} global the object that its tests see as such
 * @property {(ids: string[]) => Promise<unknown>} run reports each of those tests that it has
 * @property {() => string[]} [files] those that it loaded from a cache, unopened
 * @property {() => void} [undo] ends the runner's own mocks and fake timers
 *
 * @typedef {object} Runner
 * @property {(file: string, pass: Pass) => Promise<Load>} load
 * @property {(file: string, restart: boolean) => "spent" | "refused" | undefined} objects to a load
 * @property {(file: string) => boolean} [hasMore] configurations for it, after this process's
 * @property {boolean} [keepsOne] a load takes the place of all others
 * @property {boolean} [holds] it has global set-up to undo
 * @property {(file: string, mutated: string) => void} [checkTypes] throws if they are wrong
 *
 * @typedef {ReturnType<typeof lastPass>} Pass
 *
 * @typedef {object} Kept
 * @property {Load} load
 * @property {typeof state.modules} modules
 * @property {Map<number, unknown[]>} contents of each file's variables
 * @property {Map<number, unknown[]>} firstContents the same, as the load left them
 * @property {Set<number>} changers the mutants on which tests changed the variables of their file
 * @property {() => void} restore puts back the globals as the load left them
 * @property {boolean} spoilt the load ran the mutant
 */

/** @type {Map<string, Kept>} */
const kept = new Map();
/** @type {Kept | undefined} the one whose globals are in place */
let entered;
/** @type {Pass} */
let pass;
/** @type {Set<string>} */
let marks = new Set();
/** @type {string | undefined} */
let lastTest;
/** @type {Map<string, number>} the most that each test has made as it passed */
const cleanVisits = new Map();
/** @type {Map<string, number>} the same for a file's load, and for the hooks around a test */
const cleanSetupVisits = new Map();
/** @type {import("./limits.cjs").Limit} for what runs between the tests of this pass */
let pause;
let mostPauseVisits = 0;
let loads = 0;
let flushed = 0n;
let setupHit = false;
/** Tests have changed a variable of the mutant's file, as by filling a cache that hides the mutant. */
let isUsed = false;

/** @param {{test?: string, file?: string, number?: number}} owner */
function sendVisits(owner) {
  const visited = /** @type {Set<number> | undefined} */ (state.visited);
  if (visited?.size) send("sites", { ...owner, words: [...visited].join(" ") });
  visited?.clear();
}

/** @type {(clean: number | undefined) => number} */
const visitLimit = (clean) => pass.mostVisits + pass.visitTimes * (clean ?? Infinity);

/** @param {string[]} owners of the set-up that is to run */
function beginSetup(owners) {
  const clean = owners.reduce(
    (most, id) => Math.max(most, cleanSetupVisits.get(id) ?? Infinity),
    0,
  );
  pause = { ...pass.pause, visits: visitLimit(clean) };
  mostPauseVisits = 0;
  limits.restart(pause);
}

/** @param {string[]} owners */
function endSetup(owners) {
  const visits = Math.max(mostPauseVisits, state.visits);
  for (const id of pass.mutant < 0 ? owners : [])
    cleanSetupVisits.set(id, Math.max(visits, cleanSetupVisits.get(id) ?? 0));
}

function endPause() {
  mostPauseVisits = Math.max(mostPauseVisits, state.visits);
  setupHit ||= state.hit;
  state.hit = false;
}

observer.start = (test) => {
  sendVisits({ test, number: 1 });
  endPause();
  const visits = visitLimit(cleanVisits.get(test));
  const limit = pass.limits.get(test) ?? pause;
  limits.restart({ ...limit, visits });
  lastTest = test;
  // Each write wakes killrate. If a quick test ends the process unannounced, all run again singly.
  const isQuick = pass.limits.size > 1 && limit.wallMs < QUICK_WALL_MS;
  if (isQuick && clock() - flushed < FLUSH_NS) return;
  flush();
  flushed = clock();
};

observer.finish = (kind, test, error) => {
  if (kind === "pass" && test === lastTest && (pass.mutant < 0 || !cleanVisits.has(test)))
    cleanVisits.set(test, Math.max(state.visits, cleanVisits.get(test) ?? 0));
  const stopped = limits.restart(pause);
  const unvisited = pass.mutant >= 0 && (isUsed || (!state.hit && !setupHit));
  if (test === lastTest) sendVisits({ test });
  state.hit = false;
  if (stopped) return { kind: kind === "hook" ? kind : "fail", error: stopped };
  return { kind, error, words: unvisited ? "unvisited" : "" };
};

function watchSpawning() {
  const spawners = [
    [childProcess.ChildProcess.prototype, "spawn"],
    ...["spawnSync", "execSync", "execFileSync"].map((name) => [childProcess, name]),
    [threads, "Worker"],
  ];
  for (const [owner, name] of spawners)
    owner[name] = new Proxy(owner[name], {
      apply: (...call) => marks.add("spawned") && Reflect.apply(...call),
      construct: (...call) => marks.add("spawned") && Reflect.construct(...call),
    });
  syncBuiltinESMExports();
}

/** Node formats the stack of a failed assertion at once, which takes longer than a quick test. */
function shortenAssertionStacks() {
  const format = Error.prepareStackTrace;
  if (format)
    Error.prepareStackTrace = (error, frames) =>
      error instanceof AssertionError ? String(error) : format(error, frames);
}

function isFull() {
  const heap = getHeapStatistics();
  const timers = limits.pendingResources().filter((kind) => kind === "Timeout");
  return heap.used_heap_size > FULL_SHARE * heap.heap_size_limit || timers.length > MOST_TIMERS;
}

const isListening = () => limits.pendingResources().includes("TCPServerWrap");

/** @type {(runner: Runner, restoreProcess: () => void) => Promise<Kept | undefined>} */
async function loadFile(runner, restoreProcess) {
  const { file } = pass;
  const before = kept.get(file);
  const last = entered?.load.global === globalThis ? entered : before;
  last?.load.undo?.();
  last?.restore();
  if (loads++) state.modules = { files: new Map() };
  else marks.add("first");
  restoreProcess();
  if (runner.keepsOne) kept.clear();
  kept.delete(file);
  send("load", { file });
  beginSetup([file]);
  try {
    const load = await runner.load(file, pass);
    endSetup([file]);
    const stopped = limits.restart(pause);
    if (stopped) throw stopped;
    const restores = [saveGlobals(load.global), saveProcess(load.global.process)];
    const restore = () => restores.forEach((each) => void each());
    const { modules, hit: spoilt } = state;
    const firstContents = new Map([...modules.files].map(([key, get]) => [key, contentOf(get())]));
    entered = {
      load,
      modules,
      restore,
      spoilt,
      firstContents,
      contents: new Map(),
      changers: new Set(),
    };
    kept.set(file, entered);
  } catch (error) {
    send("broken", { file, error: limits.restart(pause) ?? error });
  }
  sendVisits({ file });
  send("end");
  return kept.get(file);
}

/** @type {(before: unknown[] | undefined, after: unknown[]) => boolean} */
const isSame = (before, after) =>
  before?.length === after.length && after.every((value, i) => Object.is(value, before[i]));

/** Compares the variables of its files with what they were last. @param {Kept} loaded */
function noteChanges({ modules, contents }) {
  for (const [file, variables] of modules.files) {
    const before = contents.get(file);
    const after = contentOf(variables());
    contents.set(file, after);
    if (isSame(before, after)) continue;
    marks.add("changed");
    if (file === pass.fileCounter) marks.add("here");
  }
}

/** @param {Kept} loaded */
async function runTests(loaded) {
  if (entered !== loaded && loaded.load.global === globalThis) loaded.restore();
  entered = loaded;
  state.modules = loaded.modules;
  if (pass.watched) {
    send("forget");
    awaitReply();
  }
  if (pass.mutant >= 0 && !loaded.contents.size) noteChanges(loaded);
  for (const mark of ["spawned", "changed", "here"]) marks.delete(mark);
  const first = pass.same ? undefined : loaded.firstContents.get(pass.fileCounter);
  isUsed =
    Boolean(first) && !isSame(first, contentOf(loaded.modules.files.get(pass.fileCounter)()));
  const ids = [...pass.limits.keys()];
  beginSetup(ids);
  if (ids.length) await loaded.load.run(ids);
  endSetup(ids);
  // Lets Node report the rejections that nothing has handled.
  await new Promise(setImmediate);
  if (lastTest) sendVisits({ test: lastTest, number: 1 });
  if (pass.mutant >= 0) noteChanges(loaded);
  if (loaded.changers.has(pass.mutant)) marks.add("before");
  if (marks.has("here")) loaded.changers.add(pass.mutant);
  for (const file of (pass.watched && loaded.load.files?.()) || []) send("uses", { file });
}

/** @type {(runner: Runner, restoreProcess: () => void) => Promise<unknown>} */
async function makePass(runner, restoreProcess) {
  let loaded = kept.get(pass.file);
  // A load that ran the mutant serves only those passes that expect it.
  const mustLoad = !loaded || pass.fresh || (loaded.spoilt && !pass.same);
  const spent = mustLoad && loads && (isFull() || (pass.restart && isListening()));
  const objection = spent
    ? "spent"
    : mustLoad && runner.objects(pass.file, loads > 0 && pass.restart);
  if (runner.hasMore?.(pass.file)) marks.add("more");
  if (objection) return marks.add(objection);
  Object.assign(state, { mutant: pass.mutant, counter: pass.counter, hit: false, stale: false });
  state.visited = pass.trace ? new Set() : undefined;
  lastTest = undefined;
  flushed = clock();
  // A runner may ask for whole stacks, and that of an endless recursion is dear.
  Error.stackTraceLimit = STACK_FRAMES;
  if (mustLoad) loaded = await loadFile(runner, restoreProcess);
  setupHit = Boolean(loaded?.spoilt);
  if (loaded) await runTests(loaded);
  if (state.stale) marks.add("stale");
  Object.assign(state, { mutant: -1, counter: -1, visited: undefined });
}

/** @param {Runner} runner */
function checkTypes(runner) {
  try {
    runner.checkTypes?.(pass.file, pass.check);
  } catch (error) {
    send("broken", { file: pass.file, error });
  }
}

/** @type {(runner: Runner) => string} */
const marksOf = (runner) => [...marks, runner.holds || isListening() ? "holds" : ""].join(" ");

/**
 * Says that the process has started.
 * @param {{holds?: boolean, checkTypes?: unknown} | undefined} runner without one, it refuses
 */
function announce(runner) {
  const typed = runner?.checkTypes ? "typed" : "";
  send("done", { words: runner ? `${typed} ${runner.holds ? "holds" : ""}` : "refused" });
}

/**
 * Makes passes until killrate has no more, or one needs a new process.
 * @param {Runner} runner
 * @param {boolean} [takesOver] a pass is waiting, and "spent" is for the caller to deal with
 */
async function serve(runner, takesOver) {
  sendVisits({});
  process.env.TMPDIR = plan.temp;
  const restoreProcess = saveProcess(process);
  watchSpawning();
  shortenAssertionStacks();
  limits.begin();
  if (!takesOver) announce(runner);
  for (pass = takesOver ? lastPass() : nextPass(); pass.file; pass = nextPass()) {
    marks = new Set();
    if (pass.check) checkTypes(runner);
    else await makePass(runner, restoreProcess);
    if (takesOver && marks.has("spent")) return;
    send("done", { words: marksOf(runner) });
  }
}

/**
 * @template Node
 * @param {Node[]} tests in their order
 * @param {(node: Node) => Node | undefined} parentOf
 * @returns {Map<Node, Node[]>} each block above them, with only the children that lead to them
 */
function blocksAbove(tests, parentOf) {
  const blocks = new Map();
  for (let child of tests)
    for (let parent = parentOf(child); parent; child = parent, parent = parentOf(child)) {
      const known = blocks.get(parent);
      if (known?.push(child)) break;
      blocks.set(parent, [child]);
    }
  return blocks;
}

module.exports = { serve, announce, blocksAbove };
