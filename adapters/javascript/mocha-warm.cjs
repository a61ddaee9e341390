// Makes Mocha a warm process. Each test file gets a Mocha and modules of its own.
"use strict";

const { resolve } = require("node:path");
const { setImmediate } = require("node:timers");
const { catchExit, limited } = require("./limits.cjs");
const { ids, listen } = require("./mocha-listener.cjs");
const { useModules, currentModules, evaluate, isProjectFile } = require("./modules.cjs");
const { plan, send, beginFile, newId, fromRoot } = require("./relay.cjs");
const { state } = require("./switch.cjs");
const { tsNodeChecker } = require("./types.cjs");
const { serve, announce, blocksAbove } = require("./warm.cjs");

const exit = process.exit.bind(process);
const { queueMicrotask } = globalThis;

/** @type {(mocha: any, file: string) => Promise<void>} */
async function loadInto(mocha, file) {
  mocha.suite.emit("pre-require", globalThis, file, mocha);
  mocha.suite.emit("require", await evaluate(file), file, mocha);
  mocha.suite.emit("post-require", globalThis, file, mocha);
}

/** @type {(mocha: any, file: string) => Map<string, any>} */
function listTests(mocha, file) {
  const { suite, options } = mocha;
  const tests = new Map();
  if (suite.hasOnly()) suite.filterOnly();
  suite.hasOnly = () => false;
  beginFile(file);
  suite.eachTest((/** @type {any} */ test) => {
    if (options.grep && options.grep.test(test.fullTitle()) === Boolean(options.invert)) return;
    if (test.file && test.file !== file && resolve(test.file) !== file) return;
    ids.set(test, newId(file, test.titlePath()));
    tests.set(ids.get(test), test);
    test.fn &&= limited(test.fn, 0, 1);
  });
  return tests;
}

/** A global that stayed would be no leak for the next mutant. @type {(runner: any, file: string) => void} */
function endLeaks(runner, file) {
  if (!runner.checkLeaks) {
    runner.checkLeaks = true;
    runner.fail = (_, error) => send("trouble", { file, error });
    runner.checkGlobals();
  }
  for (const name of runner.globals().slice(runner.knownGlobals)) delete globalThis[name];
}

/** @type {(mocha: any, run: Function, tests: any[]) => Promise<void>} */
async function runSome(mocha, run, tests) {
  for (const [suite, children] of blocksAbove(tests, (node) => node.parent)) {
    suite.tests = children.filter((child) => child.type === "test");
    suite.suites = children.filter((child) => child.type !== "test");
  }
  const [runner] = await new Promise((done) => {
    const started = run.call(mocha, () => done([started]));
    // That check takes longer than a quick test. If it fails at the end, each test runs again.
    started.checkLeaks &&= tests.length === 1;
    started.knownGlobals = started.globals().length;
    listen(started);
  });
  await new Promise(setImmediate);
  if (mocha.options.checkLeaks) endLeaks(runner, tests[0].file);
  runner.dispose();
}

/**
 * What --require has loaded holds on to the project's code as it was then.
 * @param {string[]} required
 * @returns {Promise<any[]>} their root hooks
 */
async function requireAnew(required) {
  const hooks = [];
  for (const name of required) {
    const file = /^\.|^\//.test(name) || require("node:fs").existsSync(name) ? resolve(name) : "";
    const found = file ? require.resolve(file) : "";
    const exported = isProjectFile(found) ? (await evaluate(found))?.mochaHooks : undefined;
    hooks.push(typeof exported === "function" ? await exported() : exported);
  }
  return hooks.filter(Boolean);
}

/** @type {(Mocha: any, run: Function, model: any) => import("./warm.cjs").Runner} */
function runnerFor(Mocha, run, model) {
  const files = model.files.map((/** @type {string} */ file) => resolve(file));
  const setupRanCode = state.modules.files.size > 0;
  const reporter = class Silent {};
  let loads = 0;
  return {
    holds: model.hasGlobalSetupFixtures?.(),
    checkTypes: tsNodeChecker(),
    objects: (_file, restart) => (restart ? "spent" : undefined),
    async load(file) {
      const modules = loads++ ? useModules() : currentModules();
      const anew = setupRanCode && loads > 1;
      const mocha = new Mocha({
        ...model.options,
        ...(anew && { rootHooks: undefined }),
        reporter,
        failZero: false,
        fullTrace: true,
        enableGlobalSetup: false,
        enableGlobalTeardown: false,
      });
      mocha.cleanReferencesAfterRun(false).lazyLoadFiles(true);
      for (const hooks of anew ? await requireAnew(model.options.require ?? []) : [])
        mocha.rootHooks(hooks);
      // Files without tests may set things up for all.
      for (const each of files)
        if (each === file || !plan.others.has(fromRoot(each))) await loadInto(mocha, each);
      const tests = listTests(mocha, file);
      return {
        global: globalThis,
        run(wanted) {
          useModules(modules);
          const found = wanted.flatMap((id) => tests.get(id) ?? []);
          return found.length ? runSome(mocha, run, found) : Promise.resolve();
        },
      };
    },
  };
}

/**
 * Spares work that a quick test would spend most of its time on.
 * @param {any} runner the prototype of Mocha's
 * @param {any} options
 */
function trimRunner(runner, options) {
  const { hook, hooks } = runner;
  /** @type {(name: string) => (suite: any) => boolean} */
  const having = (name) => (suite) => suite.getHooks(name).length > 0;
  // Only tests that are to run are left, so counting them is needless.
  runner.grepTotal = () => 1;
  if (!options.checkLeaks) runner.globalProps = () => [];
  // Mocha lets the event loop turn for each kind of hook in each suite, even where there is none.
  // The turn after each test stays.
  runner.hook = function (/** @type {string} */ name, /** @type {() => void} */ done) {
    const waits = (this.suite.root && name === "afterEach") || having(name)(this.suite);
    return waits ? hook.call(this, name, done) : queueMicrotask(done);
  };
  /** @type {(name: string, suites: any[], done: () => void) => unknown} */
  runner.hooks = function (name, suites, done) {
    if (suites.some(having(name))) return hooks.call(this, name, suites, done);
    return name === "afterEach" ? setImmediate(done) : done();
  };
}

/** @param {any} Mocha */
exports.takeOver = (Mocha) => {
  const { run } = Mocha.prototype;
  Mocha.prototype.loadFiles = Mocha.prototype.loadFilesAsync = async () => {};
  Mocha.prototype.run = function () {
    const fit = this.cleanReferencesAfterRun && this.lazyLoadFiles && !this.options.delay;
    const context = {};
    (async () => {
      if (!fit) return announce(undefined);
      trimRunner(Mocha.Runner.prototype, this.options);
      await this.runGlobalSetup?.(context);
      catchExit(process);
      await serve(runnerFor(Mocha, run, this));
      await this.runGlobalTeardown?.(context);
      exit();
    })();
    return {};
  };
};
