const { it, equal, spy } = require("../kit.cjs");
const { roll } = require("./code.cjs");

it("leaves its spy behind when it fails", () => {
  const restore = spy(Math, "random", () => 50);
  equal(roll(), 51);
  restore();
});
it("needs the real one", () => equal(roll() < 10, true));
