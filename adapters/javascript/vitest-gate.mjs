// For `killrate gate`: gives Vitest vitest-runner.mjs once it has found its files and projects.
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import relay from "./relay.cjs";

const api = createRequire(`${process.env.KILLRATE_TOOL}/`).resolve("vitest/node");
const { prototype } = (await import(pathToFileURL(api).href)).BaseSequencer;
const { sort } = prototype;

prototype.sort = function (/** @type {any[]} */ files) {
  for (const { project } of files)
    if (!project.config.browser?.enabled)
      project.config.runner ??= fileURLToPath(new URL("vitest-runner.mjs", import.meta.url));
  return sort.call(
    this,
    relay.withoutIdle(files, (file) => file.moduleId),
  );
};
