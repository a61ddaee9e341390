// Runs Vitest, with the arguments of this script and a runner of ours in its workers.
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import relay from "./relay.cjs";

const { plan, send } = relay;
const warm = plan.pass ? await import("./vitest-workers.mjs") : undefined;
const tool = String(process.env.KILLRATE_TOOL);
const api = createRequire(`${tool}/`).resolve("vitest/node");
const { createVitest, parseCLI } = await import(pathToFileURL(api).href);

process.env.TEST = process.env.VITEST = "true";
process.env.NODE_ENV ??= "test";
const { filter, options } = parseCLI(["vitest", ...process.argv.slice(2)]);
const vitest = await createVitest("test", {
  ...options,
  fileParallelism: false,
  maxWorkers: 1,
  minWorkers: 1,
  reporters: [{}],
  run: true,
  watch: false,
  api: false,
  ui: false,
  cache: false,
  changed: false,
  update: false,
  passWithNoTests: true,
  includeTaskLocation: true,
  coverage: { enabled: false },
});

for (const { config } of [vitest, ...vitest.projects]) {
  config.bail = 0;
  config.typecheck.enabled = false;
  config.snapshotOptions.updateSnapshot = "none";
  config.runner = fileURLToPath(
    new URL(warm ? "vitest-warm.mjs" : "vitest-runner.mjs", import.meta.url),
  );
}

if (warm) {
  await warm.keepWorker(vitest, filter);
} else {
  const { sequence } = vitest.config;
  sequence.sequencer = class extends sequence.sequencer {
    /** @param {any[]} files */
    sort(files) {
      return super.sort(relay.withoutIdle(files, (file) => file.moduleId));
    }
  };
  await vitest.start(plan.files.length ? plan.files.map((file) => join(plan.root, file)) : filter);
  for (const error of vitest.state.getUnhandledErrors())
    send("trouble", { file: error?.VITEST_TEST_PATH, error });
}
await vitest.close();
send("done");
process.exit();
