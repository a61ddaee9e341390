// Node's resolve hook for modules.cjs. Before Node 22.15 it runs on a thread of its own.
"use strict";

/** @type {{serial: Int32Array, root: string}} */
let shared;

/** @type {(resolved: {url: string}, context: {conditions: string[]}) => {url: string}} */
function numbered(resolved, context) {
  const { url } = resolved;
  const serial = Atomics.load(shared.serial, 0);
  const isOurs = url.startsWith(shared.root) && !/\/node_modules\/|[?&]killrate=/.test(url);
  if (!serial || !isOurs || ![...context.conditions].includes("import")) return resolved;
  return { ...resolved, url: `${url}${url.includes("?") ? "&" : "?"}killrate=${serial}` };
}

exports.initialize = (/** @type {typeof shared} */ data) => {
  shared = data;
};

/** @type {(name: string, context: any, next: Function) => unknown} */
exports.resolveNow = (name, context, next) => numbered(next(name, context), context);

/** @type {(name: string, context: any, next: Function) => Promise<unknown>} */
exports.resolve = async (name, context, next) => numbered(await next(name, context), context);
