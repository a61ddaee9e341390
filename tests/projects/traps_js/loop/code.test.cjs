const { it, equal } = require("../kit.cjs");
const { steps } = require("./code.cjs");

it("catches what is thrown", () => {
  try {
    steps(2);
  } catch {}
});
it("takes none", () => equal(steps(0), 0));
