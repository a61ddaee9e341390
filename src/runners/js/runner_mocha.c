/* Mocha 5 or later, with adapters/javascript/mocha.cjs loaded into it. */
#include "base/file.h"
#include "runners/js/javascript.h"

static void command(struct arena *arena, const struct javascript_call *call, struct strings *argv)
{
    strings_add(arena, argv, call->program, "--require",
                path_join(arena, call->adapters, "mocha.cjs"), NULL);
    /* This overrules a configuration file. It came with Mocha 8, as did that folder. */
    if (file_exists(path_join(arena, path_folder(arena, call->program), "../lib/nodejs")))
        LIST_PUSH(arena, argv, "--no-parallel");
    strings_extend(arena, argv, call->arguments);
}

static const struct javascript_tool tool = {
    .dropped = "--parallel|-p|--jobs=|-j=|--watch|-w",
    .command = command,
};

const struct runner runner_mocha = {
    .name = "mocha",
    .tool = &tool,
    JAVASCRIPT_RUNNER,
};
