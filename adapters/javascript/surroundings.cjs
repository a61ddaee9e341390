// What tests change beyond their modules, and what a module's own variables hold.
"use strict";

const MOST_VALUES = 5000;

/**
 * @param {any} global
 * @returns {() => void} what puts back its properties, and those of its built-in objects. New ones
 *   stay, since a library may have added them once and for all.
 */
function saveGlobals(global) {
  const objects = [global, global.console, global.Math, global.Date, global.JSON];
  const saved = objects.map((object) => Object.entries(Object.getOwnPropertyDescriptors(object)));
  return () =>
    objects.forEach((object, place) => {
      for (const [name, was] of saved[place]) {
        // Node's own getters replace themselves as they are first read.
        if (was.get || Object.is(Object.getOwnPropertyDescriptor(object, name)?.value, was.value))
          continue;
        Reflect.defineProperty(object, name, was);
      }
    });
}

/**
 * @param {NodeJS.Process} target
 * @returns {() => void} what puts back its variables and its folder
 */
function saveProcess(target) {
  const { env } = target;
  const saved = { ...env };
  const folder = process.cwd();
  return () => {
    target.env = env;
    for (const name of Object.keys(env)) if (!(name in saved)) delete env[name];
    for (const name in saved) if (env[name] !== saved[name]) env[name] = saved[name];
    if (process.cwd() !== folder) process.chdir(folder);
  };
}

/**
 * Calls no getter, and stops early in large data.
 * @param {unknown[]} variables
 * @returns {unknown[]} the values that they lead to, in an order that only a change alters
 */
function contentOf(variables) {
  const values = [...variables];
  const seen = new Set();
  const { isProxy, isMap, isSet } = require("node:util").types;
  for (let i = 0; i < values.length && values.length < MOST_VALUES; i++) {
    const value = /** @type {any} */ (values[i]);
    if (Object(value) !== value || seen.has(value) || isProxy(value)) continue;
    seen.add(value);
    if (isMap(value) || isSet(value)) value.forEach((item, key) => void values.push(key, item));
    for (const key of Object.keys(value))
      values.push(key, Object.getOwnPropertyDescriptor(value, key)?.value);
  }
  return values;
}

module.exports = { saveGlobals, saveProcess, contentOf };
