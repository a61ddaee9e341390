// Vitest's `runner`: its own, which also picks and reports the tests.
import { createRequire } from "node:module";
import { ReportingRunner, testsOf, unfinished } from "./vitest-reporting.mjs";

const { plan, send, beginFile, enrol, finish } = createRequire(import.meta.url)("./relay.cjs");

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
    if (wanted) unfinished.set(task, id);
    else if (id) finish("skip", id);
  }
  // Vitest fails a suite that has no test at all.
  if (!wanted && task.mode !== "todo" && (!plan.gate || testsOf(task).length)) task.mode = "skip";
  return wanted;
}

export default class Runner extends ReportingRunner {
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

  /** @param {any[]} files */
  async onAfterRunFiles(files) {
    await super.onAfterRunFiles?.(files);
    send("end");
  }
}
