/* Node's own test runner, with adapters/javascript/node.cjs preloaded. */
#include "base/file.h"
#include "runners/js/javascript.h"

/* Node's options whose value may be a word of its own. */
#define VALUED                                                                                     \
    "--import|--require|-r|--loader|--experimental-loader|--conditions|-C|--env-file|"             \
    "--env-file-if-exists|--disable-warning|--test-name-pattern|--test-skip-pattern|"              \
    "--test-timeout|--test-global-setup|--test-coverage-include|--test-coverage-exclude"

static void command(struct arena *arena, const struct javascript_call *call, struct strings *argv)
{
    const struct request *request = call->request;
    struct strings files = { 0 };
    if (request->pass)
        LIST_PUSH(arena, argv,
                  arena_printf(arena, "--test-reporter=%s/node-reporter.cjs", call->adapters));
    else
        strings_add(arena, argv, "--require", path_join(arena, call->adapters, "node.cjs"),
                    "--test", "--test-reporter=spec", "--test-concurrency=1", NULL);
    bool is_value = false;
    for (size_t i = 0; i < call->arguments.count; i++) {
        const char *argument = call->arguments.items[i];
        struct strings *list = is_value || *argument == '-' ? argv : &files;
        LIST_PUSH(arena, list, argument);
        is_value = text_in_list(VALUED, '|', argument);
    }
    for (size_t i = 0; i < request->files.count; i++)
        LIST_PUSH(arena, argv, path_join(arena, request->root, request->files.items[i]));
    if (request->pass)
        LIST_PUSH(arena, argv, path_join(arena, call->adapters, "node-warm.cjs"));
    else if (!request->files.count)
        strings_extend(arena, argv, files);
}

static const struct javascript_tool tool = {
    .built_in = true,
    .dropped = "--test|--watch|--test-reporter=|--test-reporter-destination=|--test-concurrency=|"
               "--test-shard=|--test-isolation=|--experimental-test-isolation=|"
               "--test-update-snapshots|--test-rerun-failures=|--experimental-test-coverage|"
               "--test-coverage-lines=|--test-coverage-branches=|--test-coverage-functions=",
    .command = command,
};

const struct runner runner_node = {
    .name = "node",
    .tool = &tool,
    JAVASCRIPT_RUNNER,
};
