// Asks the compiler that the tests run under whether a mutant has the right types.
"use strict";

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { extname } = require("node:path");
const { plan } = require("./relay.cjs");

/** @typedef {(text: string, file: string) => unknown} Compile throws if the types are wrong */

/** @type {(text: string) => string} */
const inCleanCopy = (text) => text.replaceAll(plan.root, plan.clean);

/**
 * @param {() => Compile} start
 * @returns {(file: string, mutated: string) => void}
 */
function checker(start) {
  /** @type {Compile | undefined} */
  let compile;
  /** @type {string | undefined} the file that the compiler remembers with a mutant */
  let last;
  /** @type {Map<string, boolean>} */
  const compiles = new Map();

  /** @param {string} file */
  function compileClean(file) {
    try {
      compile?.(readFileSync(file, "utf8"), file);
      compiles.set(file, true);
    } catch {
      compiles.set(file, false);
    }
  }
  return (switched, mutated) => {
    const file = inCleanCopy(switched);
    compile ??= start();
    if (last && last !== file) compileClean(last);
    if (!compiles.has(file)) compileClean(file);
    last = file;
    if (compiles.get(file)) compile(readFileSync(mutated, "utf8"), file);
  };
}

/** @type {(entry: [string, string, any]) => boolean} */
const isTsJest = ([, path]) => /\/ts-jest\//.test(path);

/**
 * @param {any} config of a Jest project
 * @returns {any[]} its `transform`, with no complaint about types
 */
const uncheckedTransform = (config) =>
  config.transform.map((entry) =>
    isTsJest(entry)
      ? [entry[0], entry[1], { ...config.globals["ts-jest"], ...entry[2], diagnostics: false }]
      : entry,
  );

/** @param {any} switched the configuration of a Jest project */
function tsJestChecker(switched) {
  const config = JSON.parse(inCleanCopy(JSON.stringify(switched)));
  const [, path, options] = config.transform.find(isTsJest) ?? [];
  if (!path || { ...config.globals["ts-jest"], ...options }.diagnostics === false) return undefined;
  return checker(() => {
    const transformer = (require(path).default ?? require(path)).createTransformer(options);
    return (text, file) =>
      transformer.process(text, file, {
        config,
        cacheFS: new Map(),
        transformerConfig: options,
        supportsStaticESM: config.extensionsToTreatAsEsm.includes(extname(file)),
      });
  });
}

function tsNodeChecker() {
  const options = /** @type {any} */ (process)[Symbol.for("ts-node.register.instance")]?.options;
  if (!options || options.swc || (options.transpileOnly && !options.typeCheck)) return undefined;
  return checker(() => {
    const cwd = inCleanCopy(process.cwd());
    return createRequire(`${cwd}/`)("ts-node").create({ cwd, logError: false }).compile;
  });
}

module.exports = { uncheckedTransform, tsJestChecker, tsNodeChecker };
