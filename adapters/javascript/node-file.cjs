// Follows the process of one test file of node:test.
"use strict";

const { followTests } = require("./node-tests.cjs");
const { plan, send, enrol, fromRoot } = require("./relay.cjs");

exports.follow = () => {
  const file = process.argv[1];
  if (process.env.NODE_TEST_CONTEXT && plan.others.has(fromRoot(file))) {
    if (plan.gate) send("unloaded", { file });
    process.exit(0);
  }
  const { seen, unfinished } = followTests(
    (titles, test) => enrol(file, titles, test.loc?.file === file ? test.loc.line : undefined),
    () => delete process.env.KILLRATE_PLAN,
  );
  let drained = false;
  let strayError;

  // Under the gate, this may be any script of the project.
  if (plan.gate && !process.env.NODE_TEST_CONTEXT) return;
  send("load", { file });
  process.on("uncaughtExceptionMonitor", (error) => {
    if (seen.started) strayError ??= error;
    else seen.loadError ??= error;
    if (seen.loadError) send("broken", { file, error: seen.loadError });
  });
  process.on("beforeExit", () => {
    drained = true;
  });
  process.on("exit", (code) => {
    if (seen.loadError) send("broken", { file, error: seen.loadError });
    else if (!drained && (unfinished.size || (!plan.except && !seen.started))) return;
    else if ((code || process.exitCode) && !seen.red)
      send("trouble", { file, error: strayError ?? "the file failed outside its tests" });
    send("end");
  });
};
