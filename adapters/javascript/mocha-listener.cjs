// Reports the tests of Mocha's runners.
"use strict";

const { send, start, finish } = require("./relay.cjs");

/** @type {WeakMap<object, string>} */
const ids = new WeakMap();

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

module.exports = { ids, listen };
