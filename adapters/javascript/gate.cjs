// Preloaded into every Node process of the project's test script, for `killrate gate`.
// It waits for a test runner, and gives it the adapter that leaves tests out.
"use strict";

const Module = /** @type {any} */ (require("node:module"));
const { existsSync, realpathSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

const main = isMainThread && existsSync(process.argv[1] ?? "") ? realpathSync(process.argv[1]) : "";

/** Jest may be started by another program, and loads these two by their paths. */
function waitForJest() {
  const load = Module._load;
  const patched = new WeakSet();
  Module._load = function (/** @type {string} */ request, /** @type {unknown[]} */ ...more) {
    const exported = load.call(this, request, ...more);
    if (
      /\/jest-circus\/(build\/)?runner\.js$/.test(request) &&
      !/jest-(circus|parts)/.test(more[0]?.id)
    )
      return require("./jest-listener.cjs").withListener(exported.default ?? exported);
    if (/\/@jest\/test-sequencer\/build\/index\.js$/.test(request) && !patched.has(exported)) {
      patched.add(exported);
      const { sort } = exported.default.prototype;
      const { withoutIdle } = require("./relay.cjs");
      exported.default.prototype.sort = function (/** @type {{path: string}[]} */ files) {
        return sort.call(
          this,
          withoutIdle(files, (file) => file.path),
        );
      };
    }
    return exported;
  };
}

/**
 * The first run has compiled every file, and Jest keeps them under a key of its whole configuration.
 * @param {string} folder
 */
function shareJestCache(folder) {
  process.env.KILLRATE_TOOL = folder;
  process.argv.push(
    "--coverage=false",
    `--cacheDirectory=${__dirname}/cache`,
    `--testRunner=${__dirname}/jest-runner.cjs`,
  );
}

/** @param {string} folder */
function joinMocha(folder) {
  process.env.KILLRATE_TOOL = folder;
  process.argv.splice(2, 0, "--require", require.resolve("./mocha.cjs"));
}

/** @param {string} folder */
function joinVitest(folder) {
  process.env.KILLRATE_TOOL = folder;
  // In a terminal it would go on watching.
  if (!process.argv.includes("run") && !process.argv.includes("--run")) process.argv.push("--run");
  const { runMain } = Module;
  Module.runMain = (/** @type {unknown[]} */ ...more) =>
    import("./vitest-gate.mjs").then(() => runMain(...more));
}

if (process.env.KILLRATE_PLAN) {
  const mocha = /^(.*\/mocha)\/bin\/_?mocha(\.js)?$/.exec(main);
  const vitest = /^(.*\/vitest)\/vitest\.mjs$/.exec(main);
  const jest = /^(.*\/jest)\/bin\/jest\.js$/.exec(main);
  const isManager = /\/(npm|npx|pnpm|yarn)(-cli)?(\.c?js)?$/.test(main);
  if (mocha) joinMocha(mocha[1]);
  else if (vitest) joinVitest(vitest[1]);
  else if (!isManager) waitForJest();
  if (jest && process.env.KILLRATE_IN_COPY) shareJestCache(jest[1]);
  const mayBeTestFile = main && !main.includes("/node_modules/") && !isManager;
  if (mayBeTestFile && !process.execArgv.includes("--test")) require("./node-file.cjs").follow();
}
