// Makes Jest a warm process. Each test file has an environment, in which jest-circus finds the same
// block of tests for ever, and waits for a pass before each.
"use strict";

const { reporter, addListener } = require("./jest-listener.cjs");
const { partOfJest } = require("./jest-parts.cjs");
const { catchExit, limited } = require("./limits.cjs");
const { plan, send, beginFile, newId } = require("./relay.cjs");
const { switchFor } = require("./switch.cjs");
const { uncheckedTransform, tsJestChecker } = require("./types.cjs");
const { serve, blocksAbove } = require("./warm.cjs");

const ERROR_EVENTS = ["uncaughtException", "unhandledRejection", "rejectionHandled"];

/** @type {any[]} each with its `path` and `context` */
let files = [];
/** @type {((environment: Environment) => void) | undefined} */
let onLoaded;

/** A test file's environment, from the end of its first load on. */
class Environment {
  /** @type {Map<string, any>} */
  tests = new Map();
  /** @type {WeakMap<object, string>} */
  ids = new WeakMap();
  /** @type {(() => void) | undefined} lets jest-circus go on */
  resume;
  /** @type {(() => void) | undefined} */
  onWaiting;
  ended = false;
  watched = false;

  /** @param {any} config @param {any} environment @param {any} runtime @param {string} file */
  constructor(config, environment, runtime, file) {
    Object.assign(this, { config, environment, runtime, file, global: environment.global });
    const report = reporter(environment, this.ids);
    this.onWaiting = () => onLoaded?.(this);
    this.savedEnv = { ...this.global.process.env };
    catchExit(this.global.process);
    addListener(environment, (event, state) => {
      if (event.name === "setup") this.expect = event.runtimeGlobals.expect;
      if (event.name === "run_start") this.makeEndless(state);
      if (event.name !== "run_describe_start" || event.describeBlock !== this.root)
        return report(event);
      return new Promise((resume) => {
        this.resume = () => resume(report(event));
        this.onWaiting?.();
      });
    });
  }

  /** @param {any} state jest-circus's */
  makeEndless(state) {
    const outer = state.rootDescribeBlock;
    const root = { ...outer };
    for (const each of [...root.children, ...root.hooks]) each.parent = root;
    Object.assign(this, { state, root, ownHook: root.hooks[0] });
    state.rootDescribeBlock = root;
    const environment = this;
    outer.hooks = [];
    outer.children = Object.assign([], {
      *[Symbol.iterator]() {
        while (!environment.ended) yield root;
      },
    });
    this.errorListeners = ERROR_EVENTS.map((name) => process.listeners(name));
    this.listTests();
  }

  /** @param {any} block @param {string[]} titles */
  listTests(block = this.root, titles = []) {
    if (block === this.root) {
      this.tests.clear();
      beginFile(this.file);
    }
    for (const child of block.children) {
      if (child.type !== "test") {
        this.listTests(child, [...titles, child.name]);
        continue;
      }
      this.ids.set(child, newId(this.file, [...titles, child.name]));
      this.tests.set(String(this.ids.get(child)), child);
      Object.assign(child, { concurrent: false, fn: limited(child.fn, 0, 1) });
    }
  }

  /** Each environment has taken the process's errors for itself. */
  takeErrors() {
    ERROR_EVENTS.forEach((name, place) => {
      if (process.listeners(name)[0] === this.errorListeners[place][0]) return;
      process.removeAllListeners(name);
      for (const listener of this.errorListeners[place]) process.on(name, listener);
    });
  }

  /** @param {string[]} wanted */
  async run(wanted) {
    const tests = wanted.flatMap((id) => this.tests.get(id) ?? []);
    for (const test of tests) Object.assign(test, { errors: [], status: null, invocations: 0 });
    this.root.children = [];
    for (const [block, children] of blocksAbove(tests, (node) => node.parent))
      block.children = children;
    this.takeErrors();
    this.expect.getState().snapshotState.clear();
    await new Promise((waiting) => {
      this.onWaiting = () => waiting(undefined);
      this.resume?.();
    });
    for (const error of this.state.unhandledErrors.splice(0))
      send("trouble", { file: this.file, error: [error].flat()[0] });
  }

  undo() {
    this.runtime.restoreAllMocks();
    this.environment.fakeTimersModern.useRealTimers();
    this.environment.fakeTimers.useRealTimers();
  }

  /** Evaluates the set-up files and the test file again, and all that they load. */
  async reload() {
    const { config, environment, runtime, state, root, global } = this;
    this.takeErrors();
    // Once a test has ended, Jest 30 loads nothing until the next one starts.
    runtime.enterTestCode?.();
    runtime.resetModules();
    const timers = config.fakeTimers?.legacyFakeTimers ? "fakeTimers" : "fakeTimersModern";
    if (config.fakeTimers?.enableGlobally) environment[timers].useFakeTimers();
    global.process.env = { ...this.savedEnv };
    global.document?.body?.replaceChildren();
    Object.assign(root, { children: [], tests: [], hooks: [this.ownHook] });
    Object.assign(state, { hasStarted: false, hasFocusedTests: false, currentDescribeBlock: root });
    for (const path of [...config.setupFiles, ...config.setupFilesAfterEnv, this.file]) {
      const isEsm = runtime.unstable_shouldLoadAsEsm(path);
      const loaded = isEsm
        ? await runtime.unstable_importModule(path)
        : runtime.requireModule(path);
      if (typeof loaded === "function" && path !== this.file) await loaded();
    }
    state.hasStarted = true;
    this.listTests();
  }

  async end() {
    this.ended = true;
    Object.assign(this.root, { children: [], hooks: [] });
    this.resume?.();
    await this.finished;
  }
}

/** @type {(globalConfig: any, test: any) => Promise<Environment>} */
async function openEnvironment(globalConfig, test) {
  const runner = new (partOfJest("jest-runner"))(globalConfig, {});
  let finished;
  const environment = await new Promise((resolve, reject) => {
    onLoaded = resolve;
    runner.on("test-file-failure", ([, error]) => reject(error));
    finished = runner.runTests([test], { isInterrupted: () => false }, { serial: true });
  });
  onLoaded = undefined;
  return Object.assign(environment, { finished });
}

/** @type {(globalConfig: any) => import("./warm.cjs").Runner} */
function runnerFor(globalConfig) {
  const contexts = new Map();
  for (const { context } of files) {
    const { config } = context;
    const globals = { ...config.globals, __killrate: switchFor };
    const ours = { ...config, globals, transform: uncheckedTransform(config) };
    if (!contexts.has(context)) contexts.set(context, { ...context, config: ours });
  }
  const configs = [...contexts.keys()].map((context) => context.config);
  /** @type {Map<string, Environment>} */
  const environments = new Map();
  /** @type {(file: string) => any[]} in this process's project, and in those after it */
  const testsAt = (file) => files.filter((test) => test.path === file).slice(plan.configuration);
  return {
    holds: [globalConfig, ...configs].some((config) => config.globalSetup),
    checkTypes: configs.length === 1 ? tsJestChecker(configs[0]) : undefined,
    objects: (file) => (testsAt(file).length ? undefined : "refused"),
    hasMore: (file) => testsAt(file).length > 1,
    async load(file, pass) {
      let environment = environments.get(file);
      // An environment opens each file only once.
      if (environment && !pass.restart && (environment.watched || !pass.watched)) {
        await environment.reload();
        return environment;
      }
      environments.delete(file);
      await environment?.end();
      const [test] = testsAt(file);
      environment = await openEnvironment(globalConfig, {
        ...test,
        context: contexts.get(test.context),
      });
      environment.watched = pass.watched;
      environments.set(file, environment);
      return environment;
    },
  };
}

/**
 * @param {any[]} all the test files
 * @returns {any[]} one of each project, so that Jest runs their global set-up
 */
exports.takeFiles = (all) => {
  files = all;
  return [...new Map(all.map((test) => [test.context, test])).values()];
};

/** Jest waits for it between the global set-up and the first test file. */
exports.Reporter = class Reporter {
  /** @param {any} globalConfig */
  constructor(globalConfig) {
    this.globalConfig = globalConfig;
  }

  onRunStart() {
    return serve(runnerFor(this.globalConfig));
  }
};

/** @type {(circus: Function) => Function} */
exports.withListener =
  (circus) =>
  (globalConfig, config, environment, runtime, file, ...rest) => {
    if (!onLoaded) throw new Error(`${plan.root} has had its last pass`);
    new Environment(config, environment, runtime, file);
    return circus(globalConfig, config, environment, runtime, file, ...rest);
  };
