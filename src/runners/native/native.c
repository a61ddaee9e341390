/* Sets up the builds and the workers. */
#include "runners/native/native.h"

#include <math.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "runners/native/state.h"

/* A build that runs the project's code may hang under a mutant. */
enum { BUILD_LIMIT_FLOOR_MS = 600000, BUILD_LIMIT_TIMES = 20 };

const struct option native_options[] = {
    { .name = "build-arg",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "ARG",
      .help = "give this to cmake, meson setup, go test or cargo test, like those after --" },
    { .name = "build-dir",
      .kind = OPTION_PATH,
      .value = "DIR",
      .help = "the CMake or Meson build folder that gate uses (default: build, if configured)" },
    { 0 },
};

bool native_detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)settings;
    const struct toolchain *toolchain = self->tool;
    return project_is(project, toolchain->kind);
}

static bool unpack_adapter(struct arena *arena, const char *name, const char *folder,
                           struct error *err)
{
    struct strings names;
    if (!embedded_unpack("adapters/native", folder, err) ||
        !embedded_unpack(path_join(arena, "adapters", name), folder, err) ||
        !folder_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (text_ends_with(names.items[i], ".sh"))
            chmod(path_join(arena, folder, names.items[i]), S_IRWXU);
    return true;
}

bool native_start(const struct runner *self, struct suite *suite, struct error *err)
{
    const struct toolchain *toolchain = self->tool;
    struct arena *arena = suite->arena;
    struct native *native = suite->state = ARENA_NEW(arena, struct native);
    pthread_mutex_init(&native->turns.entry, NULL);
    pthread_mutex_init(&native->turns.resource, NULL);
    pthread_rwlock_init(&native->turns.machine, NULL);
    pthread_mutex_init(&native->forms.lock, NULL);
    arena_adopt(arena, native->forms.arena = arena_new());
    arena_adopt(arena, native->forms.originals_arena = arena_new());
    struct strings programs = text_split(arena, toolchain->programs, '|');
    for (size_t i = 0; i < programs.count; i++)
        if (!path_find_program(arena, programs.items[i])) {
            error_set(err, ERROR_INPUT, "cannot find the program '%s', which the %s runner needs",
                      programs.items[i], self->name);
            return FAIL_HINT(err, "install it, or put its folder on PATH");
        }
    suite->can = (struct abilities){ .isolate = true,
                                     .time = true,
                                     .keeps_apart = true,
                                     .keeps_build = true,
                                     .builds_all = toolchain->configure != NULL };
    native->runner = self;
    native->toolchain = toolchain;
    native->catalog.arena = arena;
    native->model =
        (struct build){ .suite = suite,
                        .arena = arena,
                        .adapter = path_join(arena, suite->temp_root->path, "adapter") };
    strings_extend(arena, &native->model.arguments, settings_list(suite->settings, "build-arg"));
    strings_extend(arena, &native->model.arguments, suite->settings->passed);
    return unpack_adapter(arena, self->name, native->model.adapter, err);
}

const char *native_source_path(const struct native *native, const struct build *build,
                               const char *path)
{
    const char *source = build_source_path(build, path);
    return source ? source : configure_source_of(&native->configure_inputs, build, path);
}

static bool build_clean(struct suite *suite, struct error *err)
{
    struct native *native = suite->state;
    if (!workspace_open(suite->temp_root, "c0", 0, &native->clean_copy, err))
        return false;
    struct build build = native->model;
    build.tree = native->clean = tree_in(suite->arena, native->clean_copy);
    progress_note(suite->progress, "building the clean code");
    double began_ms = clock_ms();
    if (!folder_make(build.tree.build, err) ||
        !configure_first(native->toolchain, &build, native->clean_copy, &native->configure_inputs,
                         err) ||
        (!build.failed && !native->toolchain->build(&build, err)) ||
        (build.failed && !build_fail(&build, err)) || !workspace_keep(native->clean_copy, err) ||
        !native->toolchain->list(&build, &native->catalog, err))
        return false;
    native->model.timeout_ms = BUILD_LIMIT_FLOOR_MS + BUILD_LIMIT_TIMES * (clock_ms() - began_ms);
    native->model.catalog = &native->catalog;
    native->model.base = build.base;
    if (native->catalog.cases.count)
        return true;
    error_set(err, ERROR_INPUT, "%s found no tests in '%s'", native->runner->name,
              suite->project->root);
    return FAIL_HINT(err, "%s", native->toolchain->no_tests);
}

/* For each file of tests, what no program with one of its tests holds. */
static const struct ids *list_unlinked(const struct suite *suite, const struct catalog *catalog)
{
    const struct matrix *matrix = suite->matrix;
    struct ids *unlinked = ARENA_ARRAY(suite->arena, struct ids, matrix->files.count);
    struct bitset seen = bitset_new(suite->arena, matrix->files.count);
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct listed_test *test = &catalog->cases.items[i];
        struct ids own = catalog->programs.items[test->program].unlinked;
        uint32_t f = test->file ? map_get(&matrix->file_paths, test->file) : NOT_FOUND;
        if (f == NOT_FOUND)
            continue;
        unlinked[f] = !bitset_has(seen, f) || ids_equal(unlinked[f], own) ? own : (struct ids){ 0 };
        bitset_add(seen, f);
    }
    return unlinked;
}

static void announce(const struct suite *suite, const struct instrumented *instrumented)
{
    size_t switched = 0, own = 0, unviable = 0;
    for (size_t m = 0; m < suite->matrix->mutants.count; m++)
        if (suite->matrix->mutants.items[m].rejection || instrumented->rejections[m])
            unviable++;
        else if (bitset_has(instrumented->switched, m))
            switched++;
        else
            own++;
    progress_note(suite->progress, "%zu switched, %zu with a build of their own, %zu dropped",
                  switched, own, unviable);
}

/* The clean build may have compiled the dependencies too. */
static double patched_build_ms(const struct catalog *catalog, double clean_ms, double switched_ms)
{
    bool singly = true;
    for (size_t p = 0; p < catalog->programs.count; p++)
        singly &= catalog->programs.items[p].target != NULL;
    return fmin(clean_ms, switched_ms) / (singly ? (double)catalog->programs.count : 1);
}

bool native_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                    struct error *err)
{
    (void)first;
    struct native *native = suite->state;
    double began_ms = clock_ms();
    if (!build_clean(suite, err))
        return false;
    double clean_ms = clock_ms() - began_ms;
    native->clean_work = ARENA_ARRAY(suite->arena, struct clean_work, native->catalog.cases.count);
    native->forms.kinds =
        ARENA_ARRAY(suite->arena, _Atomic enum test_kind, native->catalog.cases.count);
    if (!suite->matrix->mutants.count)
        return true;
    suite->unlinked = list_unlinked(suite, &native->catalog);
    if (!workspace_open(suite->temp_root, "s0", 0, &native->switched_copy, err))
        return false;
    native->switched = tree_in(suite->arena, native->switched_copy);
    native->switched.kind = TREE_SWITCHED;
    progress_note(suite->progress, "building the mutants behind a switch");
    if (!native_build_switched(suite, err))
        return false;
    native->forms.originals =
        ARENA_ARRAY(suite->arena, struct bytes, native->instrumented.files.count);
    suite->can.trace_sites = native->instrumented.built;
    /* What a generator wrote depends on functions that no test enters. */
    suite->can.watches = native->instrumented.built && !native->build_runs_code;
    *prepared =
        (struct prepared){ .switched = bitset_ids(suite->arena, native->instrumented.switched),
                           .build_ms = patched_build_ms(&native->catalog, clean_ms,
                                                        clock_ms() - began_ms - clean_ms),
                           .rejections = native->instrumented.rejections };
    if (!suite->reference)
        announce(suite, &native->instrumented);
    return true;
}

static bool open_switched_copy(struct worker *worker, struct native_worker *state,
                               struct error *err)
{
    const struct native *native = worker->suite->state;
    if (!worker->index) {
        state->switched_copy = native->switched_copy;
        return true;
    }
    if (!workspace_open(worker->suite->temp_root,
                        arena_printf(worker->arena, "s%zu", worker->index), worker->index,
                        &state->switched_copy, err))
        return false;
    struct build build = native->model;
    build.arena = worker->arena;
    build.tree = tree_in(worker->arena, state->switched_copy);
    const char *import;
    bool ok = !native->toolchain->add_switch ||
              native->toolchain->add_switch(&build, state->switched_copy, &import, err);
    for (size_t i = 0; ok && i < native->instrumented.files.count; i++)
        ok = workspace_write(state->switched_copy, native->instrumented.files.items[i].path,
                             native->instrumented.files.items[i].content, err);
    return ok;
}

bool native_open(struct worker *worker, struct error *err)
{
    const struct native *native = worker->suite->state;
    struct arena *arena = worker->arena;
    const char *folder = worker->workspace->folder;
    struct native_worker *state = worker->state = ARENA_NEW(arena, struct native_worker);
    state->own = tree_in(arena, worker->workspace);
    state->built = bitset_new(arena, native->catalog.programs.count);
    state->clean_copy = worker->index ? NULL : native->clean_copy;
    state->mirror.path = path_join(arena, folder, "view");
    state->servers.arena = arena;
    return folder_make(state->own.build, err) &&
           (!native->instrumented.built ||
            (open_switched_copy(worker, state, err) &&
             switch_memory_open(arena, path_join(arena, folder, "switch"),
                                native->instrumented.counters, &state->memory, err)));
}

void native_close(struct worker *worker)
{
    struct native_worker *state = worker->state;
    if (!state)
        return;
    fork_servers_close(&state->servers);
    switch_memory_close(&state->memory);
    build_mirror_close(&state->mirror);
    if (!worker->index)
        return;
    workspace_close(state->clean_copy);
    workspace_close(state->switched_copy);
}

void native_stop(struct suite *suite)
{
    const struct native *native = suite->state;
    if (!native)
        return;
    workspace_close(native->clean_copy);
    workspace_close(native->switched_copy);
    workspace_close(native->forms.untidy_copy);
}

bool native_gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err)
{
    const struct native *native = suite->state;
    struct build build = native->model;
    build.tree = (struct tree){ .top = suite->project->top,
                                .root = suite->project->root,
                                .build = path_join(suite->arena, suite->temp_root->path, "gate"),
                                .kind = TREE_USERS };
    return folder_make(build.tree.build, err) &&
           native->toolchain->gate(&(struct gate){ suite->arena, suite, request, result }, &build,
                                   err);
}
