/* Sets up the builds and the workers. */
#include "compiled/compiled.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "compiled/state.h"

/* A build that runs the project's code may hang under a mutant. */
enum { BUILD_LIMIT_FLOOR_MS = 600000, BUILD_LIMIT_TIMES = 20 };

const struct option compiled_options[] = {
    { .name = "build-arg",
      .kind = OPTION_TEXT,
      .repeats = true,
      .value = "ARG",
      .help = "give this to cmake, go test or cargo test, like those after --" },
    { .name = "build-dir",
      .kind = OPTION_PATH,
      .value = "DIR",
      .help = "the CMake build folder that gate uses (default: build, if configured)" },
    { 0 },
};

static bool unpack_adapter(struct arena *arena, const struct toolchain *toolchain,
                           const char *folder, struct error *err)
{
    struct strings names;
    if (!embedded_unpack(path_join(arena, "adapters", toolchain->name), folder, err) ||
        !folder_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (text_ends_with(names.items[i], ".sh"))
            chmod(path_join(arena, folder, names.items[i]), S_IRWXU);
    return true;
}

bool compiled_start(struct suite *suite, const struct toolchain *toolchain, struct error *err)
{
    struct arena *arena = suite->arena;
    struct compiled *compiled = suite->state = ARENA_NEW(arena, struct compiled);
    struct strings programs = text_split(arena, toolchain->programs, '|');
    for (size_t i = 0; i < programs.count; i++)
        if (!path_find_program(arena, programs.items[i])) {
            error_set(err, ERROR_INPUT, "cannot find the program '%s', which the %s runner needs",
                      programs.items[i], toolchain->name);
            return FAIL_HINT(err, "install it, or put its folder on PATH");
        }
    suite->can = (struct abilities){ .isolate = true, .time = true };
    compiled->toolchain = toolchain;
    compiled->catalog.arena = arena;
    compiled->model = (struct build){
        .suite = suite, .arena = arena, .adapter = path_join(arena, suite->scratch->path, "adapter")
    };
    strings_extend(arena, &compiled->model.arguments, settings_list(suite->settings, "build-arg"));
    strings_extend(arena, &compiled->model.arguments, suite->settings->passed);
    return unpack_adapter(arena, toolchain, compiled->model.adapter, err);
}

static struct tree tree_in(struct arena *arena, const struct workspace *workspace)
{
    return (struct tree){ .top = workspace->top,
                          .root = workspace->root,
                          .build = path_join(arena, workspace->folder, "build"),
                          .env = workspace->env };
}

static bool build_clean(struct suite *suite, struct worker *first, struct error *err)
{
    struct compiled *compiled = suite->state;
    struct build build = compiled->model;
    build.tree = compiled->clean = tree_in(suite->arena, first->workspace);
    progress_note(suite->progress, "building the clean code");
    double began_ms = clock_ms();
    if (!folder_make(build.tree.build, err) || !compiled->toolchain->build(&build, err) ||
        (build.failed && !build_fail(&build, err)) || !workspace_keep(first->workspace, err) ||
        !compiled->toolchain->list(&build, &compiled->catalog, err))
        return false;
    compiled->model.timeout_ms = BUILD_LIMIT_FLOOR_MS + BUILD_LIMIT_TIMES * (clock_ms() - began_ms);
    compiled->model.catalog = &compiled->catalog;
    compiled->model.base = build.base;
    if (compiled->catalog.cases.count)
        return true;
    error_set(err, ERROR_INPUT, "%s found no tests in '%s'", compiled->toolchain->name,
              suite->project->root);
    return FAIL_HINT(err, "%s", compiled->toolchain->no_tests);
}

static void announce(const struct suite *suite)
{
    size_t switched = 0, own = 0, unviable = 0;
    for (size_t m = 0; m < suite->matrix->mutants.count; m++)
        if (suite->matrix->mutants.items[m].defect)
            unviable++;
        else if (bitset_has(suite->switched, m))
            switched++;
        else
            own++;
    progress_note(suite->progress, "%zu switched, %zu with a build of their own, %zu dropped",
                  switched, own, unviable);
}

bool compiled_prepare(struct suite *suite, struct worker *first, struct error *err)
{
    struct compiled *compiled = suite->state;
    if (!build_clean(suite, first, err))
        return false;
    if (!suite->matrix->mutants.count)
        return true;
    if (!workspace_open(suite->scratch, "s0", 0, &compiled->switched_copy, err))
        return false;
    struct build build = compiled->model;
    compiled->switched = tree_in(suite->arena, compiled->switched_copy);
    compiled->switched.kind = TREE_SWITCHED;
    build.tree = compiled->switched;
    build.wanted = ids_up_to(suite->arena, compiled->catalog.programs.count);
    if (build.base)
        build.base = path_normalize(
            suite->arena, path_join(suite->arena, build.tree.root,
                                    path_relative(suite->arena, compiled->clean.root, build.base)));
    progress_note(suite->progress, "building the mutants behind a switch");
    if (!folder_make(build.tree.build, err) ||
        !instrument(suite, compiled->toolchain, compiled->switched_copy, &build,
                    &compiled->instrumented, err))
        return false;
    suite->can.trace_sites = compiled->instrumented.built;
    if (!suite->reference)
        announce(suite);
    return true;
}

static bool open_twin(struct worker *worker, struct bench *bench, struct error *err)
{
    const struct compiled *compiled = worker->suite->state;
    if (!worker->index) {
        bench->twin = compiled->switched_copy;
        return true;
    }
    if (!workspace_open(worker->suite->scratch, arena_printf(worker->arena, "s%zu", worker->index),
                        worker->index, &bench->twin, err))
        return false;
    struct build build = compiled->model;
    build.arena = worker->arena;
    build.tree = tree_in(worker->arena, bench->twin);
    const char *import;
    bool ok = !compiled->toolchain->add_switch ||
              compiled->toolchain->add_switch(&build, bench->twin, &import, err);
    for (size_t i = 0; ok && i < compiled->instrumented.files.count; i++)
        ok = workspace_write(bench->twin, compiled->instrumented.files.items[i].path,
                             compiled->instrumented.files.items[i].content, err);
    return ok;
}

bool compiled_open(struct worker *worker, struct error *err)
{
    const struct compiled *compiled = worker->suite->state;
    struct arena *arena = worker->arena;
    const char *folder = worker->workspace->folder;
    struct bench *bench = worker->state = ARENA_NEW(arena, struct bench);
    bench->own = tree_in(arena, worker->workspace);
    bench->built = bitset_new(arena, compiled->catalog.programs.count);
    if (!worker->index)
        bitset_add_all(bench->built, ids_up_to(arena, compiled->catalog.programs.count));
    bench->view.path = path_join(arena, folder, "view");
    bench->servers.arena = arena;
    return folder_make(bench->own.build, err) &&
           (!compiled->instrumented.built ||
            (open_twin(worker, bench, err) &&
             page_open(arena, path_join(arena, folder, "switch"), compiled->instrumented.counters,
                       &bench->page, err)));
}

void compiled_close(struct worker *worker)
{
    struct bench *bench = worker->state;
    if (!bench)
        return;
    servers_close(&bench->servers);
    page_close(&bench->page);
    view_close(&bench->view);
    if (worker->index)
        workspace_close(bench->twin);
}

void compiled_stop(struct suite *suite)
{
    const struct compiled *compiled = suite->state;
    if (compiled)
        workspace_close(compiled->switched_copy);
}
