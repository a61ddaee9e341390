const { label } = require("./code.cjs");

it("twice", () => {
  expect(label(1)).toMatchSnapshot();
  expect(label(2)).toMatchSnapshot();
});
it("inline", () => {
  expect(typeof label(3)).toMatchInlineSnapshot(`"string"`);
});
