// Vitest's own runner, which also reports the tests in `unfinished`.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const { send, start, finish } = createRequire(import.meta.url)("./relay.cjs");
const tool = `${process.env.KILLRATE_TOOL}/`;

/** @type {(name: string) => Promise<any>} */
export const partOfVitest = (name) => import(pathToFileURL(`${tool}dist/${name}.js`).href);
export const Base =
  (await partOfVitest("index")).TestRunner ?? (await partOfVitest("runners")).VitestTestRunner;

/** @type {Map<any, string>} the tests that must run and have not ended, with their ids */
export const unfinished = new Map();

/** @type {(task: any) => any[]} */
export const testsOf = (task) => (task.tasks ? task.tasks.flatMap(testsOf) : [task]);

/** @param {any} test */
function report(test) {
  const { state, errors } = test.result ?? {};
  const id = unfinished.get(test);
  if (unfinished.delete(test))
    finish(state === "pass" || state === "fail" ? state : "skip", id, errors?.[0]);
}

/** @param {any} suite */
export function reportSuite(suite) {
  // Vitest objects to those only since it may write no snapshot.
  const error = suite.result?.errors?.find((each) => !/^Obsolete snapshots/.test(each.message));
  const left = testsOf(suite).filter((test) => unfinished.has(test));
  // When a before-all hook fails, Vitest calls its tests skipped.
  const hidden = error ? left.filter((test) => !test.result?.pending) : [];
  for (const test of hidden) {
    finish("hook", unfinished.get(test), error);
    unfinished.delete(test);
  }
  if (error && !hidden.length) send("trouble", { file: suite.file.filepath, error });
  left.forEach(report);
}

export class ReportingRunner extends Base {
  /** A test that skips itself gets no call when it ends. */
  last = undefined;

  /** @param {any} test */
  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    if (this.last?.result?.state === "skip") report(this.last);
    this.last = test;
    if (unfinished.has(test)) start(unfinished.get(test));
  }

  /** @param {any} test */
  async onAfterRunTask(test) {
    await super.onAfterRunTask(test);
    report(test);
  }

  /** @param {any} suite */
  async onAfterRunSuite(suite) {
    await super.onAfterRunSuite(suite);
    reportSuite(suite);
  }
}
