// Vitest's `runner`: its own, which also picks and reports the tests.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
const { plan, send, beginFile, enrol, start, finish } = require("./relay.cjs");
const tool = `${process.env.KILLRATE_TOOL}/`;

/** @type {(name: string) => Promise<any>} */
const load = (name) => import(pathToFileURL(`${tool}dist/${name}.js`).href);
const Base = (await load("index")).TestRunner ?? (await load("runners")).VitestTestRunner;

/** @type {Map<any, string>} */
const ids = new Map();
/** @type {Set<any>} */
const unfinished = new Set();

/**
 * @param {any} task a suite or a test
 * @param {string[]} titles
 * @returns {boolean} whether it holds a test that must run
 */
function choose(task, titles) {
  let wanted = false;
  if (!plan.gate) task.concurrent = false;
  if (task.tasks) {
    for (const child of task.tasks) wanted = choose(child, [...titles, child.name]) || wanted;
  } else {
    const id = enrol(task.file.filepath, titles, task.location?.line);
    if (!plan.gate) task.retry = 0;
    wanted = Boolean(id) && task.mode !== "skip" && task.mode !== "todo";
    if (wanted) unfinished.add(task);
    else if (id) finish("skip", id);
    ids.set(task, id);
  }
  // Vitest fails a suite that has no test at all.
  if (!wanted && task.mode !== "todo" && (!plan.gate || testsOf(task).length)) task.mode = "skip";
  return wanted;
}

/** @param {any} test */
function report(test) {
  const { state, errors } = test.result ?? {};
  if (unfinished.delete(test))
    finish(state === "pass" || state === "fail" ? state : "skip", ids.get(test), errors?.[0]);
}

/** @type {(task: any) => any[]} */
const testsOf = (task) => (task.tasks ? task.tasks.flatMap(testsOf) : [task]);

export default class Runner extends Base {
  /** A test that skips itself gets no call when it ends. */
  last = undefined;

  /** @param {string[]} paths */
  async onBeforeCollect(paths) {
    send("load", { file: paths[0] });
    await super.onBeforeCollect?.(paths);
  }

  /** @param {any[]} files */
  async onBeforeRunFiles(files) {
    for (const file of files) {
      beginFile(file.filepath);
      const [error] = file.result?.errors ?? [];
      if (error) send("broken", { file: file.filepath, error });
      else choose(file, []);
    }
    await super.onBeforeRunFiles?.(files);
  }

  /** @param {any} test */
  async onBeforeRunTask(test) {
    await super.onBeforeRunTask(test);
    if (this.last?.result?.state === "skip") report(this.last);
    this.last = test;
    if (unfinished.has(test)) start(ids.get(test));
  }

  /** @param {any} test */
  async onAfterRunTask(test) {
    await super.onAfterRunTask(test);
    report(test);
  }

  /** @param {any} suite */
  async onAfterRunSuite(suite) {
    await super.onAfterRunSuite(suite);
    const [error] = suite.result?.errors ?? [];
    const left = testsOf(suite).filter((test) => unfinished.has(test));
    // When a before-all hook fails, Vitest calls its tests skipped.
    const hidden = error ? left.filter((test) => !test.result?.pending) : [];
    for (const test of hidden) {
      unfinished.delete(test);
      finish("hook", ids.get(test), error);
    }
    if (error && !hidden.length) send("trouble", { file: suite.file.filepath, error });
    left.forEach(report);
  }

  /** @param {any[]} files */
  async onAfterRunFiles(files) {
    await super.onAfterRunFiles?.(files);
    send("end");
  }
}
