const { it, equal } = require("../kit.cjs");
const { square } = require("./code.cjs");

it("first", () => equal(square(3), 9));
it("second", () => equal(square(3), 9));
it("another", () => equal(square(1), 1));
