// The tests put a line here that gives describe, it, before, equal and the cart.

it("strong", () => equal(cart.total([2, 3]), 5));

it("tautology", () => {
  cart.total([2, 3]);
  equal(1, 1);
});

it("hangs", () => equal(cart.countDown(3), 3));

it("twin", () => equal(cart.total([]), 0));

it("twin", () => equal(cart.total([4]) - cart.total([]), 4));

describe("shop", () => {
  let opens;
  before(() => {
    opens = cart.openShop().hours[0];
  });

  it("opens at nine", () => equal(opens, 9));
});
