#include "runners/js/javascript.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/js/gate.h"
#include "runners/js/links.h"
#include "runners/js/npm.h"

/* The cap is on V8's heap. The process gets this much more, for its threads' stacks and its code,
 * and so that the heap runs out first and says so. */
enum { BEYOND_HEAP_MB = 768 };

struct package {
    struct npm_call call;
    const char *tool_folder, *program; /* NULL for a tool that is built in */
};

struct state {
    const struct javascript_tool *tool;
    const char *adapters;
    size_t memory_mb;
    LIST_OF(struct package) packages;
    struct relay relay;
};

bool javascript_detect(const struct runner *self, const struct project *project,
                       const struct settings *settings)
{
    (void)settings;
    struct arena *arena = arena_new();
    struct npm_calls calls = npm_find_calls(arena, project);
    bool found = calls.count && text_equal(calls.items[0].tool, self->name);
    arena_free(arena);
    return found;
}

static struct strings without_dropped(struct arena *arena, const char *dropped,
                                      struct strings arguments)
{
    struct strings kept = { 0 };
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        const char *name = arena_copy(arena, argument, strcspn(argument, "="));
        if (text_in_list(dropped, '|', arena_printf(arena, "%s=", name)))
            i += !strchr(argument, '=');
        else if (!text_in_list(dropped, '|', name))
            LIST_PUSH(arena, &kept, argument);
    }
    return kept;
}

static bool add_package(struct suite *suite, struct npm_call call, struct error *err)
{
    struct arena *arena = suite->arena;
    struct state *state = suite->state;
    const char *name = state->relay.name;
    const char *folder = project_path(arena, suite->project, call.folder);
    strings_extend(arena, &call.arguments, suite->settings->passed);
    call.arguments = without_dropped(arena, state->tool->dropped, call.arguments);
    struct package package = { .call = call };
    if (!state->tool->built_in) {
        package.tool_folder = npm_find_package(arena, folder, name);
        package.program =
            package.tool_folder ? npm_program(arena, package.tool_folder, name) : NULL;
        if (!package.program) {
            error_set(err, ERROR_INPUT, "%s is not installed for '%s'", name, folder);
            return FAIL_HINT(err, "run 'npm install' there");
        }
    }
    LIST_PUSH(arena, &state->packages, package);
    LIST_PUSH(arena, &state->relay.parts, call.folder);
    return true;
}

static bool add_packages(struct suite *suite, struct error *err)
{
    struct state *state = suite->state;
    struct npm_calls calls = npm_find_calls(suite->arena, suite->project);
    for (size_t i = 0; i < calls.count; i++) {
        struct npm_call call = calls.items[i];
        if (text_equal(call.tool, state->relay.name) &&
            !strings_contain(state->relay.parts, call.folder)) {
            if (!add_package(suite, call, err))
                return false;
        } else if (suite->matrix) {
            progress_warn(suite->progress, "'%s' also runs '%s %s', which is left out",
                          path_join(suite->arena, call.folder, "package.json"), call.tool,
                          strings_join(suite->arena, call.arguments, " "));
        }
    }
    return state->packages.count || add_package(suite, (struct npm_call){ .folder = "" }, err);
}

/* As npm does for a script, put the packages' programs on PATH. */
static const char *path_setting(struct arena *arena, const char *folder)
{
    struct strings folders = { 0 };
    for (; !text_equal(folder, "/"); folder = path_folder(arena, folder))
        LIST_PUSH(arena, &folders, path_join(arena, folder, "node_modules/.bin"));
    strings_add(arena, &folders, getenv("PATH"), NULL);
    return arena_printf(arena, "PATH=%s", strings_join(arena, folders, ":"));
}

static void command(const struct relay *relay, struct arena *arena, size_t part,
                    const struct request *request, struct launch *launch)
{
    const struct state *state = relay->context;
    const struct package *package = &state->packages.items[part];
    /* The last two would make `node --test` take itself for a test file's process. */
    strings_add(arena, &launch->env, path_setting(arena, launch->folder), "NODE_V8_COVERAGE",
                "NODE_TEST_CONTEXT", "KILLRATE_PARENT", NULL);
    strings_extend(arena, &launch->env, package->call.env);
    if (package->tool_folder)
        LIST_PUSH(arena, &launch->env,
                  arena_printf(arena, "KILLRATE_TOOL=%s", package->tool_folder));
    if (state->memory_mb) {
        const char *options = getenv("NODE_OPTIONS");
        for (size_t i = 0; i < package->call.env.count; i++)
            if (text_starts_with(package->call.env.items[i], "NODE_OPTIONS="))
                options = strchr(package->call.env.items[i], '=') + 1;
        LIST_PUSH(arena, &launch->env,
                  arena_printf(arena, "NODE_OPTIONS=%s --max-old-space-size=%zu",
                               options ? options : "", state->memory_mb));
        launch->memory_mb = state->memory_mb + BEYOND_HEAP_MB;
    }
    LIST_PUSH(arena, &launch->argv, "node");
    strings_extend(arena, &launch->argv, package->call.node_flags);
    struct javascript_call call = { request, state->adapters, package->program,
                                    package->call.arguments };
    state->tool->command(arena, &call, &launch->argv);
}

/* Node, and what the package managers record of the packages that they installed. */
static uint64_t environment_of(struct suite *suite)
{
    static const char *const records[] = { "package.json", "node_modules/.package-lock.json",
                                           "node_modules/.pnpm/lock.yaml",
                                           "node_modules/.yarn-integrity",
                                           "node_modules/.yarn-state.yml" };
    const struct state *state = suite->state;
    const char *node = path_find_program(suite->arena, "node"), *options = getenv("NODE_OPTIONS");
    uint64_t hash = hash_text(options ? options : "", node ? file_hash(node) : 0);
    for (size_t p = 0; p < state->relay.parts.count; p++) {
        const char *folder =
            project_path(suite->arena, suite->project, state->relay.parts.items[p]);
        for (; !text_equal(folder, "/"); folder = path_folder(suite->arena, folder))
            for (size_t i = 0; i < COUNT_OF(records); i++) {
                uint64_t record = file_hash(path_join(suite->arena, folder, records[i]));
                hash = record ? hash_bytes(&record, sizeof record, hash) : hash;
            }
    }
    return hash;
}

bool javascript_start(const struct runner *self, struct suite *suite, struct error *err)
{
    struct state *state = suite->state = ARENA_NEW(suite->arena, struct state);
    *state = (struct state){
        .tool = self->tool,
        /* Test runners load what is in a node_modules folder as it is. */
        .adapters =
            path_join(suite->arena, suite->temp_root->path, "adapters/node_modules/killrate"),
        .memory_mb = suite->memory_mb,
        .relay = { .name = self->name, .command = command, .context = state },
    };
    suite->can = (struct abilities){ RELAY_ABILITIES };
    if (!npm_check_manifest(suite->project, err) || !add_packages(suite, err))
        return false;
    suite->environment = suite->matrix ? environment_of(suite) : 0;
    return embedded_unpack("adapters/javascript", state->adapters, err);
}

bool javascript_open(struct worker *worker, struct error *err)
{
    return links_rebuild(worker->suite->project, worker->workspace, err);
}

bool javascript_run(struct worker *worker, const struct job *job, struct error *err)
{
    const struct state *state = worker->suite->state;
    return relay_run(&state->relay, worker, job, err);
}

bool javascript_gate(struct suite *suite, const struct gate_request *request,
                     struct gate_result *result, struct error *err)
{
    const struct state *state = suite->state;
    const char *program = state->packages.items->program;
    struct strings direct = { 0 };
    strings_add(suite->arena, &direct, "node", program ? program : "--test", NULL);
    return npm_gate(&(struct gate){ suite->arena, suite, request, result }, state->adapters, direct,
                    err);
}
