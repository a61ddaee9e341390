// Given to Mocha with --require.
"use strict";

const { createRequire } = require("node:module");
const { resolve } = require("node:path");
const { ids, listen } = require("./mocha-listener.cjs");
const { plan, send, enrol, withoutIdle } = require("./relay.cjs");

const exported = createRequire(`${process.env.KILLRATE_TOOL}/`)("./index.js");
const Mocha = exported.default ?? exported;
const { loadFiles, loadFilesAsync, run } = Mocha.prototype;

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

function followLoading() {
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
}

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

function followRunning() {
  const runTests = Mocha.Runner.prototype.run;
  Mocha.Runner.prototype.run = function (/** @type {unknown[]} */ ...options) {
    if (this.suite.hasOnly?.()) this.suite.filterOnly();
    if (!this._delay) this.suite.hasOnly = () => false;
    choose(this.suite, (test) => this._grep.test(test.fullTitle()) !== Boolean(this._invert));
    this.total = this.grepTotal(this.suite);
    listen(this);
    return runTests.apply(this, options);
  };
}

function runSilently() {
  Mocha.prototype.run = function (/** @type {(failures: number) => void} */ done) {
    this.options.failZero = false;
    this.reporter(class Silent {});
    return run.call(this, (failures) => {
      send("done");
      done(failures);
    });
  };
}

/** Test code can ask for them too. */
function turnOffRetriesAndBail() {
  const { bail } = Mocha.Suite.prototype;
  Mocha.Suite.prototype.bail = function (/** @type {unknown[]} */ ...value) {
    return value.length ? bail.call(this, false) : false;
  };
  Mocha.Runnable.prototype.retries = () => 0;
}

if (!plan.gate) turnOffRetriesAndBail();
if (plan.pass) {
  require("./mocha-warm.cjs").takeOver(Mocha);
} else {
  followLoading();
  followRunning();
  if (!plan.gate) runSilently();
}
