const { it, equal } = require("../kit.cjs");
const { spawnSync } = require("node:child_process");

it("exits with 3", () => equal(spawnSync("node", [`${__dirname}/code.cjs`]).status, 3));
