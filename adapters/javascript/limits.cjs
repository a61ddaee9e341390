// Ends a test that loops, waits for nothing or exits, at the cost of no more than that test.
"use strict";

const { state, VISITS_PER_CHECK } = require("./switch.cjs");

// Taken now, since tests may mock or fake any of them.
const { setTimeout, clearTimeout, setInterval } = require("node:timers");
const { eventLoopUtilization } = require("node:perf_hooks").performance;
const clock = process.hrtime.bigint;
const cpuUsage = process.cpuUsage.bind(process);
const activeResources = process.getActiveResourcesInfo.bind(process);
/** @type {() => import("node:net").Socket[]} */
const activeHandles = /** @type {any} */ (process)._getActiveHandles.bind(process);

const LEAST_WAIT_MS = 10;
const DEEP_FRAMES = 200;

/** @typedef {{cpuMs: number, wallMs: number, visits?: number}} Limit */

/** @type {Limit} */
let limit = { cpuMs: Infinity, wallMs: Infinity };
/** @type {{wall: bigint, cpuMs?: number} | undefined} when the code was first seen to be busy */
let busySince;
/** @type {Error | undefined} why the code is being stopped; it may catch that and go on */
let stopped;
/** @type {NodeJS.Timeout | undefined} */
let timer;
/** @type {string[]} */
let usualResources = [];

/** @type {(name: string, message: string) => Error} */
function stop(name, message) {
  stopped ??= Object.assign(new Error(message), { name });
  state.nextCheck = 0;
  return stopped;
}

function cpuMs() {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** The CPU time includes other threads', and the clock other processes', so both must agree. */
function isPastCpuLimit() {
  busySince ??= { wall: clock() };
  const wallMs = Number(clock() - busySince.wall) / 1e6;
  // Asking for the CPU time costs more than most tests.
  if (wallMs < 1) return false;
  busySince.cpuMs ??= cpuMs();
  return wallMs > limit.cpuMs && cpuMs() - busySince.cpuMs > limit.cpuMs;
}

/** A recursion without end is left to overflow the stack, as it would without the switch. */
function isRecursing() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  const here = { stack: 0 };
  try {
    Error.stackTraceLimit = DEEP_FRAMES;
    Error.prepareStackTrace = (_error, frames) => frames.length;
    Error.captureStackTrace(here);
    return here.stack >= DEEP_FRAMES;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
    Error.prepareStackTrace = prepareStackTrace;
  }
}

state.check = () => {
  if (stopped) throw stop("", "");
  if ((state.visits > (limit.visits ?? Infinity) && !isRecursing()) || isPastCpuLimit())
    throw stop("killrateLimit", "it was still running at its limit");
};

/**
 * @param {Limit} next
 * @returns {Error | undefined} what stopped the code under the limit before
 */
function restart(next) {
  const before = stopped;
  clearTimeout(timer);
  limit = next;
  state.visits = 0;
  state.nextCheck = VISITS_PER_CHECK;
  stopped = busySince = timer = undefined;
  return before;
}

/** @returns {string[]} the kinds of what the event loop waits for, beyond the usual */
function pendingResources() {
  const usual = [...usualResources];
  return activeResources().filter((kind) => {
    const place = usual.indexOf(kind);
    return place < 0 || !usual.splice(place, 1);
  });
}

/** Whether each socket has its other end in this process, as when a test calls its own server. */
function talksOnlyToItself() {
  const sockets = activeHandles().filter((handle) => handle.remotePort);
  const ends = new Set(sockets.map((socket) => `${socket.localPort} ${socket.remotePort}`));
  return sockets.every((socket) => ends.has(`${socket.remotePort} ${socket.localPort}`));
}

/** @param {string[]} pending */
const needsNoOther = (pending) =>
  pending.every((kind) => /^(Timeout|TCPServerWrap|TCPSocketWrap)$/.test(kind)) &&
  talksOnlyToItself();

/**
 * Calls back if the test can never go on, or has only waited for itself until its limit. All other
 * waits are left to killrate, which can tell when the machine is busy.
 * @param {(error: Error) => void} fail
 * @param {number} runnerTimers those that the runner keeps for its own limit
 */
function watchWaiting(fail, runnerTimers) {
  const { idle } = eventLoopUtilization();
  const look = () => {
    const pending = pendingResources();
    const waitedMs = eventLoopUtilization().idle - idle;
    const timers = pending.filter((kind) => kind === "Timeout").length;
    const neededMs = timers > runnerTimers ? limit.wallMs : limit.cpuMs;
    if (waitedMs >= neededMs && needsNoOther(pending))
      fail(stop("killrateLimit", "it was still waiting at its limit"));
    else timer = setTimeout(look, Math.max(LEAST_WAIT_MS, waitedMs / 4)).unref();
  };
  timer = setTimeout(look, LEAST_WAIT_MS).unref();
}

/**
 * @param {Function} test its body
 * @param {number} callbackPlace of the argument that ends it, if it takes so many
 * @param {number} runnerTimers
 * @returns {Function} the same, under the limit
 */
function limited(test, callbackPlace, runnerTimers) {
  if (typeof test !== "function" || /Generator/.test(test.constructor.name)) return test;
  /** @this {unknown} @param {any[]} given */
  function wrapper(...given) {
    if (test.length > callbackPlace) {
      const done = given[callbackPlace];
      let abandoned = false;
      given[callbackPlace] = (/** @type {unknown[]} */ ...result) => abandoned || done(...result);
      watchWaiting((error) => {
        abandoned = true;
        done(error);
      }, runnerTimers);
      return test.apply(this, given);
    }
    const result = test.apply(this, given);
    if (typeof result?.then !== "function") return result;
    return new Promise((resolve, reject) => {
      watchWaiting(reject, runnerTimers);
      result.then(resolve, reject);
    });
  }
  return Object.defineProperty(wrapper, "length", { value: test.length });
}

/** @param {{exit: Function}} target a process object */
function catchExit(target) {
  target.exit = () => {
    throw stop("killrateExit", "it called process.exit");
  };
}

/** Call it once the runner has started. What the process waits for now does not end a test. */
function begin() {
  setInterval(() => {}, 2 ** 30);
  // Node opens each of these as it is first used.
  void [process.stdin, process.stdout, process.stderr];
  usualResources = [...activeResources().filter((kind) => /Pipe|TTY|Port|Process/.test(kind))];
  usualResources.push("Timeout");
}

module.exports = { begin, restart, limited, catchExit, pendingResources };
