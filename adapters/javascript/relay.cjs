// What the adapters share: the plan, test ids and messages. See src/runners/relay/message.h.
"use strict";

// Taken now, since tests may mock or fake any of them.
const { openSync, readdirSync, readFileSync, readSync, writeSync } = require("node:fs");
const { relative, resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const clock = process.hrtime.bigint;

const rows = readFileSync(String(process.env.KILLRATE_PLAN), "utf8")
  .split("\n")
  .map((line) => line.split("\t"));

/** @type {(key: string) => string[]} */
const values = (key) => rows.filter((row) => row[0] === key).map((row) => row[1]);

const plan = {
  root: values("root")[0],
  reply: values("reply")[0],
  pass: values("pass")[0],
  temp: values("temp")[0],
  clean: values("clean")[0],
  configuration: Number(values("configuration")[0]),
  tests: new Set(values("test")),
  files: values("file"),
  others: new Set(values("other")),
  except: values("flag").includes("except"),
  gate: values("flag").includes("gate"),
  list: values("flag").includes("list"),
};
const channel = openSync(values("channel")[0], "a");

/** @type {(given: unknown) => string} */
function oneLine(given) {
  const text = String(given ?? "");
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return text
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .replace(/\x1b\[[\d;]*m/g, "")
    .replace(/[\s\x00-\x1f\x7f]+/g, " ")
    .trim();
}

/** @type {(file: string | undefined) => string} */
const fromRoot = (file) => {
  if (file?.startsWith(`${plan.root}/`)) return file.slice(plan.root.length + 1);
  return file ? relative(plan.root, file.startsWith("file:") ? fileURLToPath(file) : file) : "";
};

/**
 * @param {any} error anything that can be thrown, or a runner's copy of it
 * @returns {string[]} its types, text and origin
 */
function describe(error) {
  const types = [error?.name, error?.constructor?.name, error?.code, error?.failureType];
  const marks = ["matcherResult", "showDiff"].filter((mark) => error?.[mark]);
  const text = typeof error === "object" ? error?.message : error;
  // A stack is dear to format, and says nothing more of a check.
  const isCheck = marks.length || error?.name === "AssertionError";
  // SuperTest puts the place of its check first, and then the error's own frames.
  const frames = isCheck ? "" : String(error?.stack).replace(/^.*\n----\n/s, "");
  const origin = /^\s+at .*/m.exec(frames)?.[0];
  return [[...types, ...marks].filter(Boolean).join(" "), text, origin].map((field) =>
    oneLine(String(field ?? "").slice(0, 600)).slice(0, 300),
  );
}

/** A warm process sends these along with the next message of another kind. */
const PATIENT_KINDS = new Set(plan.pass ? ["start", "pass", "fail", "skip", "sites", "uses"] : []);
let unsent = "";

/**
 * @param {string} kind
 * @param {{test?: string, file?: string, number?: number, error?: unknown, words?: string}} fields
 */
function send(kind, fields = {}) {
  const { test = "", file, number, words } = fields;
  const rest = "error" in fields ? describe(fields.error).join("\t") : words;
  unsent += `${kind}\t${test}\t${fromRoot(file)}\t${number ?? ""}\t${rest ?? ""}\n`;
  if (!PATIENT_KINDS.has(kind)) flush();
}

function flush() {
  writeSync(channel, unsent);
  unsent = "";
}

/** @type {number | undefined} */
let reply;
const replyByte = Buffer.alloc(1);

function awaitReply() {
  reply ??= openSync(plan.reply, "r");
  readSync(reply, replyByte);
}

/** @type {Map<string, Set<string>>} */
const idsByFile = new Map();

/** Two projects that run one file give its tests the same ids. @param {string} file */
const beginFile = (file) => idsByFile.delete(file);

/**
 * Gives a test its id. Equal titles are numbered.
 * @param {string} file
 * @param {string[]} titles its suites' and its own
 */
function newId(file, titles) {
  const ids = idsByFile.get(file) ?? new Set();
  idsByFile.set(file, ids);
  // A title may quote a path, and each worker's copy has its own.
  const names = titles.map((title) => oneLine(String(title).replaceAll(plan.root, ".")));
  const plain = [fromRoot(file), ...names].join(" > ").trim();
  let test = plain;
  for (let count = 2; ids.has(test); count++) test = `${plain} [${count}]`;
  ids.add(test);
  return test;
}

/**
 * Gives a test its id, and lists it if the plan includes it.
 * @param {string} file
 * @param {string[]} titles
 * @param {number} [line]
 * @returns {string | undefined} the id, unless the test must not run
 */
function enrol(file, titles, line) {
  const test = newId(file, titles);
  const wanted = plan.tests.has(test) !== plan.except;
  if (wanted || plan.gate) send(wanted ? "test" : "out", { test, file, number: line });
  return wanted && !plan.list ? test : undefined;
}

/**
 * Drops the files that need not be loaded, but never all: a runner fails if it has none.
 * @template T
 * @param {T[]} files
 * @param {(file: T) => string} pathOf
 */
function withoutIdle(files, pathOf) {
  const idle = files.filter((file) => plan.others.has(fromRoot(pathOf(file))));
  const dropped = new Set(idle.slice(idle.length === files.length ? 1 : 0));
  if (plan.gate) for (const file of dropped) send("unloaded", { file: pathOf(file) });
  return files.filter((file) => !dropped.has(file));
}

/** @type {Map<string, bigint>} */
const began = new Map();

/**
 * Sees each test begin and end, and has the last word on its result.
 * @type {{start(test: string): void, finish(kind: string, test: string, error: unknown):
 *   {kind: string, error: unknown, words?: string}}}
 */
const observer = { start() {}, finish: (kind, _test, error) => ({ kind, error }) };

/** @param {string} test */
function start(test) {
  send("start", { test });
  observer.start(test);
  began.set(test, clock());
}

/**
 * @param {"pass" | "skip" | "fail" | "hook"} result
 * @param {string} test
 * @param {unknown} [thrown]
 */
function finish(result, test, thrown) {
  const since = began.get(test);
  began.delete(test);
  const number = since === undefined ? undefined : Number(clock() - since) / 1e6;
  const { kind, error, words } = observer.finish(result, test, thrown);
  const red = kind === "fail" || kind === "hook";
  send(kind, red ? { test, number, error } : { test, number, words });
}

/** Says that the files opened so far were only indexed, but for modules and settings. */
function forgetOpenedFiles() {
  if (!plan.reply) return;
  send("forget");
  awaitReply();
  const settings = readdirSync(".").filter((name) =>
    /^(package\.json|jest\.config\..*)$/.test(name),
  );
  for (const file of [...Object.keys(require.cache), ...settings.map((name) => resolve(name))])
    if (file.startsWith(plan.root)) send("uses", { file });
}

module.exports = {
  plan,
  send,
  flush,
  awaitReply,
  observer,
  beginFile,
  newId,
  enrol,
  withoutIdle,
  start,
  finish,
  fromRoot,
  forgetOpenedFiles,
};
