// A reporter for node:test that prints nothing.
"use strict";

const { Transform } = require("node:stream");

module.exports = new Transform({
  objectMode: true,
  transform: (_event, _encoding, next) => next(),
});
