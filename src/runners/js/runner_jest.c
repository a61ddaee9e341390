/* Jest 27 or later, with a test runner, a sequencer and a reporter of ours. */
#include "base/file.h"
#include "runners/js/javascript.h"

static void command(struct arena *arena, const struct javascript_call *call, struct strings *argv)
{
    const char *adapters = call->adapters;
    LIST_PUSH(arena, argv, call->program);
    strings_extend(arena, argv, call->arguments);
    strings_add(arena, argv, "--ci", "--bail=0", "--coverage=false", "--watchman=false",
                "--passWithNoTests", arena_printf(arena, "--cacheDirectory=%s/cache", adapters),
                arena_printf(arena, "--testRunner=%s/jest-runner.cjs", adapters),
                arena_printf(arena, "--testSequencer=%s/jest-sequencer.cjs", adapters),
                arena_printf(arena, "--reporters=%s/jest-reporter.cjs", adapters), NULL);
    strings_add(arena, argv, "--runInBand", "--forceExit", "--maxConcurrency=1", NULL);
}

static const struct javascript_tool tool = {
    .dropped = "--ci|--bail|-b|--cache|--no-cache|--coverage|--no-coverage|--collectCoverage|"
               "--watch|--watchAll|--watchman|--no-watchman|--passWithNoTests|--updateSnapshot|-u|"
               "--onlyChanged|-o|--onlyFailures|-f|--lastCommit|--changedSince=|--runInBand|-i|"
               "--maxWorkers=|-w=|--maxConcurrency=|--forceExit|--reporters=|--shard=|"
               "--cacheDirectory=|--testRunner=|--testSequencer=|--json|--outputFile=",
    .isolates = true,
    .command = command,
};

const struct runner runner_jest = {
    .name = "jest",
    .tool = &tool,
    JAVASCRIPT_RUNNER,
};
