#include "runners/native/run.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "runners/native/fork_check.h"
#include "runners/native/recording.h"
#include "runners/native/short_stack.h"

enum { HANG_VISITS = 10000, HANG_VISITS_TIMES = 100, HANG_CPU_MS = 10, HANG_CPU_TIMES = 10 };

/* What a mutant's build left among the sources stays in the worker's copy, so from then on the
 * clean code needs another. */
bool run_use_clean_build(struct run *run, struct error *err)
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

void run_report(const struct run *run, uint32_t place, struct event result)
{
    result.kind = EVENT_RESULT;
    result.test = run->native->catalog.cases.items[place].id;
    job_report(run->job, result);
}

void run_use_switched_build(struct run *run)
{
    run->tree = &run->native->switched;
    run->workspace = run->state->switched_copy;
}

void run_begin_turn(const struct run *run, enum sharing sharing)
{
    struct turns *turns = &run->native->turns;
    if (sharing == SHARES_NO_RESOURCE)
        pthread_mutex_lock(&turns->resource);
    pthread_mutex_lock(&turns->entry);
    (sharing == SHARES_NOTHING ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&turns->machine);
    pthread_mutex_unlock(&turns->entry);
}

void run_end_turn(const struct run *run, enum sharing sharing)
{
    struct turns *turns = &run->native->turns;
    pthread_rwlock_unlock(&turns->machine);
    if (sharing == SHARES_NO_RESOURCE)
        pthread_mutex_unlock(&turns->resource);
}

/* Text with paths of the tree `from`, for this run's folders. */
static const char *relocate_from(const struct run *run, const struct tree *from, const char *text)
{
    bool in_mirror = run->native->toolchain->works_in_build;
    const char *const moves[][2] = {
        { from->top, run->workspace->top },
        { from->build, in_mirror ? run->state->mirror.path : run->tree->build },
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

/* The same for the catalog's. */
static const char *relocate(const struct run *run, const char *text)
{
    return relocate_from(run, &run->native->clean, text);
}

/* A build may leave its programs among the sources, where only the copy that was built has them. */
static const char *locate_program(const struct run *run, const char *program)
{
    const char *moved = relocate(run, program);
    const char *inside = path_below(run->native->clean.top, program);
    return inside && !file_exists(moved) ? path_join(run->arena, run->tree->top, inside) : moved;
}

struct execution run_plan(const struct run *run, const struct program *program,
                          const struct strings *names, struct limit limit)
{
    struct arena *arena = run->arena;
    const struct framework *framework = program->framework;
    struct launch launch = { .folder = relocate(run, program->folder),
                             .memory_mb = program->uncapped ? 0 : run->worker->suite->memory_mb };
    strings_extend(arena, &launch.env, run->workspace->env);
    struct strings recorded = { 0 };
    if (program->env_file)
        recorded = recording_load_env(arena, relocate(run, program->env_file));
    for (size_t i = 0; i < recorded.count; i++)
        LIST_PUSH(arena, &launch.env, relocate_from(run, run->tree, recorded.items[i]));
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
    strings_extend(arena, &launch.argv, program->last_arguments);
    struct switch_memory *memory = run->tree->kind == TREE_SWITCHED ? &run->state->memory : NULL;
    if (memory)
        LIST_PUSH(arena, &launch.env, memory->setting);
    if (program->timeout_ms)
        limit.wall_ms = fmin(limit.wall_ms, program->timeout_ms);
    return (struct execution){
        .arena = arena,
        .program = program,
        .launch = launch,
        .limit = limit,
        .memory = memory,
        .transcript = { .arena = arena, .framework = framework, .folder = launch.folder },
    };
}

bool run_tidy(const struct run *run, struct error *err)
{
    return workspace_clean(run->workspace, err) &&
           (!run->native->toolchain->works_in_build ||
            build_mirror_show(&run->state->mirror, run->tree->build, err));
}

bool run_empty_temp(const struct run *run, const struct program *program, struct error *err)
{
    const char *temp = program->temp ? relocate(run, program->temp) : NULL;
    if (temp)
        folder_remove(temp);
    return !temp || folder_make(temp, err);
}

bool run_is_missing(const struct execution *execution, struct event *result)
{
    const struct launch *launch = &execution->launch;
    const char *path = *launch->argv.items;
    *result = (struct event){ .kind = EVENT_RESULT,
                              .outcome = OUTCOME_LOAD_ERROR,
                              .ms = NAN,
                              .detail = "its program or its folder does not exist" };
    return !file_is_folder(launch->folder) ||
           !(strchr(path, '/') ? file_exists(path_join(execution->arena, launch->folder, path))
                               : path_find_program(execution->arena, path) != NULL);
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

struct ids run_entered_functions(const struct run *run, const uint32_t *visits)
{
    const struct instrumented *instrumented = &run->native->instrumented;
    struct ids entered = { 0 };
    for (size_t i = 0; i < instrumented->line_counters.count; i++) {
        const struct line_counter *line = &instrumented->line_counters.items[i];
        if (!visits[line->counter])
            continue;
        LIST_PUSH(run->arena, &entered,
                  map_get(&run->worker->suite->matrix->file_paths, line->file));
        LIST_PUSH(run->arena, &entered, line->line);
    }
    return entered;
}

/* What a program visits without running any test, as in initializers. */
static bool trace_loading(const struct run *run, const struct program *program, uint32_t **visits,
                          struct error *err)
{
    struct strings none = { 0 };
    struct program bare = *program;
    bare.argv.count = program->whole ? 1 : bare.argv.count;
    struct execution execution = run_plan(run, &bare, &none, run->job->startup);
    switch_memory_reset(execution.memory);
    if (!execution_run(&execution, err))
        return false;
    *visits = switch_memory_copy_visits(run->worker->scratch, execution.memory);
    return run_tidy(run, err);
}

static struct clean_work *clean_work_of(const struct run *run, const struct listed_test *test)
{
    return &run->native->clean_work[test - run->native->catalog.cases.items];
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
    if (execution->transcript.overflowed && execution->has_short_stack)
        return true;
    clean_work_of(run, test)->cpu_ms = execution->result.cpu_ms;
    clean_work_of(run, test)->visits = execution_visits(execution);
    clean_work_of(run, test)->writes =
        execution->program->shares && workspace_is_touched(run->workspace);
    if (*loading)
        report_visits(run, (struct event){ .group = test->file }, *loading, NULL);
    report_visits(run, (struct event){ .test = test->id }, execution->memory->words->visits,
                  *loading);
    /* A trace that was cut short may lack anything. */
    if (execution->result.end != PROCESS_EXITED)
        job_report(run->job, (struct event){ .kind = EVENT_USES, .test = test->id });
    return true;
}

/* A test that does so much more work than on clean code need not use up limits that come from the
 * clock, which a busy machine stretches. */
void run_limit_work(const struct run *run, const struct listed_test *test,
                    struct execution *execution)
{
    const struct clean_work *clean = clean_work_of(run, test);
    if (!clean->visits || !run->job->may_count_work)
        return;
    execution->most_visits = HANG_VISITS + HANG_VISITS_TIMES * clean->visits;
    execution->most_cpu_ms = HANG_CPU_MS + HANG_CPU_TIMES * clean->cpu_ms;
}

bool run_execute(const struct run *run, struct execution *execution, struct error *err)
{
    if (!execution->memory)
        return execution_run(execution, err);
    uint32_t m = run->job->switched ? run->job->mutant_index : NOT_FOUND;
    const struct instrumented *instrumented = &run->native->instrumented;
    return fork_servers_run(&run->state->servers, execution,
                            m == NOT_FOUND ? m : instrumented->number_of[m],
                            m == NOT_FOUND ? m : instrumented->counter_of[m], err);
}

static bool execute_case(const struct run *run, const struct listed_test *test,
                         struct execution *execution, struct error *err)
{
    return execution->memory && run->job->trace && !run->job->switched
               ? trace_case(run, test, execution, &run->loading[test->program], err)
               : run_execute(run, execution, err);
}

/* What it built is undone like anything else that a test writes, since it may hold a mutant. */
static void warn_if_it_builds(const struct run *run, const struct listed_test *test)
{
    const char *mark = run->native->toolchain->build_mark;
    if (mark && file_exists(path_join(run->arena, run->workspace->root, mark)) &&
        !atomic_exchange(&clean_work_of(run, test)->builds, true))
        progress_warn(run->worker->suite->progress,
                      "'%s' builds the project itself, and here must do so from nothing each time, "
                      "which is slow; to leave it out, give %s %s",
                      test->id, run->native->toolchain->skip_arguments, test->name);
}

bool run_case(const struct run *run, uint32_t place, struct limit limit, struct event *result,
              struct error *err)
{
    const struct listed_test *test = &run->native->catalog.cases.items[place];
    const struct program *program = &run->native->catalog.programs.items[test->program];
    const char *name = program->whole ? NULL : test->name;
    struct strings names = { &name, 1, 1 };
    struct execution execution = run_plan(run, program, name ? &names : NULL, limit);
    if (!run_tidy(run, err) || !run_empty_temp(run, program, err))
        return false;
    if (run_is_missing(&execution, result))
        return true;
    if (run->job->switched)
        run_limit_work(run, test, &execution);
    if (short_stack_applies(run, place))
        short_stack_give(&execution);
    execution.may_fork = fork_check_allows(run, place);
    if (!execute_case(run, test, &execution, err))
        return false;
    if (execution.has_short_stack && execution.transcript.overflowed &&
        !short_stack_settles(run, place, &execution, &limit)) {
        execution = run_plan(run, program, &names, limit);
        if (!run_tidy(run, err) || !execute_case(run, test, &execution, err))
            return false;
        short_stack_note_whole(run, place, &execution);
    }
    *result = execution_judge(&execution, name, true);
    if (execution.has_short_stack)
        short_stack_note(run, place, result->outcome);
    result->watched = run->job->switched && run->worker->suite->can.watches;
    if (result->watched)
        result->numbers = run_entered_functions(run, execution.memory->words->visits);
    /* Limits are derived from this run, and they hold for whole processes. */
    if (!run->job->mutant)
        result->ms = fmax(execution.result.wall_ms, execution.result.cpu_ms);
    if (!run->job->mutant && name)
        warn_if_it_builds(run, test);
    if (!outcome_catches(result->outcome))
        return true;
    bool stands = !execution.forked;
    return disk_check(run->workspace->folder, execution.result.output, err) &&
           (stands || fork_check_red(run, place, name ? &names : NULL, limit, &stands, err)) &&
           (stands || run_case(run, place, limit, result, err));
}

bool run_without_tests(const struct run *run, uint32_t place, struct limit limit,
                       struct event *result, struct error *err)
{
    const struct listed_test *test = &run->native->catalog.cases.items[place];
    struct execution execution = run_plan(run, &run->native->catalog.programs.items[test->program],
                                          &(struct strings){ 0 }, limit);
    if (!run_tidy(run, err) || !execute_case(run, test, &execution, err))
        return false;
    *result = execution_judge(&execution, test->name, true);
    return true;
}
