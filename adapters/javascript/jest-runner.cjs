// Jest's `testRunner`: jest-circus, with our listener.
"use strict";

const { createRequire } = require("node:module");
const { withListener } = require("./jest-listener.cjs");

const circusPath = ["jest-cli", "jest-config", "jest-circus/runner"].reduce(
  (from, name) => createRequire(from).resolve(name),
  `${process.env.KILLRATE_TOOL}/`,
);

module.exports = withListener(require(circusPath).default ?? require(circusPath));
