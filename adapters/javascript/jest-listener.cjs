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
 * @param {string} file
 * @param {any} environment
 * @returns {(event: any, state: any) => void}
 */
function listener(file, environment) {
  const ids = new Map();
  const sharedErrors = new Set();
  return (event, state) => {
    const id = ids.get(event.test);
    if (!plan.gate && ["run_start", "run_describe_start", "hook_success"].includes(event.name))
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
    if (event.name === "run_start") {
      beginFile(file);
      choose(state.rootDescribeBlock, file, [], ids);
    } else if (event.name === "hook_failure" && event.hook.type === "beforeAll") {
      sharedErrors.add(event.error);
    } else if (id && event.name === "test_start") {
      start(id);
    } else if (id && (event.name === "test_skip" || event.name === "test_todo")) {
      finish("skip", id);
    } else if (id && event.name === "test_done") {
      const [error] = event.test.errors.flat();
      const red = sharedErrors.has(error) ? "hook" : "fail";
      finish(event.test.errors.length ? red : "pass", id, error);
    }
  };
}

/** @type {(circus: Function) => Function} */
exports.withListener =
  (circus) =>
  (globalConfig, config, environment, runtime, file, ...rest) => {
    const theirs = environment.handleTestEvent?.bind(environment);
    const ours = listener(file, environment);
    environment.handleTestEvent = (event, state) => {
      ours(event, state);
      return theirs?.(event, state);
    };
    return circus(globalConfig, config, environment, runtime, file, ...rest);
  };
