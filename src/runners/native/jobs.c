/* Runs the engine's jobs. */
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/native.h"
#include "runners/native/state.h"

/* A job, and where it runs. */
struct run {
    struct worker *worker;
    const struct job *job;
    const struct native *native;
    struct native_worker *state;
    const struct tree *tree;
    struct workspace *workspace;
    struct arena *arena; /* for one process */
    struct ids cases;    /* for each of the job's tests; NOT_FOUND for one that we do not know */
};

/* A path or argument of the catalog, for this run's folders. */
static const char *relocate(const struct run *run, const char *text)
{
    const struct tree *clean = &run->native->clean;
    bool in_mirror = run->native->toolchain->works_in_build;
    const char *const moves[][2] = {
        { clean->top, run->workspace->top },
        { clean->build, in_mirror ? run->state->mirror.path : run->tree->build },
    };
    struct buffer moved = { 0 };
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(moves) && !text_starts_with(text, moves[i][0]))
            i++;
        buffer_add(&moved, i < COUNT_OF(moves) ? moves[i][1] : text,
                   i < COUNT_OF(moves) ? strlen(moves[i][1]) : 1);
        text += i < COUNT_OF(moves) ? strlen(moves[i][0]) : 1;
    }
    return buffer_finish(&moved, run->arena);
}

/* A build may leave its programs among the sources, where only the copy that was built has them. */
static const char *locate_program(const struct run *run, const char *program)
{
    const char *moved = relocate(run, program);
    const char *inside = path_below(run->native->clean.top, program);
    return inside && !file_exists(moved) ? path_join(run->arena, run->tree->top, inside) : moved;
}

/* With `names`, it runs only those tests. */
static struct execution plan(const struct run *run, const struct program *program,
                             const struct strings *names, struct limit limit)
{
    struct arena *arena = run->arena;
    const struct framework *framework = program->framework;
    struct launch launch = { .folder = relocate(run, program->folder),
                             .memory_mb = program->uncapped ? 0 : run->worker->suite->memory_mb };
    strings_extend(arena, &launch.env, run->workspace->env);
    LIST_PUSH(arena, &launch.env, arena_printf(arena, "PWD=%s", launch.folder));
    framework_add_env(arena, framework, &launch.env);
    for (size_t i = 0; i < program->env.count; i++)
        LIST_PUSH(arena, &launch.env, relocate(run, program->env.items[i]));
    for (size_t i = 0; i < program->argv.count; i++)
        LIST_PUSH(arena, &launch.argv,
                  (i ? relocate : locate_program)(run, program->argv.items[i]));
    if (framework->reporting)
        strings_extend(arena, &launch.argv, text_split(arena, framework->reporting, ' '));
    if (names)
        framework->select(arena, *names, &launch.argv);
    struct switch_memory *memory = run->tree->kind == TREE_SWITCHED ? &run->state->memory : NULL;
    if (memory)
        LIST_PUSH(arena, &launch.env, memory->setting);
    return (struct execution){
        .arena = arena,
        .program = program,
        .launch = launch,
        .limit = limit,
        .memory = memory,
        .transcript = { .arena = arena, .framework = framework, .folder = launch.folder },
    };
}

/* Undoes what the tests before wrote. */
static bool tidy(const struct run *run, struct error *err)
{
    return workspace_clean(run->workspace, err) &&
           (!run->native->toolchain->works_in_build ||
            build_mirror_show(&run->state->mirror, run->tree->build, err));
}

/* A program that is missing, as after a doctest failed to compile, fails its own tests only. */
static bool report_if_missing(const struct run *run, const struct execution *execution,
                              struct ids cases)
{
    const struct launch *launch = &execution->launch;
    const char *path = *launch->argv.items;
    if (file_is_folder(launch->folder) &&
        (strchr(path, '/') ? file_exists(path_join(run->arena, launch->folder, path))
                           : path_find_program(run->arena, path) != NULL))
        return false;
    for (size_t i = 0; i < cases.count; i++)
        job_report(run->job,
                   (struct event){ .kind = EVENT_RESULT,
                                   .test = run->native->catalog.cases.items[cases.items[i]].id,
                                   .outcome = OUTCOME_LOAD_ERROR,
                                   .ms = NAN,
                                   .detail = "its program or its folder does not exist" });
    return true;
}

/* Reports, as `about` says, what was visited more often than in `before`, which may be NULL. */
static void report_visits(const struct run *run, struct event about, const uint32_t *visits,
                          const uint32_t *before)
{
    const struct instrumented *instrumented = &run->native->instrumented;
    const struct suite *suite = run->worker->suite;
    about.kind = EVENT_SITES;
    for (uint32_t m = 0; m < suite->matrix->mutants.count; m++) {
        uint32_t counter = instrumented->counter_of[m];
        if (bitset_has(instrumented->switched, m) &&
            visits[counter] > (before ? before[counter] : 0))
            LIST_PUSH(run->arena, &about.numbers, m);
    }
    job_report(run->job, about);
    about.kind = EVENT_LINES;
    for (size_t i = 0; i < instrumented->line_counters.count; i++) {
        struct line_counter line_counter = instrumented->line_counters.items[i];
        about.file = line_counter.file;
        about.numbers = (struct ids){ &line_counter.line, 1, 1 };
        if (visits[line_counter.counter] > (before ? before[line_counter.counter] : 0))
            job_report(run->job, about);
    }
}

/* What a program visits without running any test, as in initializers. */
static bool trace_loading(const struct run *run, const struct program *program, uint32_t **visits,
                          struct error *err)
{
    struct strings none = { 0 };
    struct program bare = *program;
    bare.argv.count = program->whole ? 1 : bare.argv.count;
    struct execution execution = plan(run, &bare, &none, run->job->startup);
    switch_memory_reset(execution.memory);
    if (!execution_run(&execution, err))
        return false;
    *visits = switch_memory_copy_visits(run->worker->scratch, execution.memory);
    return tidy(run, err);
}

static bool trace_case(const struct run *run, const struct listed_test *test,
                       struct execution *execution, uint32_t **loading, struct error *err)
{
    if (execution->program->framework->loads && !*loading &&
        !trace_loading(run, execution->program, loading, err))
        return false;
    switch_memory_reset(execution->memory);
    if (!execution_run(execution, err))
        return false;
    if (*loading)
        report_visits(run, (struct event){ .group = test->file }, *loading, NULL);
    report_visits(run, (struct event){ .test = test->id }, execution->memory->words->visits,
                  *loading);
    /* A trace that was cut short may lack anything. */
    if (execution->result.end != PROCESS_EXITED)
        job_report(run->job, (struct event){ .kind = EVENT_USES, .test = test->id });
    return true;
}

static bool execute_case(const struct run *run, const struct listed_test *test,
                         struct execution *execution, uint32_t **loading, struct error *err)
{
    const struct job *job = run->job;
    if (job->switched)
        return fork_servers_run(&run->state->servers, execution, job->mutant_index,
                                run->native->instrumented.counter_of[job->mutant_index], err);
    if (execution->memory && job->trace)
        return trace_case(run, test, execution, loading, err);
    if (execution->memory)
        switch_memory_reset(execution->memory);
    return execution_run(execution, err);
}

static void report_disabled(const struct run *run, const struct listed_test *test)
{
    job_report(run->job,
               (struct event){ .kind = EVENT_RESULT, .test = test->id, .outcome = OUTCOME_SKIP });
}

static bool run_alone(const struct run *run, uint32_t place, struct limit limit, uint32_t **loading,
                      struct error *err)
{
    const struct listed_test *test = &run->native->catalog.cases.items[place];
    const struct program *program = &run->native->catalog.programs.items[test->program];
    if (test->disabled) {
        report_disabled(run, test);
        return true;
    }
    const char *name = program->whole ? NULL : test->name;
    struct strings names = { &name, 1, 1 };
    struct execution execution = plan(run, program, name ? &names : NULL, limit);
    if (!tidy(run, err))
        return false;
    if (report_if_missing(run, &execution, (struct ids){ &place, 1, 1 }))
        return true;
    if (!execute_case(run, test, &execution, &loading[test->program], err))
        return false;
    struct event event = execution_judge(&execution, name, true);
    event.test = test->id;
    /* Limits are derived from this run, and they hold for whole processes. */
    if (!run->job->mutant)
        event.ms = fmax(execution.result.wall_ms, execution.result.cpu_ms);
    job_report(run->job, event);
    return !outcome_catches(event.outcome) ||
           disk_check(run->workspace->folder, execution.result.output, err);
}

static bool run_each_alone(struct run *run, struct error *err)
{
    uint32_t **loading =
        ARENA_ARRAY(run->worker->scratch, uint32_t *, run->native->catalog.programs.count);
    bool ok = true;
    for (size_t i = 0; ok && i < run->cases.count; i++) {
        ok = run->cases.items[i] == NOT_FOUND ||
             run_alone(run, run->cases.items[i], run->job->limits_if_first[i], loading, err);
        arena_reset(run->arena);
    }
    return ok;
}

/* Runs those of the program's tests in one process. */
static bool run_together(const struct run *run, const struct program *program, struct ids cases,
                         struct error *err)
{
    const struct listed_test *all = run->native->catalog.cases.items;
    struct strings names = { 0 };
    for (size_t i = 0; i < cases.count; i++)
        if (all[cases.items[i]].disabled)
            report_disabled(run, &all[cases.items[i]]);
        else
            LIST_PUSH(run->arena, &names, all[cases.items[i]].name);
    if (!names.count)
        return true;
    bool some = cases.count < program->cases.count;
    struct execution execution =
        plan(run, program, some ? &names : NULL, job_longest_limit(run->job));
    execution.limit_each = true;
    if (report_if_missing(run, &execution, cases))
        return true;
    if (execution.memory)
        switch_memory_set(execution.memory, run->job->mutant_index,
                          run->native->instrumented.counter_of[run->job->mutant_index]);
    if (!execution_run(&execution, err))
        return false;
    for (size_t i = 0; i < cases.count; i++) {
        const struct listed_test *test = &all[cases.items[i]];
        struct event event = execution_judge(&execution, program->whole ? NULL : test->name, false);
        event.test = test->id;
        if (!test->disabled)
            job_report(run->job, event);
    }
    return process_succeeded(&execution.result) ||
           disk_check(run->workspace->folder, execution.result.output, err);
}

static bool run_whole_suite(struct run *run, struct error *err)
{
    const struct catalog *catalog = &run->native->catalog;
    struct ids asked = ids_copy(run->worker->scratch, run->cases);
    ids_sort(&asked);
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const struct listed_test *test = &catalog->cases.items[i];
        job_report(run->job, (struct event){ .kind = EVENT_TEST,
                                             .test = test->id,
                                             .file = test->file,
                                             .line = test->line,
                                             .test_code = test->test_code });
    }
    bool ok = tidy(run, err);
    for (size_t p = 0; ok && p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        struct ids cases = { 0 };
        for (size_t i = 0; i < program->cases.count; i++)
            if (!asked.count || ids_contain(asked, program->cases.items[i]))
                LIST_PUSH(run->arena, &cases, program->cases.items[i]);
        ok = run_together(run, program, cases, err);
        arena_reset(run->arena);
    }
    return ok;
}

/* Builds the programs of the job's tests from what is on disk, unless they are built. */
static bool build_own(struct run *run, bool *built, struct error *err)
{
    struct native_worker *state = run->state;
    struct build build = run->native->model;
    build.arena = run->arena;
    build.tree = state->own;
    if (state->built_for != run->job->mutant)
        bitset_clear(state->built);
    state->built_for = run->job->mutant;
    for (size_t i = 0; i < run->cases.count; i++) {
        uint32_t place = run->cases.items[i];
        if (place != NOT_FOUND &&
            !bitset_has(state->built, build.catalog->cases.items[place].program))
            LIST_PUSH(run->arena, &build.wanted, build.catalog->cases.items[place].program);
    }
    ids_sort(&build.wanted);
    *built = !build.wanted.count;
    if (*built)
        return true;
    state->mirror.shown = NULL;
    if (!run->native->toolchain->build(&build, err) || !workspace_keep(run->workspace, err))
        return false;
    *built = !build.failed;
    if (*built)
        bitset_add_all(state->built, build.wanted);
    else
        job_report(run->job,
                   (struct event){ .kind = EVENT_UNBUILT, .detail = build_reason(&build) });
    return true;
}

/* What a mutant's build left among the sources stays in the worker's copy, so from then on the
 * clean code needs another. */
static bool use_clean_build(struct run *run, struct error *err)
{
    struct native_worker *state = run->state;
    const struct worker *worker = run->worker;
    if (!state->clean_copy && state->built_for &&
        !workspace_open(worker->suite->temp_root, arena_printf(run->arena, "c%zu", worker->index),
                        worker->index, &state->clean_copy, err))
        return false;
    run->tree = &run->native->clean;
    run->workspace = state->clean_copy ? state->clean_copy : worker->workspace;
    return true;
}

/* Chooses the build and the copy for the job. `built` is false if the mutant does not build. */
static bool choose_build(struct run *run, bool *built, struct error *err)
{
    const struct job *job = run->job;
    *built = true;
    if (job->mutant && !job->switched)
        return build_own(run, built, err);
    bool plain = job_is_suite(job) || job->isolation == ISOLATION_FRESH;
    if (!job->switched && (plain || !run->state->switched_copy))
        return use_clean_build(run, err);
    run->tree = &run->native->switched;
    run->workspace = run->state->switched_copy;
    return true;
}

bool native_run(struct worker *worker, const struct job *job, struct error *err)
{
    const struct native *native = worker->suite->state;
    struct native_worker *state = worker->state;
    struct run run = { worker,      job,  native, state, &state->own, worker->workspace,
                       arena_new(), { 0 } };
    for (size_t i = 0; i < job->tests.count; i++)
        LIST_PUSH(worker->scratch, &run.cases,
                  map_get(&native->catalog.ids,
                          worker->suite->matrix->tests.items[job->tests.items[i]].id));
    bool built;
    bool ok = choose_build(&run, &built, err) &&
              (!built || (job_is_suite(job) ? run_whole_suite : run_each_alone)(&run, err));
    arena_free(run.arena);
    return ok;
}
