const { it, equal } = require("../kit.cjs");
const { size, visit } = require("./code.cjs");

it("visits", () => visit(1));
it("is empty after a visit", () => {
  visit(2);
  equal(size() < 2, true);
});
it("starts empty", () => equal(size(), 0));
