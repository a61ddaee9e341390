// A listener for jest-circus that picks and reports the tests.
"use strict";

const { plan, beginFile, enrol, start, finish } = require("./relay.cjs");

/**
 * @param {any} block a describe block
 * @param {string} file
 * @param {string[]} titles
 * @param {Map<object, string>} ids
 */
function choose(block, file, titles, ids) {
  for (const child of block.children) {
    if (child.type !== "test") {
      choose(child, file, [...titles, child.name], ids);
      continue;
    }
    const id = enrol(file, [...titles, child.name]);
    if (id) ids.set(child, id);
    else child.mode = "skip";
  }
}

/**
 * @param {any} environment
 * @param {{get(test: object): string | undefined}} ids of the tests to report
 * @returns {(event: any) => void}
 */
function reporter(environment, ids) {
  /** @type {Map<object, unknown>} each test's first, as it was thrown */
  const errors = new Map();
  const sharedErrors = new WeakSet();
  return (event) => {
    const id = event.test && ids.get(event.test);
    if (!plan.gate && ["run_start", "run_describe_start", "hook_success"].includes(event.name))
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
    if (event.name === "hook_failure" && event.hook.type === "beforeAll") {
      sharedErrors.add(Object(event.error));
    } else if (id && /^(hook|test_fn)_failure$/.test(event.name) && !errors.has(event.test)) {
      errors.set(event.test, event.error);
    } else if (id && event.name === "test_start") {
      start(id);
    } else if (id && (event.name === "test_skip" || event.name === "test_todo")) {
      finish("skip", id);
    } else if (id && event.name === "test_done") {
      const error = errors.get(event.test) ?? event.test.errors.flat()[0];
      const red = sharedErrors.has(error) ? "hook" : "fail";
      errors.delete(event.test);
      finish(event.test.errors.length ? red : "pass", id, error);
    }
  };
}

/**
 * @param {any} environment
 * @param {(event: any, state: any) => unknown} ours
 */
function addListener(environment, ours) {
  const theirs = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const waiting = /** @type {Promise<unknown> | undefined} */ (ours(event, state));
    return waiting ? waiting.then(() => theirs?.(event, state)) : theirs?.(event, state);
  };
}

/** @type {(circus: Function) => Function} */
const withListener =
  (circus) =>
  (globalConfig, config, environment, runtime, file, ...rest) => {
    const ids = new Map();
    const report = reporter(environment, ids);
    addListener(environment, (event, state) => {
      if (event.name === "run_start") {
        beginFile(file);
        choose(state.rootDescribeBlock, file, [], ids);
      }
      report(event);
    });
    return circus(globalConfig, config, environment, runtime, file, ...rest);
  };

module.exports = { reporter, addListener, withListener };
