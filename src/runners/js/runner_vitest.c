/* Vitest, started through its API by adapters/javascript/vitest.mjs. */
#include "base/file.h"
#include "runners/js/javascript.h"

static void command(struct arena *arena, const struct javascript_call *call, struct strings *argv)
{
    LIST_PUSH(arena, argv, path_join(arena, call->adapters, "vitest.mjs"));
    strings_extend(arena, argv, call->arguments);
}

static const struct javascript_tool tool = {
    .name = "vitest",
    .dropped = "--shard=|--outputFile=|--typecheck",
    .command = command,
};

static bool detect(const struct project *project, const struct settings *settings)
{
    (void)settings;
    return javascript_detect(&tool, project);
}

static bool start(struct suite *suite, struct error *err)
{
    return javascript_start(&tool, suite, err);
}

const struct runner runner_vitest = {
    .name = "vitest", .detect = detect, .start = start, JAVASCRIPT_RUNNER
};
