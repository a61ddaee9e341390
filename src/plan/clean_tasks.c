/* The runs on clean code: repeats of the suite, lone runs and the control run. */
#include <math.h>

#include "model/stability.h"
#include "plan/balance.h"
#include "plan/state.h"

/* A runner that cannot trace the suite starts with its lone runs if they take at most this many
 * runs of the suite, since choosing cells without any reach wastes more. */
#define CHEAP_LONE_SUITE_TIMES 4

/* Lone runs are handed to workers in pieces of about this clean time or this many tests. */
enum {
    PIECE_MS = 1000,
    PIECE_TESTS = 200,
    PIECE_STARTS = 3,
    TRACE_SEED_STEP = FIRST_SEED_STEP + 1
};

static bool is_crowded(const struct plan *plan)
{
    return plan->goal.jobs > 1 && !plan->clean->one_job;
}

/* The lone run is one of the repeats. */
static uint32_t last_seed_step(const struct plan *plan)
{
    return plan->goal.repeats - plan->can.isolate;
}

static struct ids lacking_repeat(struct arena *arena, const struct plan *plan, uint32_t step)
{
    struct ids tests = { 0 };
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if (!clean_has_repeat(plan->clean, t, step))
            LIST_PUSH(arena, &tests, t);
    return tests;
}

static struct ids traced_below(struct arena *arena, const struct plan *plan,
                               enum trace_quality quality)
{
    struct ids tests = { 0 };
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if (profile_of(plan, t)->quality < quality)
            LIST_PUSH(arena, &tests, t);
    return tests;
}

static struct ids unchecked(struct arena *arena, const struct plan *plan)
{
    struct ids tests = { 0 };
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if (!profile_of(plan, t)->checked && !plan->goal.reference &&
            test_is_sound(&plan->matrix->tests.items[t]))
            LIST_PUSH(arena, &tests, t);
    return tests;
}

static void queue_suite(struct plan *plan, struct ids tests, struct task task)
{
    task.kind = TASK_SUITE;
    task.mutant = NOT_FOUND;
    task.tests = plan->can.isolate ? tests : plan->all_tests;
    if (tests.count)
        plan_queue(plan, task);
}

/* A test that crashed in the first run hid those after it. */
void clean_tasks_queue_hidden(struct plan *plan)
{
    if (plan->can.isolate)
        queue_suite(plan, lacking_repeat(plan->arena, plan, FIRST_SEED_STEP),
                    (struct task){ .seed_step = FIRST_SEED_STEP });
}

struct task clean_task(const struct plan *plan, enum task_kind kind, struct ids tests)
{
    return (struct task){ .kind = kind,
                          .mutant = NOT_FOUND,
                          .tests = tests,
                          .isolation = ISOLATION_COLD,
                          .trace = abilities_trace(&plan->can),
                          .crowded = is_crowded(plan) };
}

/* Pieces end with their file, which a runner may load once for all of its tests. Where only reach
 * is wanted and only files are traced, the tests of a file share a process, and so its trace. */
static void queue_lone(struct plan *plan)
{
    const struct test *all = plan->matrix->tests.items;
    struct ids tests = traced_below(plan->arena, plan, TRACE_EXACT), piece = { 0 };
    LIST_OF(struct ids) pieces = { 0 };
    LIST_OF(double) times = { 0 };
    double piece_ms = 0;
    double start_ms = plan->can.keeps_apart ? plan->costs.fresh_ms : plan->clean->startup_ms;
    double most_ms = plan->can.shortcuts ? fmax(PIECE_MS, PIECE_STARTS * start_ms) : PIECE_MS;
    bool by_file = plan->goal.only_traces && !plan->can.trace_lines && !plan->can.trace_sites;
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = &all[tests.items[i]];
        LIST_PUSH(plan->arena, &piece, tests.items[i]);
        piece_ms += fmax(0, test->cost_ms) + (plan->can.shortcuts ? 0 : start_ms + test->setup_ms);
        if (i + 1 < tests.count && text_equal(test->file, all[tests.items[i + 1]].file) &&
            (by_file || (piece_ms < most_ms && piece.count < PIECE_TESTS)))
            continue;
        LIST_PUSH(plan->arena, &pieces, piece);
        LIST_PUSH(plan->arena, &times, piece_ms);
        piece = (struct ids){ 0 };
        piece_ms = 0;
    }
    struct ids order = balance_long_first(plan->arena, times.items, times.count, 2 * most_ms);
    for (size_t i = 0; i < pieces.count; i++) {
        struct task task = clean_task(plan, TASK_LONE, pieces.items[order.items[i]]);
        task.isolation = by_file ? ISOLATION_SHARED : task.isolation;
        plan_queue(plan, task);
    }
}

static double lone_ms(struct arena *arena, const struct plan *plan)
{
    struct task lone = clean_task(plan, TASK_LONE, traced_below(arena, plan, TRACE_EXACT));
    return lone.tests.count ? estimate_task_ms(plan, &lone) : 0;
}

/* After a first run that was traced, the tests that were red in it run untraced. Any run under a
 * second seed also lists the tests, which shows the ids that shift. */
static void queue_untraced_reds(struct plan *plan)
{
    struct ids tests = { 0 };
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if ((!t || clean_needs_triage(plan->clean, t)) &&
            !clean_has_repeat(plan->clean, t, TRACE_SEED_STEP))
            LIST_PUSH(plan->arena, &tests, t);
    if (TRACE_SEED_STEP <= last_seed_step(plan))
        queue_suite(plan, tests, (struct task){ .seed_step = TRACE_SEED_STEP });
}

void clean_tasks_queue_trace(struct plan *plan)
{
    struct ids untraced = traced_below(plan->arena, plan, TRACE_ROUGH);
    /* In a part of the suite, a test may fail for lack of another. */
    bool is_repeat = untraced.count == plan->all_tests.count &&
                     TRACE_SEED_STEP <= last_seed_step(plan) &&
                     !clean_has_repeat(plan->clean, 0, TRACE_SEED_STEP);
    if (plan->can.trace_suite && !untraced.count && !plan->goal.admission)
        queue_untraced_reds(plan);
    else if (plan->can.trace_suite)
        queue_suite(plan, untraced,
                    (struct task){ .trace = true, .seed_step = is_repeat ? TRACE_SEED_STEP : 0 });
    else if (plan->can.trace_sites ||
             (abilities_trace(&plan->can) &&
              lone_ms(plan->arena, plan) <= CHEAP_LONE_SUITE_TIMES * plan->clean->suite_ms))
        queue_lone(plan);
}

void clean_tasks_queue_repeats(struct plan *plan)
{
    for (uint32_t step = FIRST_SEED_STEP + 1; step <= last_seed_step(plan); step++)
        queue_suite(plan, lacking_repeat(plan->arena, plan, step),
                    (struct task){ .seed_step = step, .crowded = is_crowded(plan) });
    queue_lone(plan);
}

void clean_tasks_queue_control_run(struct plan *plan)
{
    struct ids tests = unchecked(plan->arena, plan);
    size_t parts = plan->goal.jobs * (1 + tests.count / (PIECE_TESTS * plan->goal.jobs * 4));
    struct ids ends = balance_cuts(plan->arena, plan->matrix, tests, parts);
    for (size_t i = 0, first = 0; i < ends.count; first = ends.items[i++])
        plan_queue(plan, clean_task(plan, TASK_CONTROL_RUN,
                                    (struct ids){ tests.items + first, ends.items[i] - first, 0 }));
}

double clean_tasks_left_ms(const struct plan *plan)
{
    struct arena *arena = arena_new();
    double ms = lone_ms(arena, plan) * (plan->can.shortcuts ? 2 : 1);
    for (uint32_t step = FIRST_SEED_STEP + 1; step <= last_seed_step(plan); step++)
        ms += plan->clean->suite_ms * (double)lacking_repeat(arena, plan, step).count /
              (double)plan->all_tests.count;
    arena_free(arena);
    return ms;
}

bool clean_tasks_are_done(const struct plan *plan)
{
    struct arena *arena = arena_new();
    bool done = !clean_tasks_left_ms(plan) && !traced_below(arena, plan, TRACE_EXACT).count &&
                !unchecked(arena, plan).count;
    for (uint32_t t = 0; done && t < plan->matrix->tests.count; t++)
        done = !clean_needs_triage(plan->clean, t);
    arena_free(arena);
    return done;
}

/* The rest of a repeat that was stopped. A red result there may be for lack of an earlier test. */
static bool needs_whole_suite(const struct plan *plan, const struct task *task)
{
    bool red = false;
    for (size_t i = 0; i < task->tests.count; i++)
        red |= outcome_catches(task->results[i].outcome) &&
               !clean_needs_triage(plan->clean, task->tests.items[i]);
    return red && task->kind == TASK_SUITE && task->seed_step > FIRST_SEED_STEP &&
           task->tests.count < plan->all_tests.count;
}

void clean_tasks_record(struct plan *plan, const struct task *task)
{
    if (needs_whole_suite(plan, task))
        queue_suite(plan, plan->all_tests,
                    (struct task){ .seed_step = task->seed_step, .crowded = task->crowded });
    else
        clean_record(plan->clean, task);
    cells_review_tests(plan);
}
