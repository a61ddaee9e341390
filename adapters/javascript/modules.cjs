// Makes Node evaluate the project's files anew, while installed packages stay loaded.
"use strict";

const Module = /** @type {any} */ (require("node:module"));
const { existsSync, readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { plan } = require("./relay.cjs");
const hooks = require("./module-hooks.cjs");

/** An ES module cannot be unloaded, so each evaluation gets this number in its URL. */
const serial = new Int32Array(new SharedArrayBuffer(4));
let serials = 0;

const data = { serial, root: `${pathToFileURL(plan.root).href}/` };
if (Module.registerHooks) {
  hooks.initialize(data);
  Module.registerHooks({ resolve: hooks.resolveNow });
} else {
  Module.register(pathToFileURL(require.resolve("./module-hooks.cjs")), { data });
}

/** @type {(file: string) => boolean} */
const isProjectFile = (file) =>
  file.startsWith(`${plan.root}/`) && !/\/node_modules\/|\.node$/.test(file);

/** @typedef {{serial: number, cache: Record<string, any>}} NodeModules */

/** @type {NodeModules} */
let current = { serial: 0, cache: {} };

/**
 * @param {NodeModules} [modules] from an earlier call; without it, none is loaded
 * @returns {NodeModules} those that `require` and `import` find from now on
 */
function useModules(modules = { serial: ++serials, cache: {} }) {
  if (modules === current) return current;
  for (const file in require.cache)
    if (isProjectFile(file)) {
      current.cache[file] = require.cache[file];
      delete require.cache[file];
    }
  Object.assign(require.cache, modules.cache);
  serial[0] = modules.serial;
  current = modules;
  return current;
}

const currentModules = () => current;

/** @type {(folder: string) => boolean} */
function holdsEsModules(folder) {
  const manifest = join(folder, "package.json");
  if (existsSync(manifest)) return /"type"\s*:\s*"module"/.test(readFileSync(manifest, "utf8"));
  return folder !== "/" && holdsEsModules(dirname(folder));
}

/** `require` would keep an ES module for good. @param {string} file */
async function evaluate(file) {
  if (/\.m[jt]s$/.test(file) || (!/\.c[jt]s$/.test(file) && holdsEsModules(dirname(file))))
    return import(pathToFileURL(file).href);
  // A module that has a parent is kept alive by it.
  return Module.createRequire(file)(file);
}

module.exports = { useModules, currentModules, evaluate, isProjectFile };
