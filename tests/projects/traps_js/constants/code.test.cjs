const { it, equal } = require("../kit.cjs");
const code = require("./code.cjs");

it("scales", () => equal(code.scale(0), 0));
it("sets a level and puts it back", () => {
  code.setLevel("debug");
  code.setLevel("info");
});
it("starts at info", () => equal(code.level(), "info"));
it("has a dozen", () => equal(code.DOZEN, 12));
