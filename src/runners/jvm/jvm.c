#include "runners/jvm/jvm.h"

#include <string.h>

#include "base/embedded.h"
#include "base/file.h"
#include "runners/jvm/archive.h"
#include "runners/jvm/launchers.h"
#include "runners/jvm/overlay.h"
#include "runners/jvm/shared_constants.h"
#include "runners/jvm/switched_classes.h"
#include "runners/jvm/tree.h"
#include "runners/relay/account.h"

struct state {
    const struct build_tool *tool;
    struct jvm_build build;
    struct workspace *built_in;
    struct found_tests *found;     /* for each execution */
    struct strings with_constants; /* sources that any test may use without loading their classes */
    struct workspace *first_copy;  /* the first worker's switched one */
    struct instrumented instrumented;
    struct visit_index index;
};

struct jvm_worker {
    struct jvm_tree tree;
    struct overlay overlay;
};

bool jvm_detect(const struct runner *self, const struct project *project,
                const struct settings *settings)
{
    (void)settings;
    return project_is(project, ((const struct build_tool *)self->tool)->kind);
}

/* The paths of the files below `root` that match, but for those that were built. */
static struct strings find_files(struct arena *arena, const struct build_tool *tool,
                                 const char *root, const char *patterns)
{
    struct strings files, found = { 0 };
    struct error ignored;
    project_list_files(arena, root, &files, &ignored);
    for (size_t i = 0; i < files.count; i++)
        if (path_matches(patterns, files.items[i]) && !path_matches(tool->output, files.items[i]))
            LIST_PUSH(arena, &found, path_join(arena, root, files.items[i]));
    return found;
}

static bool check_supported(const struct suite *suite, const struct build_tool *tool,
                            struct error *err)
{
    struct arena *arena = suite->arena;
    const char *root = suite->project->root, *kotlin = NULL;
    struct strings files = find_files(arena, tool, root, "*.kt|AndroidManifest.xml");
    for (size_t i = 0; i < files.count; i++) {
        const char *file = path_below(root, files.items[i]);
        if (text_ends_with(file, ".kt") && !path_matches("buildSrc|build-logic", file))
            kotlin = file;
        if (text_ends_with(file, "src/main/AndroidManifest.xml") && tool->kind == PROJECT_GRADLE) {
            error_set(err, ERROR_INPUT, "Android is not supported, and the project has '%s'", file);
            return FAIL_HINT(err, COMMAND_RUNNER_HINT);
        }
    }
    if (kotlin)
        progress_warn(suite->progress,
                      "Kotlin sources such as '%s' are not supported: they get no mutants, and are "
                      "not compiled again for one; " COMMAND_RUNNER_HINT,
                      kotlin);
    return true;
}

bool jvm_start(const struct runner *self, struct suite *suite, struct error *err)
{
    struct arena *arena = suite->arena;
    struct state *state = suite->state = ARENA_NEW(arena, struct state);
    state->tool = self->tool;
    suite->can = (struct abilities){ RELAY_ABILITIES, .check_build = true };
    /* The JDK, and the build's files, which name the dependencies. */
    const char *java = jdk_program(arena, NULL, "java");
    java = strchr(java, '/') ? java : path_find_program(arena, java);
    const char *real = java ? path_real(arena, java) : NULL;
    suite->environment =
        real ? file_hash(path_join(arena, path_folder(arena, real), "../release")) : 0;
    struct strings files = find_files(arena, state->tool, suite->project->top, state->tool->files);
    for (size_t i = 0; i < files.count; i++) {
        uint64_t hash = file_hash(files.items[i]);
        suite->environment = hash_bytes(&hash, sizeof hash, suite->environment);
    }
    return !suite->matrix || check_supported(suite, state->tool, err);
}

/* Classes from the user's last build may be of sources that are gone. */
static void remove_old_classes(struct arena *arena, const struct build_tool *tool, const char *root)
{
    struct strings files = find_files(arena, tool, root, tool->files);
    for (size_t i = 0; i < files.count; i++) {
        const char *output = path_join(arena, path_folder(arena, files.items[i]), tool->output);
        /* A link could lead out of the copy. */
        if (!text_equal(path_real(arena, output), output))
            folder_remove(output);
        folder_remove(path_join(arena, output, "classes"));
        folder_remove(path_join(arena, output, "test-classes"));
    }
}

static void find_constants(struct suite *suite, struct arena *scratch)
{
    struct state *state = suite->state;
    for (size_t f = 0; f < suite->matrix->files.count; f++) {
        const char *path = suite->matrix->files.items[f].path;
        struct bytes content;
        struct error ignored;
        if (text_ends_with(path, ".java") &&
            file_read(scratch, path_join(scratch, state->build.root, path), &content, &ignored) &&
            java_shares_constants(content))
            LIST_PUSH(suite->arena, &state->with_constants, path);
    }
}

/* Has the tool build the project at `build->root`, and fills in the rest of `build`. */
static bool describe(const struct suite *suite, struct jvm_build *build, struct error *err)
{
    const struct state *state = suite->state;
    build->adapters = path_join(suite->arena, suite->temp_root->path, "adapters");
    return embedded_unpack("adapters/java", build->adapters, err) &&
           state->tool->describe(suite, build, err) && launchers_prepare(suite->arena, build, err);
}

/* Copies what was built from the tree at `from` to that at `to`. */
static bool copy_outputs(struct arena *arena, const struct jvm_build *build, const char *from,
                         const char *to, struct error *err)
{
    for (size_t i = 0; i < build->modules.count; i++) {
        const char *output = path_below(build->top, build->modules.items[i].output);
        if (!output || !*output || !file_exists(path_join(arena, from, output)))
            continue;
        const char *copy = path_join(arena, to, output);
        folder_remove(copy);
        if (!folder_make(path_folder(arena, copy), err) ||
            !copy_verbatim(path_join(arena, from, output), copy, err))
            return false;
    }
    return true;
}

/* Where the outputs are kept as they were first built. */
static const char *saved_outputs(struct arena *arena, const struct suite *suite)
{
    return path_join(arena, suite->temp_root->path, "built");
}

static bool install_outputs(struct arena *arena, const struct suite *suite, const char *from,
                            struct workspace *workspace, struct error *err)
{
    const struct jvm_build *build = &((const struct state *)suite->state)->build;
    bool ok = copy_outputs(arena, build, from, workspace->top, err);
    for (size_t i = 0; ok && i < build->executions.count; i++)
        ok = folder_make(
            build_rebase(arena, build, workspace->top, build->executions.items[i].folder), err);
    return ok && workspace_keep(workspace, err);
}

static struct jvm_worker *add_worker(struct worker *worker)
{
    const struct jvm_build *build = &((const struct state *)worker->suite->state)->build;
    struct jvm_worker *jvm = worker->state = ARENA_NEW(worker->arena, struct jvm_worker);
    jvm->overlay = (struct overlay){ .build = build,
                                     .worker = worker,
                                     .folder = path_join(worker->arena, worker->workspace->folder,
                                                         "overlay") };
    jvm->tree = (struct jvm_tree){ .build = build, .overlay = &jvm->overlay };
    return jvm;
}

static bool build_switched(struct suite *suite, struct worker *first, struct prepared *prepared,
                           struct error *err)
{
    struct state *state = suite->state;
    struct instrumented *instrumented = &state->instrumented;
    struct overlay *overlay = &add_worker(first)->overlay;
    if (!state->build.executions.count)
        return true;
    if (!overlay_check(overlay, err) ||
        !workspace_open(suite->temp_root, "s0", 0, &state->first_copy, err) ||
        !install_outputs(first->scratch, suite, state->build.top, state->first_copy, err) ||
        !switched_classes_build(overlay, state->first_copy, instrumented, err))
        return false;
    if (!instrumented->built) {
        progress_warn(suite->progress,
                      "each mutant gets a JVM of its own, which is slow; with the switch %s",
                      instrumented->failure);
        return true;
    }
    state->index = visit_index_new(suite->arena, instrumented, suite->matrix->mutants.count);
    prepared->switched = bitset_ids(suite->arena, instrumented->switched);
    prepared->rejections = instrumented->rejections;
    warm_declare(&suite->can);
    return true;
}

bool jvm_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                 struct error *err)
{
    struct state *state = suite->state;
    struct jvm_build *build = &state->build;
    state->built_in = first->workspace;
    build->top = first->workspace->top;
    build->root = first->workspace->root;
    remove_old_classes(first->scratch, state->tool, build->root);
    find_constants(suite, first->scratch);
    if (!describe(suite, build, err))
        return false;
    state->found = ARENA_ARRAY(suite->arena, struct found_tests, build->executions.count);
    /* A snapshot changes, and keeps its version. */
    for (size_t e = 0; e < build->executions.count; e++) {
        struct strings jars = build->executions.items[e].class_path;
        for (size_t i = 0; i < jars.count; i++)
            if (text_ends_with(jars.items[i], "-SNAPSHOT.jar") &&
                !path_below(build->top, jars.items[i]))
                suite->environment += file_hash(jars.items[i]);
    }
    return copy_outputs(first->scratch, build, build->top, saved_outputs(first->scratch, suite),
                        err) &&
           workspace_keep(first->workspace, err) && build_switched(suite, first, prepared, err);
}

static bool open_switched_copy(struct worker *worker, struct workspace **copy, struct error *err)
{
    const struct suite *suite = worker->suite;
    const struct state *state = suite->state;
    *copy = worker->index ? NULL : state->first_copy;
    return *copy ||
           (workspace_open(suite->temp_root, arena_printf(worker->arena, "s%zu", worker->index),
                           worker->index, copy, err) &&
            install_outputs(worker->scratch, suite, state->first_copy->top, *copy, err));
}

bool jvm_open(struct worker *worker, struct error *err)
{
    const struct suite *suite = worker->suite;
    const struct state *state = suite->state;
    struct jvm_tree *tree =
        &(worker->index ? add_worker(worker) : (struct jvm_worker *)worker->state)->tree;
    tree->index = &state->index;
    if (state->instrumented.built && !open_switched_copy(worker, &tree->switched_copy, err))
        return false;
    tree_open(worker->arena, tree, state->found);
    return !worker->index ||
           install_outputs(worker->scratch, suite, saved_outputs(worker->scratch, suite),
                           worker->workspace, err);
}

bool jvm_run(struct worker *worker, const struct job *job, struct error *err)
{
    const struct state *state = worker->suite->state;
    struct jvm_worker *jvm = worker->state;
    bool on_disk = job->mutant && !job->switched;
    if (on_disk && !overlay_update(&jvm->overlay, job->mutant, err))
        return false;
    if (on_disk && jvm->overlay.refusal) {
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = jvm->overlay.refusal });
        return true;
    }
    for (size_t i = 0; job->trace && i < state->with_constants.count; i++)
        job_report(job,
                   (struct event){ .kind = state->instrumented.built ? EVENT_LOADS : EVENT_USES,
                                   .file = state->with_constants.items[i] });
    if (!tree_run(&jvm->tree, job, err))
        return false;
    return job->kind != JOB_DISCOVER || !state->build.executions.count ||
           archive_make(worker->scratch, &state->build, state->build.executions.items, err);
}

void jvm_reset(struct worker *worker)
{
    tree_reset(&((struct jvm_worker *)worker->state)->tree);
}

void jvm_close(struct worker *worker)
{
    struct jvm_worker *jvm = worker->state;
    if (!jvm)
        return;
    javac_close(&jvm->overlay.javac);
    tree_reset(&jvm->tree);
    if (worker->index)
        workspace_close(jvm->tree.switched_copy);
}

void jvm_stop(struct suite *suite)
{
    if (suite->state)
        workspace_close(((struct state *)suite->state)->first_copy);
}

/* Neither tool can list tests, so the adapter does. */
static bool list_tests(const struct gate *gate, struct error *err)
{
    struct suite *suite = gate->suite;
    struct jvm_build build = { .top = suite->project->top, .root = suite->project->root };
    struct jvm_tree tree = { .build = &build };
    struct request request;
    if (!describe(suite, &build, err) || !account_open(gate, &request, err))
        return false;
    tree_open(suite->arena, &tree, NULL);
    for (size_t i = 0; i < build.executions.count; i++) {
        struct launch launch = { 0 };
        struct process_result ended;
        if (!relay_launch(&tree.parts[i].relay, suite->arena, 0, &request, suite->temp_root->path,
                          &launch, err) ||
            !gate_run(gate, launch, NULL, NULL, &ended, err))
            return false;
        if (!gate->result->green)
            return account_read(gate, &request, err) && gate_fail_to_list(gate, &ended, err);
    }
    return account_read(gate, &request, err);
}

bool jvm_gate(struct suite *suite, const struct gate_request *request, struct gate_result *result,
              struct error *err)
{
    const struct state *state = suite->state;
    struct gate gate = { suite->arena, suite, request, result };
    if (request->aim == GATE_LIST)
        return list_tests(&gate, err);
    bool ok = state->tool->gate(&gate, err);
    /* The tool may have built again in the first worker's copy, and cleaning removes all that. */
    if (request->aim == GATE_COMPARE && state->built_in)
        return workspace_clean(state->built_in, err) &&
               install_outputs(suite->arena, suite, saved_outputs(suite->arena, suite),
                               state->built_in, err) &&
               ok;
    return ok;
}
