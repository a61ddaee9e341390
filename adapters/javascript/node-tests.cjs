// Picks and reports the tests of node:test.
// node:test has no way to pick one of two equal titles, and its reporters hear of a test too late
// to tell which one hangs. So this wraps its Test class, which an async hook gives away.
"use strict";

const { createHook } = require("node:async_hooks");
const { send, start, finish } = require("./relay.cjs");

/**
 * @param {(titles: string[], test: any) => string | undefined} pick gives the id of one to run
 * @param {(root: any) => void} onStart called as node:test makes its root
 */
exports.followTests = (pick, onStart) => {
  /** @type {Map<any, string>} the tests that must run and have not ended */
  const unfinished = new Map();
  const started = new WeakSet();
  const needed = new WeakSet(); // suites that hold such a test
  const reduced = new WeakSet(); // suites that hold a test that must not run
  /** @type {{red: boolean, started: boolean, loadError?: unknown}} */
  const seen = { red: false, started: false };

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
    const id = pick(titles, test);
    if (id) {
      unfinished.set(test, id);
      for (const each of path) needed.add(each);
    } else {
      for (const each of path) reduced.add(each);
      test.fn = () => {};
      test.skip();
    }
  }

  /** @type {(test: any) => boolean} whether it is skipped, or all of its subtests are */
  const isSkipped = (test) =>
    test.skipped || (test.passed && test.subtests.length > 0 && test.subtests.every(isSkipped));

  /** @param {any} test */
  function report(test) {
    const id = unfinished.get(test);
    const shared = pathOf(test).find((each) => /running before hook/.test(each.error?.message));
    if (!id || (!started.has(test) && !shared && !test.passed)) return;
    unfinished.delete(test);
    if (isSkipped(test) || test.isTodo || (test.passed && !started.has(test))) finish("skip", id);
    else if (test.passed) finish("pass", id);
    else finish(shared ? "hook" : "fail", id, causeOf(shared ?? test) ?? test.error);
    seen.red ||= !test.passed && !test.isTodo;
  }

  /** @param {any} suite */
  function reportSuite(suite) {
    if (suite.error?.failureType === "testCodeFailure") seen.loadError ??= causeOf(suite);
    else if (/running after hook/.test(suite.error?.message))
      send("trouble", { error: causeOf(suite) });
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
        seen.started = true;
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
        seen.red = true;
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
      wrap(Object.getPrototypeOf(resource));
      onStart(resource);
    },
  }).enable();
  return { seen, unfinished };
};
