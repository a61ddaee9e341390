// Vitest's `runner` in a warm process. Its worker goes on to any test file that needs the same
// project and environment, and has one file loaded at a time.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import {
  Base,
  partOfVitest,
  ReportingRunner,
  reportSuite,
  unfinished,
} from "./vitest-reporting.mjs";

const require = createRequire(import.meta.url);
const { limited } = require("./limits.cjs");
const { useModules, isProjectFile } = require("./modules.cjs");
const { plan, send, beginFile, newId, finish } = require("./relay.cjs");
const { serve, blocksAbove } = require("./warm.cjs");

const { vi } = await partOfVitest("index");
const { startTests } = await partOfVitest("browser");
const getTestFn = Base.getTestFn ?? (await partOfVitest("suite")).getFn;

/** @type {Record<string, {kind: string, hasMore: boolean}>} a worker serves test files of one kind */
const testFiles = JSON.parse(readFileSync(`${plan.pass}.files`, "utf8"));

/** One load of a file. Vitest finds that file for ever, and this waits for a pass before each. */
class Load extends ReportingRunner {
  global = globalThis;
  /** @type {Map<string, any>} */
  tests = new Map();
  /** @type {WeakMap<object, string>} */
  modes = new WeakMap();
  /** @type {(error?: unknown) => void} */
  onWaiting = () => {};
  resume = () => {};

  /** @param {any} task @param {string[]} titles */
  listTests(task, titles) {
    Object.assign(task, { concurrent: false, retry: 0 });
    this.modes.set(task, task.mode);
    if (!task.tasks) this.tests.set(newId(task.file.filepath, titles), task);
    for (const child of task.tasks ?? []) this.listTests(child, [...titles, child.name]);
  }

  /** @param {any[]} files */
  async onBeforeRunFiles(files) {
    const [file] = files;
    const [error] = file.result?.errors ?? [];
    if (error) await new Promise(() => this.onWaiting(error));
    this.file = file;
    beginFile(file.filepath);
    this.listTests(file, []);
    await this.snapshotClient.setup(file.filepath, this.workerState.config.snapshotOptions);
    files[Symbol.iterator] = function* () {
      for (;;) yield file;
    };
  }

  /** @param {any} suite */
  async onBeforeRunSuite(suite) {
    if (suite === this.file)
      await new Promise((resume) => {
        this.resume = () => resume(undefined);
        this.onWaiting();
      });
    await super.onBeforeRunSuite(suite);
  }

  /** Vitest would be done with the file's snapshots. @param {any} suite */
  async onAfterRunSuite(suite) {
    if (suite === this.file) reportSuite(suite);
    else await super.onAfterRunSuite(suite);
  }

  /** @param {any} test */
  runTask(test) {
    return limited(getTestFn(test), Infinity, 0)();
  }

  /** @param {string[]} wanted */
  async run(wanted) {
    unfinished.clear();
    for (const id of wanted) {
      const test = this.tests.get(id);
      if (test && this.modes.get(test) !== "run") finish("skip", id);
      else if (test) unfinished.set(test, id);
    }
    const tests = [...unfinished.keys()];
    const parentOf = (task) => (task === this.file ? undefined : (task.suite ?? task.file));
    for (const test of tests) Object.assign(test, { mode: "run", result: undefined });
    for (const [suite, tasks] of blocksAbove(tests, parentOf))
      Object.assign(suite, { tasks, mode: "run", result: undefined });
    if (!tests.length) return;
    await new Promise((waiting) => {
      this.onWaiting = waiting;
      this.resume();
    });
    for (const test of tests) this.snapshotClient.clearTest(this.file.filepath, test.id);
  }

  undo() {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    vi.unstubAllGlobals();
  }

  files() {
    const evaluated = [...modulesOf(this.workerState)].filter(([, module]) => module.evaluated);
    return evaluated.map(([id]) => id.replace(/\?.*/, "")).filter(isProjectFile);
  }
}

/** @type {(workerState: any) => Map<string, any>} */
const modulesOf = (workerState) =>
  workerState.evaluatedModules?.idToModuleMap ?? workerState.moduleCache;

/**
 * An installed package runs once in a worker, so the hooks that it adds are noted for later loads.
 * @returns {() => void} what adds them again
 */
function noteLibraryHooks() {
  /** @type {(() => void)[]} */
  const added = [];
  for (const name of ["beforeAll", "afterAll", "beforeEach", "afterEach"]) {
    const add = globalThis[name];
    if (!add) continue;
    globalThis[name] = (...given) => {
      const caller = String(new Error().stack).split("\n")[2];
      if (caller.includes("/node_modules/")) added.push(() => add(...given));
      return add(...given);
    };
  }
  return () => added.forEach((add) => void add());
}

/**
 * The sources never change, so Vite need be asked about each only once.
 * @param {any} owner
 * @param {string} name
 */
function askOnce(owner, name) {
  const ask = owner[name].bind(owner);
  const answers = new Map();
  owner[name] = (/** @type {unknown[]} */ ...question) => {
    const key = JSON.stringify(question);
    if (!answers.has(key)) answers.set(key, ask(...question));
    return answers.get(key);
  };
}

export default class Runner extends Base {
  /** @param {any} executor */
  forgetLoad(executor) {
    vi.resetConfig();
    vi.resetModules();
    executor.mocker.reset();
    for (const [id, module] of modulesOf(this.workerState))
      if (id.startsWith("mock:"))
        (this.workerState.evaluatedModules ?? this.workerState.moduleCache).invalidateModule(
          module,
        );
    useModules();
    this.snapshotClient.clear();
    globalThis.document?.body?.replaceChildren();
  }

  /** @param {string} file @param {() => void} addHooks */
  loadFile(file, addHooks) {
    const load = new Load(this.config);
    for (const name of ["__vitest_executor", "moduleRunner", "_otel"]) load[name] = this[name];
    const { importFile } = load;
    let first = true;
    load.importFile = (/** @type {unknown[]} */ ...given) => {
      if (first) addHooks();
      first = false;
      return importFile.apply(load, given);
    };
    this.workerState.filepath = file;
    return new Promise((resolve, reject) => {
      load.onWaiting = (error) => (error ? reject(error) : resolve(load));
      startTests([{ filepath: file }], load).catch(reject);
    });
  }

  /** @param {string[]} paths */
  async onBeforeCollect([first]) {
    const executor = this.moduleRunner ?? this.__vitest_executor;
    const addHooks = noteLibraryHooks();
    let loads = 0;
    if (executor.transport) askOnce(executor.transport, "invoke");
    else for (const name of ["fetchModule", "resolveId"]) askOnce(executor.options, name);
    for (const name of ["uncaughtException", "unhandledRejection"]) {
      process.removeAllListeners(name);
      process.on(name, (error) => process.listenerCount(name) > 1 || send("trouble", { error }));
    }
    const runner = {
      keepsOne: true,
      holds: Boolean(process.env.KILLRATE_HOLDS),
      /** @type {(file: string, restart: boolean) => string | undefined} */
      objects(file, restart) {
        if (!testFiles[file]) return "refused";
        return restart || testFiles[file].kind !== testFiles[first].kind ? "spent" : undefined;
      },
      hasMore: (/** @type {string} */ file) => Boolean(testFiles[file]?.hasMore),
      load: (/** @type {string} */ file) => {
        if (loads++) this.forgetLoad(executor);
        return this.loadFile(file, addHooks);
      },
    };
    await serve(runner, true);
    // Vitest's main process knows none of the tests that were loaded here.
    this.importFile = this.onTaskUpdate = () => {};
  }
}
