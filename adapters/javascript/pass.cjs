// Reads what a warm process is to do next. See struct pass_request in src/runners/relay/message.h.
"use strict";

const { openSync, readSync } = require("node:fs");
const { join } = require("node:path");
const { plan, awaitReply } = require("./relay.cjs");

const file = openSync(plan.pass, "r");
let buffer = Buffer.alloc(4096);

/** The one that was sent last. Its `file` is empty if the process is to end. */
function lastPass() {
  while (readSync(file, buffer, 0, buffer.length, 0) === buffer.length)
    buffer = Buffer.alloc(2 * buffer.length);
  const [head, ...tests] = buffer
    .toString("utf8", 0, buffer.indexOf("\n\n"))
    .split("\n")
    .map((line) => line.split("\t"));
  const [, path, mutant, counter, fileCounter, mostVisits, visitTimes, pauseMs, flags, check] =
    head;
  return {
    file: path && join(plan.root, path),
    mutant: Number(mutant),
    counter: Number(counter),
    fileCounter: Number(fileCounter),
    mostVisits: Number(mostVisits) || Infinity,
    visitTimes: Number(visitTimes),
    pause: { cpuMs: Number(pauseMs), wallMs: Infinity },
    fresh: flags.includes("fresh"),
    same: flags.includes("same"),
    restart: flags.includes("restart"),
    trace: flags.includes("trace"),
    watched: flags.includes("watched"),
    check,
    limits: new Map(tests.map(([, id, cpu, wall]) => [id, { cpuMs: +cpu, wallMs: +wall }])),
  };
}

/** Blocks until there is one. */
function nextPass() {
  awaitReply();
  return lastPass();
}

module.exports = { lastPass, nextPass };
