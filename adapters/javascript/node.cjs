// Preloaded into `node --test`, and so into the process that it starts for each test file.
"use strict";

// Processes that the tests start inherit the preload, but not the plan.
if (process.env.KILLRATE_PLAN && process.env.KILLRATE_PARENT) {
  require("./node-file.cjs").follow();
  delete process.env.KILLRATE_PLAN;
} else if (process.env.KILLRATE_PLAN) {
  process.env.KILLRATE_PARENT = "1";
  const { send } = require("./relay.cjs");
  process.on("exit", () => send("done"));
}
