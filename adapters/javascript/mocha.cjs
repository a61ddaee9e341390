// Given to Mocha with --require.
"use strict";

const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { plan, send, enrol, withoutIdle, start, finish } = require("./relay.cjs");

const exported = createRequire(`${process.env.KILLRATE_TOOL}/`)("./index.js");
const Mocha = exported.default ?? exported;
const { loadFiles, loadFilesAsync, run } = Mocha.prototype;

/** @type {Map<object, string>} */
const ids = new Map();
/** @type {string | undefined} */
let loading;

/** Files without tests stay, since they may set things up for all. @param {any} mocha */
function beforeLoading(mocha) {
  mocha.files = withoutIdle(mocha.files, (file) => resolve(file));
  mocha.suite.prependListener("pre-require", (_, file) => {
    loading = resolve(file);
    send("load", { file: loading });
  });
  mocha.suite.on("post-require", () => send("end"));
}

/** @type {(error: unknown) => never} */
function failLoading(error) {
  send("broken", { file: loading, error });
  send("end");
  throw error;
}

Mocha.prototype.loadFilesAsync = function (/** @type {unknown[]} */ ...options) {
  beforeLoading(this);
  return loadFilesAsync.apply(this, options).catch(failLoading);
};

// The way of Mocha before 7.1.
Mocha.prototype.loadFiles = function (/** @type {unknown[]} */ ...options) {
  beforeLoading(this);
  try {
    return loadFiles.apply(this, options);
  } catch (error) {
    return failLoading(error);
  }
};

/**
 * Drops the tests that must not run. Mocha runs no hook of a suite that has none left.
 * @param {any} suite
 * @param {(test: any) => boolean} matches the user's own filter
 */
function choose(suite, matches) {
  if (!plan.gate) suite.bail(false);
  suite.tests = suite.tests.filter((test) => {
    const id = matches(test) && enrol(resolve(test.file ?? suite.file), test.titlePath());
    if (id) ids.set(test, id);
    return id;
  });
  suite._onlyTests = suite._onlyTests?.filter((test) => ids.has(test));
  for (const child of suite.suites) choose(child, matches);
}

/**
 * @param {any} failed a test or a hook
 * @param {unknown} error
 * @param {any} running the test that has started and not ended
 */
function reportFailure(failed, error, running) {
  const test = /^"(before|after) each"/.test(failed.title) ? running : failed;
  if (ids.has(test)) finish("fail", String(ids.get(test)), error);
  else if (/^"before all"/.test(failed.title))
    failed.parent.eachTest((each) => finish("hook", String(ids.get(each)), error));
  else send("trouble", { file: failed.file ?? failed.parent?.file, error });
}

/** @param {any} runner */
function listen(runner) {
  let running;
  runner.on("test", (test) => {
    running = test;
    if (ids.has(test.retriedTest?.())) ids.set(test, String(ids.get(test.retriedTest())));
    start(String(ids.get(test)));
  });
  runner.on("pass", (test) => finish("pass", String(ids.get(test))));
  runner.on("pending", (test) => finish("skip", String(ids.get(test))));
  runner.on("fail", (failed, error) => reportFailure(failed, error, running));
}

const runTests = Mocha.Runner.prototype.run;
Mocha.Runner.prototype.run = function (/** @type {unknown[]} */ ...options) {
  if (this.suite.hasOnly?.()) this.suite.filterOnly();
  if (!this._delay) this.suite.hasOnly = () => false;
  choose(this.suite, (test) => this._grep.test(test.fullTitle()) !== Boolean(this._invert));
  this.total = this.grepTotal(this.suite);
  listen(this);
  return runTests.apply(this, options);
};

function turnOffRetriesAndBail() {
  Mocha.prototype.run = function (/** @type {(failures: number) => void} */ done) {
    this.options.failZero = false;
    this.reporter(class Silent {});
    return run.call(this, (failures) => {
      send("done");
      done(failures);
    });
  };

  // Test code can ask for them too.
  const { bail } = Mocha.Suite.prototype;
  Mocha.Suite.prototype.bail = function (/** @type {unknown[]} */ ...value) {
    return value.length ? bail.call(this, false) : false;
  };
  Mocha.Runnable.prototype.retries = () => 0;
}

if (!plan.gate) turnOffRetriesAndBail();
