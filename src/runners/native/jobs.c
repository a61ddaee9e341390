/* Runs the engine's jobs. */
#include <string.h>

#include "runners/native/form_checks.h"
#include "runners/native/native.h"
#include "runners/native/patched_build.h"
#include "runners/native/sharing.h"

/* A program that fails before its test begins, and in the same way without any test, can run none.
 * `i` is the test among the job's that had the result. */
static bool spread_load_error(struct run *run, size_t i, struct event result, struct error *err)
{
    const struct catalog *catalog = &run->native->catalog;
    uint32_t place = run->cases.items[i], program = catalog->cases.items[place].program;
    enum sharing sharing = catalog->programs.items[program].sharing;
    struct ids rest = { 0 };
    for (uint32_t k = (uint32_t)i + 1; k < run->cases.count; k++)
        if (run->cases.items[k] != NOT_FOUND &&
            catalog->cases.items[run->cases.items[k]].program == program &&
            !catalog->cases.items[run->cases.items[k]].disabled)
            LIST_PUSH(run->arena, &rest, k);
    if (rest.count < 2)
        return true;
    struct event bare;
    run_begin_turn(run, sharing);
    bool ok = run_without_tests(run, place, run->job->limits_if_first[i], &bare, err);
    run_end_turn(run, sharing);
    if (!ok || bare.outcome != result.outcome || !text_equal(bare.detail, result.detail))
        return ok;
    result.alone = false;
    for (size_t k = 0; k < rest.count; k++) {
        run_report(run, run->cases.items[rest.items[k]], result);
        run->cases.items[rest.items[k]] = NOT_FOUND;
    }
    return true;
}

static bool run_each_alone(struct run *run, struct error *err)
{
    if (!sharing_run(run, err))
        return false;
    for (size_t i = 0; i < run->cases.count; i++) {
        uint32_t place = run->cases.items[i];
        struct event result = { .outcome = OUTCOME_SKIP };
        if (place == NOT_FOUND)
            continue;
        if (!run->native->catalog.cases.items[place].disabled &&
            !form_checks_run_case(run, place, run->job->limits_if_first[i], &result, err))
            return false;
        run_report(run, place, result);
        if (result.outcome == OUTCOME_LOAD_ERROR && run->job->mutant &&
            run->job->isolation == ISOLATION_SHARED && !spread_load_error(run, i, result, err))
            return false;
        arena_reset(run->arena);
    }
    return true;
}

/* Runs those of the program's tests in one process. */
static bool run_together(const struct run *run, const struct program *program, struct ids cases,
                         struct error *err)
{
    const struct listed_test *all = run->native->catalog.cases.items;
    struct strings names = { 0 };
    for (size_t i = 0; i < cases.count; i++)
        if (all[cases.items[i]].disabled)
            run_report(run, cases.items[i], (struct event){ .outcome = OUTCOME_SKIP });
        else
            LIST_PUSH(run->arena, &names, all[cases.items[i]].name);
    if (!names.count)
        return true;
    bool some = cases.count < program->cases.count;
    struct execution execution =
        run_plan(run, program, some ? &names : NULL, job_longest_limit(run->job));
    execution.limit_each = true;
    if ((program->sets_up && !run_tidy(run, err)) || !run_empty_temp(run, program, err))
        return false;
    struct event missing;
    if (run_is_missing(&execution, &missing)) {
        for (size_t i = 0; i < cases.count; i++)
            run_report(run, cases.items[i], missing);
        return true;
    }
    if (!run_execute(run, &execution, err))
        return false;
    for (size_t i = 0; i < cases.count; i++) {
        const struct listed_test *test = &all[cases.items[i]];
        if (!test->disabled)
            run_report(run, cases.items[i],
                       execution_judge(&execution, program->whole ? NULL : test->name, false));
    }
    return process_succeeded(&execution.result) ||
           disk_check(run->workspace->folder, execution.result.output, err);
}

/* As many of the cases as one argument can name, even with every byte escaped. */
static struct ids first_batch(const struct catalog *catalog, const struct program *program,
                              struct ids cases)
{
    size_t count = 0;
    if (cases.count == program->cases.count)
        return cases;
    for (size_t size = 0; count < cases.count && size < ARGUMENT_LIMIT_BYTES / 2; count++)
        size += strlen(catalog->cases.items[cases.items[count]].name) + 1;
    return (struct ids){ cases.items, count, 0 };
}

/* A program comes after those that it depends on. One that sets up for itself starts from a tidy
 * folder, so it comes last: the others may count on what those before them wrote. */
enum stage { STAGE_FREE, STAGE_DEPENDENT, STAGE_SETTING_UP, STAGE_COUNT };

static enum stage stage_of(const struct program *program)
{
    return program->sets_up         ? STAGE_SETTING_UP
           : program->depends.count ? STAGE_DEPENDENT
                                    : STAGE_FREE;
}

static bool run_stage(struct run *run, enum stage stage, struct ids asked, struct error *err)
{
    const struct catalog *catalog = &run->native->catalog;
    bool ok = true;
    for (size_t p = 0; ok && p < catalog->programs.count; p++) {
        const struct program *program = &catalog->programs.items[p];
        struct ids cases = { 0 };
        if (stage_of(program) != stage)
            continue;
        for (size_t i = 0; i < program->cases.count; i++)
            if (ids_contain(asked, program->cases.items[i]))
                LIST_PUSH(run->arena, &cases, program->cases.items[i]);
        run_begin_turn(run, program->sharing);
        for (struct ids batch; ok && cases.count; cases.count -= batch.count) {
            batch = first_batch(catalog, program, cases);
            ok = run_together(run, program, batch, err);
            cases.items += batch.count;
        }
        run_end_turn(run, program->sharing);
        arena_reset(run->arena);
    }
    return ok;
}

static bool run_stages(struct run *run, struct ids asked, struct error *err)
{
    ids_sort(&asked);
    run_begin_turn(run, SHARES_ALL);
    bool ok = run_tidy(run, err);
    run_end_turn(run, SHARES_ALL);
    for (enum stage stage = 0; ok && stage < STAGE_COUNT; stage++)
        ok = run_stage(run, stage, asked, err);
    return ok;
}

static bool run_whole_suite(struct run *run, struct error *err)
{
    const struct catalog *catalog = &run->native->catalog;
    struct ids all = { 0 };
    for (uint32_t i = 0; i < catalog->cases.count; i++) {
        const struct listed_test *test = &catalog->cases.items[i];
        if (suite_skips(run->worker->suite, test->id))
            continue;
        LIST_PUSH(run->worker->scratch, &all, i);
        job_report(run->job, (struct event){ .kind = EVENT_TEST,
                                             .test = test->id,
                                             .file = test->file,
                                             .line = test->line,
                                             .test_code = test->test_code });
    }
    return run_stages(run, run->cases.count ? ids_copy(run->worker->scratch, run->cases) : all,
                      err);
}

/* A check of the source's form would fail on any mutant, and a doctest has no place in an order. So
 * both are passed over. */
static bool run_in_order(struct run *run, struct error *err)
{
    struct ids asked = { 0 };
    for (size_t i = 0; i < run->cases.count; i++) {
        uint32_t place = run->cases.items[i];
        if (place == NOT_FOUND)
            continue;
        const _Atomic enum test_kind *kind = &run->native->forms.kinds[place];
        const struct catalog *catalog = &run->native->catalog;
        bool unordered = catalog->programs.items[catalog->cases.items[place].program].unordered;
        if (*kind == TEST_UNEXAMINED && run->job->mutant && !unordered &&
            !catalog->cases.items[place].disabled &&
            !form_checks_run_case(run, place, run->job->limits[i], &(struct event){ 0 }, err))
            return false;
        if (*kind == TEST_OF_FORM || unordered)
            run_report(run, place, (struct event){ .outcome = OUTCOME_SKIP });
        else
            LIST_PUSH(run->worker->scratch, &asked, place);
    }
    return !asked.count || run_stages(run, asked, err);
}

/* Chooses the build and the copy for the job. `built` is false if the mutant does not build. */
static bool choose_build(struct run *run, bool *built, struct error *err)
{
    const struct job *job = run->job;
    *built = true;
    if (job->mutant && !job->switched)
        return patched_build(run, built, err);
    bool plain = job_is_suite(job) || job->in_order || job->isolation == ISOLATION_FRESH;
    if (!job->switched && (plain || !run->state->switched_copy))
        return run_use_clean_build(run, err);
    run_use_switched_build(run);
    return true;
}

bool native_run(struct worker *worker, const struct job *job, struct error *err)
{
    struct native *native = worker->suite->state;
    struct native_worker *state = worker->state;
    struct run run = {
        .worker = worker,
        .job = job,
        .native = native,
        .state = state,
        .tree = &state->own,
        .workspace = worker->workspace,
        .arena = arena_new(),
        .loading = ARENA_ARRAY(worker->scratch, uint32_t *, native->catalog.programs.count),
    };
    for (size_t i = 0; i < job->tests.count; i++)
        LIST_PUSH(worker->scratch, &run.cases,
                  map_get(&native->catalog.ids,
                          worker->suite->matrix->tests.items[job->tests.items[i]].id));
    bool built;
    bool ok = choose_build(&run, &built, err) &&
              (!built || (job_is_suite(job) ? run_whole_suite
                          : job->in_order   ? run_in_order
                                            : run_each_alone)(&run, err));
    arena_free(run.arena);
    return ok;
}
