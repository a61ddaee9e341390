/* Vitest, started through its API by adapters/javascript/vitest.mjs. */
#include "base/file.h"
#include "runners/js/javascript.h"

static void command(struct arena *arena, const struct javascript_call *call, struct strings *argv)
{
    LIST_PUSH(arena, argv, path_join(arena, call->adapters, "vitest.mjs"));
    strings_extend(arena, argv, call->arguments);
}

static const struct javascript_tool tool = {
    .dropped = "--shard=|--outputFile=|--typecheck",
    .isolates = true,
    .command = command,
};

const struct runner runner_vitest = {
    .name = "vitest",
    .tool = &tool,
    JAVASCRIPT_RUNNER,
};
