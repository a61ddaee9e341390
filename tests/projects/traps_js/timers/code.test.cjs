const { it, equal, fakeTimers } = require("../kit.cjs");
const { later } = require("./code.cjs");

it("leaves fake timers behind when it fails", () => {
  const timers = fakeTimers();
  let called = false;
  later(() => (called = true));
  timers.tick(5);
  equal(called, true);
  timers.restore();
});
it("waits for a real one", () => new Promise((resolve) => later(resolve)));
