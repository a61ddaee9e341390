const { each, concurrent, equal } = require("../kit.cjs");
const { half } = require("./code.cjs");

each([[0, 0], [4, 2]], async (n, expected) => equal(await half(n), expected));
concurrent("at once", async () => equal(await half(6), 3));
concurrent("at once too", async () => equal(await half(0), 0));
