#include "runners/native/patched_build.h"

#include <math.h>

#include "base/file.h"

static bool has_error_in_edited_file(const struct run *run, const struct build *build)
{
    const struct mutant *mutant = run->job->mutant;
    const struct source_file *files = run->worker->suite->matrix->files.items;
    struct strings lines = text_split(run->arena, build->log, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        struct diagnostic found;
        if (!diagnostic_read(run->arena, lines.items[i], &found) || !found.is_error)
            continue;
        const char *path = native_source_path(run->native, build, found.path);
        for (size_t k = 0; k < mutant->edits.count; k++)
            if (text_equal(path, files[mutant->edits.items[k].file].path))
                return true;
    }
    return false;
}

static bool is_run_by_build(const struct run *run)
{
    uint32_t m = run->job->mutant_index;
    return m != NOT_FOUND && bitset_has(run->native->run_by_build, m);
}

/* A mutant that compiles, and then breaks the build that runs it, fails the project's own command
 * before any test runs. So every test catches it. */
static void report_failure(const struct run *run, const struct build *build)
{
    if (!is_run_by_build(run) || has_error_in_edited_file(run, build)) {
        job_report(run->job,
                   (struct event){ .kind = EVENT_UNBUILT, .detail = build_reason(build) });
        return;
    }
    for (size_t i = 0; i < run->cases.count; i++)
        if (run->cases.items[i] != NOT_FOUND)
            run_report(run, run->cases.items[i],
                       (struct event){ .outcome = OUTCOME_LOAD_ERROR,
                                       .ms = NAN,
                                       .alone = true,
                                       .detail = build_reason(build) });
}

static bool put_on_disk(const struct run *run, const struct mutant *mutant, struct error *err)
{
    return workspace_apply(run->workspace, run->worker->suite->matrix, mutant, err);
}

static bool configure(const struct run *run, const struct mutant *mutant, struct build *build,
                      struct error *err)
{
    build->failed = false;
    build->log = NULL;
    return put_on_disk(run, mutant, err) &&
           configure_if_changed(run->native->toolchain, build, &run->native->configure_inputs,
                                err) &&
           workspace_keep(run->workspace, err);
}

/* `mutant` is NULL for the clean code. */
static bool build_with(const struct run *run, const struct mutant *mutant, struct build *build,
                       struct error *err)
{
    return configure(run, mutant, build, err) &&
           (build->failed || run->native->toolchain->build(build, err)) &&
           workspace_keep(run->workspace, err);
}

/* The folder is made anew if it holds something of an earlier mutant that the clean code cannot
 * be built with. Either way, `build` is then that of the job's mutant. */
static bool check_folder(const struct run *run, struct build *build, struct error *err)
{
    struct build clean = *build;
    bitset_clear(run->state->built);
    if (!build_with(run, NULL, &clean, err))
        return false;
    if (!clean.failed)
        return put_on_disk(run, run->job->mutant, err);
    folder_remove(build->tree.build);
    if (!folder_make(build->tree.build, err) || !build_with(run, NULL, &clean, err))
        return false;
    if (!clean.failed)
        return build_with(run, run->job->mutant, build, err);
    error_set(err, ERROR_UNTRUSTED, "the clean code built at first, but now %s",
              build_reason(&clean));
    return FAIL_HINT(err, "mend that, and give the same command again");
}

bool patched_build(struct run *run, bool *built, struct error *err)
{
    struct native_worker *state = run->state;
    const struct mutant *mutant = run->job->mutant;
    struct build build = run->native->model;
    build.arena = run->arena;
    build_move(&build, &run->native->clean, state->own);
    /* What a first configuration finds out stays in the tool's cache. */
    if (!state->built_for && !configure(run, NULL, &build, err))
        return false;
    if (state->built_for != mutant)
        bitset_clear(state->built);
    state->built_for = mutant;
    for (size_t i = 0; i < run->cases.count; i++) {
        uint32_t place = run->cases.items[i];
        uint32_t p = place == NOT_FOUND ? place : build.catalog->cases.items[place].program;
        if (p != NOT_FOUND && !bitset_has(state->built, p) &&
            !(run->job->in_order && build.catalog->programs.items[p].unordered))
            LIST_PUSH(run->arena, &build.wanted, p);
    }
    ids_sort(&build.wanted);
    *built = !build.wanted.count;
    if (*built)
        return put_on_disk(run, mutant, err);
    state->mirror.shown = NULL;
    if (!build_with(run, mutant, &build, err))
        return false;
    uint64_t failure = build.failed ? hash_text(build_reason(&build), 1) : 0;
    /* Most mutants of a macro or a generator fail in another file, and each in its own way. */
    if (failure && !has_error_in_edited_file(run, &build) &&
        (!is_run_by_build(run) || failure == state->last_failure) &&
        !check_folder(run, &build, err))
        return false;
    state->last_failure = failure;
    *built = !build.failed;
    if (*built)
        bitset_add_all(state->built, build.wanted);
    else
        report_failure(run, &build);
    return true;
}
