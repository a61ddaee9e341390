// Jest's `testRunner`: jest-circus, with our listener.
"use strict";

const { partOfJest } = require("./jest-parts.cjs");
const { plan } = require("./relay.cjs");

const { withListener } = require(plan.pass ? "./jest-warm.cjs" : "./jest-listener.cjs");

module.exports = withListener(partOfJest("jest-circus/runner"));
