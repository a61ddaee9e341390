const assert = require("node:assert");
const { test } = require("node:test");
const { isBig } = require("./sizes.js");

test("edge", () => assert.deepStrictEqual([isBig(10), isBig(11)], [false, true]));

test("nothing", () => {
  isBig(3);
});
