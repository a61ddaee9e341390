// Jest's `testRunner`: jest-circus, with a listener that picks and reports the tests.
"use strict";

const { createRequire } = require("node:module");
const { enrol, start, finish } = require("./relay.cjs");

const circusPath = ["jest-cli", "jest-config", "jest-circus/runner"].reduce(
  (from, name) => createRequire(from).resolve(name),
  `${process.env.KILLRATE_TOOL}/`,
);
const circus = require(circusPath).default ?? require(circusPath);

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
    if (event.name === "run_start") {
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
      choose(state.rootDescribeBlock, file, [], ids);
    } else if (event.name === "run_describe_start" || event.name === "hook_success") {
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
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

module.exports = (globalConfig, config, environment, runtime, file, ...rest) => {
  const theirs = environment.handleTestEvent?.bind(environment);
  const ours = listener(file, environment);
  environment.handleTestEvent = (event, state) => {
    ours(event, state);
    return theirs?.(event, state);
  };
  return circus(globalConfig, config, environment, runtime, file, ...rest);
};
