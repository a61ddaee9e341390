// What tests change beyond their modules, and what a module's own variables hold.
"use strict";

const { isProxy, isMap, isSet } = require("node:util").types;

const MOST_VALUES = 500;

/**
 * @param {any} global
 * @returns {() => void} what puts back its properties, and those of its built-in objects. New ones
 *   stay, since a library may have added them once and for all.
 */
function saveGlobals(global) {
  const objects = [global, global.console, global.Math, global.Date, global.JSON];
  const saved = objects.flatMap((object) =>
    Object.entries(Object.getOwnPropertyDescriptors(object))
      // Node's own getters replace themselves as they are first read.
      .filter(([, was]) => !was.get)
      .map(([name, was]) => ({ object, name, was })),
  );
  return () => {
    for (const { object, name, was } of saved)
      if (!Object.is(object[name], was.value)) Reflect.defineProperty(object, name, was);
  };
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
    const now = { ...env };
    for (const name in now) if (!(name in saved)) delete env[name];
    for (const name in saved) if (now[name] !== saved[name]) env[name] = saved[name];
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
  for (let i = 0; i < values.length && values.length < MOST_VALUES; i++) {
    const value = /** @type {any} */ (values[i]);
    if (Object(value) !== value || seen.has(value) || isProxy(value)) continue;
    seen.add(value);
    if (isMap(value) || isSet(value) || Array.isArray(value) || ArrayBuffer.isView(value)) {
      values.push(value.size ?? value.length);
      for (const item of value.values?.() ?? []) if (values.push(item) > MOST_VALUES) break;
    } else {
      for (const key in value)
        if (values.push(key, Object.getOwnPropertyDescriptor(value, key)?.value) > MOST_VALUES)
          break;
    }
  }
  return values;
}

module.exports = { saveGlobals, saveProcess, contentOf };
