#include "runners/js/javascript.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/js/builds.h"
#include "runners/js/gate.h"
#include "runners/js/links.h"
#include "runners/js/npm.h"
#include "runners/js/scripts.h"
#include "runners/relay/warm.h"
#include "syntax/stateful_tests.h"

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
    struct builds builds;
    struct workspace *first_copy; /* the first worker's switched one */
    struct instrumented instrumented;
    struct visit_index index;
};

struct javascript_worker {
    struct workspace *switched_copy;
    struct warm *warm;
    struct built built, built_switched;
    struct map test_files; /* places in the next */
    LIST_OF(struct stateful_tests) stateful;
    bool warned; /* of a build that no script makes */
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
            return FAIL_HINT(err, "%s", npm_install_hint(arena, suite->project));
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
    /* Node checks each entry against its source, so no mutant can be missed. */
    LIST_PUSH(arena, &launch->env,
              arena_printf(arena, "NODE_COMPILE_CACHE=%s/node", request->cache));
    strings_extend(arena, &launch->env, package->call.env);
    if (package->tool_folder)
        LIST_PUSH(arena, &launch->env,
                  arena_printf(arena, "KILLRATE_TOOL=%s", package->tool_folder));
    /* The switched build is not held to its types. */
    if (request->pass)
        LIST_PUSH(arena, &launch->env, "TS_NODE_LOG_ERROR=true");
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
    /* Each core has a worker, so threads would only add to the work. */
    if (request->pass)
        strings_add(arena, &launch->argv, "--single-threaded-gc", "--min-semi-space-size=32", NULL);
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

static struct strings built_from(const struct relay *relay, const char *opened, bool switched)
{
    const struct state *state = relay->context;
    return builds_sources_of(&state->builds, opened, switched);
}

static bool build(const struct relay *relay, struct worker *worker, struct workspace *workspace,
                  size_t part, const struct job *job, const char **unbuilt, struct error *err)
{
    const struct state *state = relay->context;
    struct javascript_worker *own = worker->state;
    return builds_update(&state->builds,
                         workspace == worker->workspace ? &own->built : &own->built_switched,
                         worker, workspace, part, job, unbuilt, err);
}

static bool is_stateful(struct worker *worker, const struct test *test)
{
    struct javascript_worker *own = worker->state;
    struct arena *arena = worker->arena;
    if (map_get(&own->test_files, test->file) == NOT_FOUND) {
        const struct language *language = language_of(test->file, JAVASCRIPT_LANGUAGES);
        const char *path = path_join(worker->scratch, own->switched_copy->root, test->file);
        struct stateful_tests found = { 0 };
        struct bytes source;
        if (language && file_read(worker->scratch, path, &source, &(struct error){ 0 }))
            found = stateful_tests_find(arena, language, source);
        map_put(arena, &own->test_files, test->file, (uint32_t)own->stateful.count);
        LIST_PUSH(arena, &own->stateful, found);
    }
    return stateful_tests_hold(&own->stateful.items[map_get(&own->test_files, test->file)],
                               test->id);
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
        .relay = { .name = self->name,
                   .command = command,
                   .built_from = built_from,
                   .build = build,
                   .is_stateful = is_stateful,
                   .context = state },
    };
    suite->can = (struct abilities){ RELAY_ABILITIES };
    if (!npm_check_manifest(suite->project, err) || !add_packages(suite, err))
        return false;
    suite->environment = suite->matrix ? environment_of(suite) : 0;
    return embedded_unpack("adapters/javascript", state->adapters, err);
}

bool javascript_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                        struct error *err)
{
    (void)first;
    struct state *state = suite->state;
    struct instrument_request request = { .arena = suite->arena,
                                          .matrix = suite->matrix,
                                          .languages = JAVASCRIPT_LANGUAGES,
                                          .last_build = suite->last_build };
    state->builds = builds_plan(suite, state->relay.parts, state->adapters);
    if (!workspace_open(suite->temp_root, "s0", 0, &state->first_copy, err))
        return false;
    request.workspace = state->first_copy;
    if (!instrument(&request, &state->instrumented, err))
        return false;
    state->index =
        visit_index_new(suite->arena, &state->instrumented, suite->matrix->mutants.count);
    prepared->switched = bitset_ids(suite->arena, state->instrumented.switched);
    warm_declare(&suite->can);
    suite->can.loads_apart = true;
    return true;
}

bool javascript_open(struct worker *worker, struct error *err)
{
    const struct suite *suite = worker->suite;
    const struct state *state = suite->state;
    struct javascript_worker *own = worker->state =
        ARENA_NEW(worker->arena, struct javascript_worker);
    own->built = built_new(worker->arena, &state->builds);
    own->built_switched = built_new(worker->arena, &state->builds);
    if (!worker->index)
        own->switched_copy = state->first_copy;
    else if (!workspace_open(suite->temp_root, arena_printf(worker->arena, "s%zu", worker->index),
                             worker->index, &own->switched_copy, err))
        return false;
    for (size_t i = 0; worker->index && i < state->instrumented.files.count; i++) {
        struct rendered_file file = state->instrumented.files.items[i];
        if (!workspace_write(own->switched_copy, file.path, file.content, err))
            return false;
    }
    own->warm = warm_open(&state->relay, &state->index, worker, own->switched_copy);
    return links_rebuild(suite->project, worker->workspace, err) &&
           links_rebuild(suite->project, own->switched_copy, err);
}

struct hiding {
    const struct job *job;
    const struct matrix *matrix;
};

/* A test that loads an old build passes whatever the mutant does. */
static void hide_passes(void *context, const struct event *event)
{
    const struct job *job = ((const struct hiding *)context)->job;
    const struct matrix *matrix = ((const struct hiding *)context)->matrix;
    struct event shown = *event;
    if (event->kind == EVENT_RESULT && event->outcome == OUTCOME_PASS &&
        ids_contain(job->readers, map_get(&matrix->test_ids, event->test)))
        shown.outcome = OUTCOME_UNKNOWN;
    job_report(job, shown);
}

bool javascript_run(struct worker *worker, const struct job *job, struct error *err)
{
    const struct suite *suite = worker->suite;
    const struct state *state = suite->state;
    struct javascript_worker *own = worker->state;
    if (!job->readers.count || !builds_cannot_show(&state->builds, job->mutant))
        return warm_run(own->warm, job, err);
    if (!own->warned)
        progress_warn(suite->progress,
                      "tests load a build of '%s', and no 'build' script makes it, so they are "
                      "unknown on the mutants of that package; add the script to its package.json",
                      suite->matrix->files.items[job->mutant->edits.items->file].path);
    own->warned = true;
    struct job hidden = *job;
    hidden.take = hide_passes;
    hidden.context = &(struct hiding){ job, suite->matrix };
    return warm_run(own->warm, &hidden, err);
}

void javascript_reset(struct worker *worker)
{
    warm_reset(((struct javascript_worker *)worker->state)->warm);
}

void javascript_close(struct worker *worker)
{
    struct javascript_worker *own = worker->state;
    if (!own)
        return;
    warm_reset(own->warm);
    if (worker->index)
        workspace_close(own->switched_copy);
}

void javascript_stop(struct suite *suite)
{
    if (suite->state)
        workspace_close(((struct state *)suite->state)->first_copy);
}

bool javascript_gate(struct suite *suite, const struct gate_request *request,
                     struct gate_result *result, struct error *err)
{
    const struct state *state = suite->state;
    const char *program = state->packages.items->program;
    struct strings direct = { 0 };
    strings_add(suite->arena, &direct, "node", program ? program : "--test", NULL);
    bool samples = request->aim == GATE_COMPARE && state->tool->isolates;
    return (samples ? npm_compare_sample : npm_gate)(
        &(struct gate){ suite->arena, suite, request, result }, state->adapters, direct, err);
}
