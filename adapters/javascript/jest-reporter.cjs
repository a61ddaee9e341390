// Jest's reporter: tells of whole files.
"use strict";

const { plan, send } = require("./relay.cjs");

class Reporter {
  /** @param {{path: string}} file */
  onTestFileStart(file) {
    send("load", { file: file.path });
  }

  /**
   * @param {{path: string}} file
   * @param {{testExecError?: unknown, testResults: unknown[]}} result
   */
  onTestFileResult(file, { testExecError: error, testResults }) {
    if (error) send(testResults.length ? "trouble" : "broken", { file: file.path, error });
    send("end");
  }

  onRunComplete() {
    // Not yet: killrate would end the process before its global teardown.
    process.on("exit", () => send("done"));
  }
}

module.exports = plan.pass ? require("./jest-warm.cjs").Reporter : Reporter;
