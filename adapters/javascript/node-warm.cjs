// Makes node:test a warm process. A load only notes what the file adds at its top level, and each
// pass adds that to a suite of its own.
"use strict";

const { catchExit, limited } = require("./limits.cjs");
const { useModules, currentModules, evaluate } = require("./modules.cjs");
const { followTests } = require("./node-tests.cjs");
const { send, beginFile, newId } = require("./relay.cjs");
const { tsNodeChecker } = require("./types.cjs");
const { serve } = require("./warm.cjs");

const exit = process.exit.bind(process);
delete process.env.KILLRATE_PLAN;

/** @typedef {{method: "createSubtest" | "createHook", given: unknown[]}} Call */

/** @type {Call[] | undefined} those of the file that is being loaded */
let noted;
/** @type {{file: string, wanted: Set<string>, suite?: any}} */
let pass = { file: "", wanted: new Set() };
let loads = 0;

/** @param {any} root */
function noteCalls(root) {
  for (const method of /** @type {const} */ (["createSubtest", "createHook"]))
    root[method] = (/** @type {unknown[]} */ ...given) => {
      if (!noted) return Object.getPrototypeOf(root)[method].apply(root, given);
      noted.push({ method, given });
      return { root, start: async () => {} };
    };
}

/** @type {(titles: string[], test: any) => string | undefined} */
function pick(titles, test) {
  const id = newId(pass.file, titles.slice(1));
  test.fn = limited(test.fn, 1, 0);
  return pass.wanted.has(id) ? id : undefined;
}

let root;
const { unfinished } = followTests(pick, (made) => {
  root = made;
  noteCalls(made);
});
const { describe } = require("node:test");

/** @type {(file: string, calls: Call[], wanted: string[]) => Promise<void>} */
async function runSome(file, calls, wanted) {
  pass = { file, wanted: new Set(wanted) };
  unfinished.clear();
  beginFile(file);
  await describeAndWait(async () => {
    const suite = root.subtests.at(-1);
    for (const { method, given } of calls) {
      const made = suite[method](...given);
      if (method === "createSubtest") await made.buildSuite;
    }
  });
}

/** @param {() => Promise<void>} body */
function describeAndWait(body) {
  return new Promise((resolve) => {
    describe("", async () => {
      await undefined;
      const suite = root.subtests.at(-1);
      const { postRun } = suite;
      suite.postRun = function (/** @type {unknown[]} */ ...given) {
        postRun.apply(this, given);
        resolve(undefined);
      };
      await body();
    });
  });
}

/** @type {import("./warm.cjs").Runner} */
const runner = {
  checkTypes: tsNodeChecker(),
  objects: (_file, restart) => (restart ? "spent" : undefined),
  async load(file) {
    const modules = loads++ ? useModules() : currentModules();
    /** @type {Call[]} */
    const calls = [];
    process.argv[1] = file;
    noted = calls;
    await evaluate(file).finally(() => {
      noted = undefined;
    });
    return {
      global: globalThis,
      run(wanted) {
        useModules(modules);
        return runSome(file, calls, wanted);
      },
    };
  },
};

(async () => {
  await describeAndWait(async () => {});
  // node:test would only fail the process for these, as it ends.
  for (const name of ["uncaughtException", "unhandledRejection"])
    process.on(name, (error) => unfinished.size || send("trouble", { error }));
  catchExit(process);
  await serve(runner);
  exit();
})();
