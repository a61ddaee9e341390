// Picks and reports the tests of node:test, in the process of one test file.
// node:test has no way to pick one of two equal titles, and its reporters hear of a test too late
// to tell which one hangs. So this wraps its Test class, which an async hook gives away.
"use strict";

const { createHook } = require("node:async_hooks");
const { plan, send, enrol, start, finish, fromRoot } = require("./relay.cjs");

exports.follow = () => {
  const file = process.argv[1];
  if (plan.gate && process.env.NODE_TEST_CONTEXT && plan.others.has(fromRoot(file))) {
    send("unloaded", { file });
    process.exit(0);
  }
  /** @type {Map<any, string>} the tests that must run and have not ended */
  const unfinished = new Map();
  const started = new Set();
  const needed = new WeakSet(); // suites that hold such a test
  const reduced = new WeakSet(); // suites that hold a test that must not run
  let red = false;
  let drained = false;
  let loadError, strayError;

  /** @type {(test: any) => any[]} from the outermost suite down to the test */
  const pathOf = (test) => (test.parent ? [...pathOf(test.parent), test] : []);
  /** @type {(test: any) => boolean} */
  const isSuite = (test) => test.reportedType === "suite";

  /** @type {(test: any) => any} what was thrown, by a subtest if need be */
  function causeOf(test) {
    const failed = test.subtests.find((subtest) => subtest.error && !subtest.isTodo);
    if (test.error?.failureType === "subtestsFailed" && failed) return causeOf(failed);
    if (test.error?.failureType === "cancelledByParent" && /still pending/.test(test.error.message))
      return { code: "neverSettled", message: test.error.message };
    return test.error?.failureType === "testTimeoutFailure" ? test.error : test.error?.cause;
  }

  /** Subtests count as a part of their test. @param {any} test */
  function choose(test) {
    const path = pathOf(test);
    if (isSuite(test) || !path.slice(0, -1).every(isSuite)) return;
    const titles = path.map((each) => each.name);
    const id = enrol(file, titles, test.loc?.file === file ? test.loc.line : undefined);
    if (id) {
      unfinished.set(test, id);
      for (const each of path) needed.add(each);
    } else {
      for (const each of path) reduced.add(each);
      test.fn = () => {};
      test.skip();
    }
  }

  /** @param {any} test */
  function report(test) {
    const id = unfinished.get(test);
    const shared = pathOf(test).find((each) => /running before hook/.test(each.error?.message));
    if (!id || (!started.has(test) && !shared && !test.passed)) return;
    unfinished.delete(test);
    if (test.skipped || test.isTodo || (test.passed && !started.has(test))) finish("skip", id);
    else if (test.passed) finish("pass", id);
    else finish(shared ? "hook" : "fail", id, causeOf(shared ?? test) ?? test.error);
    red ||= !test.passed && !test.isTodo;
  }

  /** @param {any} suite */
  function reportSuite(suite) {
    if (suite.error?.failureType === "testCodeFailure") loadError ??= causeOf(suite);
    else if (/running after hook/.test(suite.error?.message))
      send("trouble", { file, error: causeOf(suite) });
  }

  /** @param {any} prototype of Test */
  function wrap(prototype) {
    const { createSubtest, run, runHook, postRun } = prototype;
    prototype.createSubtest = function (...options) {
      const test = createSubtest.apply(this, options);
      choose(test);
      return test;
    };
    prototype.run = function (...options) {
      if (unfinished.has(this)) {
        started.add(this);
        start(String(unfinished.get(this)));
      }
      return run.apply(this, options);
    };
    prototype.runHook = async function (...options) {
      const idle = reduced.has(this) && !needed.has(this) && pathOf(this).every(isSuite);
      return idle ? undefined : runHook.apply(this, options);
    };
    prototype.postRun = function (...options) {
      // It must come before the next test starts, yet subtests can still fail this one.
      const failed = this.subtests.find((subtest) => !subtest.passed && !subtest.isTodo);
      if (this.passed && failed && unfinished.has(this)) {
        red = true;
        finish("fail", String(unfinished.get(this)), causeOf(failed) ?? failed.error);
        unfinished.delete(this);
      }
      if (isSuite(this)) reportSuite(this);
      else report(this);
      return postRun.apply(this, options);
    };
  }

  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      hook.disable();
      delete process.env.KILLRATE_PLAN;
      wrap(Object.getPrototypeOf(resource));
    },
  }).enable();

  // Under the gate, this may be any script of the project.
  if (plan.gate && !process.env.NODE_TEST_CONTEXT) return;
  send("load", { file });
  process.on("uncaughtExceptionMonitor", (error) => {
    if (started.size) strayError ??= error;
    else loadError ??= error;
    if (loadError) send("broken", { file, error: loadError });
  });
  process.on("beforeExit", () => {
    drained = true;
  });
  process.on("exit", (code) => {
    if (loadError) send("broken", { file, error: loadError });
    else if (!drained && (unfinished.size || (!plan.except && !started.size))) return;
    else if ((code || process.exitCode) && !red)
      send("trouble", { file, error: strayError ?? "the file failed outside its tests" });
    send("end");
  });
};
