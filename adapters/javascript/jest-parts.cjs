// Finds the packages that the project's Jest is made of.
"use strict";

const { createRequire } = require("node:module");

/** @type {(name: string) => any} the default export of one that jest-config depends on */
exports.partOfJest = (name) => {
  const path = ["jest-cli", "jest-config", name].reduce(
    (from, each) => createRequire(from).resolve(each),
    `${process.env.KILLRATE_TOOL}/`,
  );
  return require(path).default ?? require(path);
};
