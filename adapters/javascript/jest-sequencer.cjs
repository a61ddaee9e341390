// Jest's `testSequencer`: the plan's files, in an order that no cache decides.
"use strict";

const { plan, fromRoot, forgetOpenedFiles, withoutIdle } = require("./relay.cjs");

module.exports = class Sequencer {
  /** @param {{path: string}[]} files */
  sort(files) {
    // Jest has read every file by now, to map the modules.
    forgetOpenedFiles();
    if (plan.pass) return require("./jest-warm.cjs").takeFiles(files);
    const wanted = new Set(plan.files);
    return withoutIdle(files, (file) => file.path)
      .filter((file) => !wanted.size || wanted.has(fromRoot(file.path)))
      .sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  }

  cacheResults() {}
};
