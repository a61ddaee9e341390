const { describe, it, before, equal } = require("../kit.cjs");
const { open, add } = require("./code.cjs");

describe("cart", () => {
  let cart;
  before(() => {
    cart = open();
  });
  it("opens with one", () => equal(cart.count, 1));
  it("adds", () => {
    const { count } = cart;
    add(cart);
    equal(cart.count, count + 1);
  });
});
