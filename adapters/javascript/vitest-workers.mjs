// The main process of a warm Vitest: starts a worker whenever the last one cannot make a pass.
import { readFileSync, writeFileSync } from "node:fs";
import passes from "./pass.cjs";
import relay from "./relay.cjs";
import switchModule from "./switch.cjs";
import warm from "./warm.cjs";

const { plan, send, flush } = relay;

// No mutant is ever on here, so all that the configuration or a global set-up runs is reported.
const reported = new Set();
switchModule.state.visited = {
  add(counter) {
    if (reported.has(counter)) return;
    reported.add(counter);
    send("sites", { words: String(counter) });
    flush();
  },
};

/** @type {(specification: any) => string} */
function kindOf({ project, moduleId, pool }) {
  const pragmas = readFileSync(moduleId, "utf8").match(/@(vitest|jest)-environment.*/g);
  return JSON.stringify([project.name, project.config.root, pool, pragmas]);
}

/** @type {(vitest: any, filter: string[]) => Promise<void>} */
export async function keepWorker(vitest, filter) {
  const specifications = await vitest.globTestSpecifications(filter);
  specifications.sort((a, b) => a.project.name.localeCompare(b.project.name));
  /** @type {(file: string) => any[]} in this process's project, and in those after it */
  const specificationsOf = (file) =>
    specifications.filter((each) => each.moduleId === file).slice(plan.configuration);
  const files = {};
  for (const { moduleId } of specifications) {
    const [own, next] = specificationsOf(moduleId);
    if (own) files[moduleId] = { kind: kindOf(own), hasMore: Boolean(next) };
  }
  writeFileSync(`${plan.pass}.files`, JSON.stringify(files));
  const holds = [vitest, ...vitest.projects].some(({ config }) => config.globalSetup.length);
  process.env.KILLRATE_HOLDS = holds ? "1" : "";
  relay.forgetOpenedFiles();
  warm.announce({ holds });
  for (let pass = passes.nextPass(); pass.file; pass = passes.lastPass()) {
    if (!files[pass.file]) {
      send("done", { words: "refused" });
      passes.nextPass();
      continue;
    }
    await vitest.runTestSpecifications(specificationsOf(pass.file).slice(0, 1));
    // A worker that dies takes the result of its pass with it.
    const [error] = vitest.state.getUnhandledErrors();
    if (error) throw error;
  }
}
