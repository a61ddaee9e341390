/* The runs that `admit` needs, most needed first: the clean runs and the verdict of each judged
 * test; then, while the budget lasts, a rough rate for each new test, a catch for each mutant on a
 * changed line, better rates, and an older catcher for each mutant that a new test catches. */
#include <math.h>

#include "model/stability.h"
#include "plan/state.h"

/* Only a new process gets another hash seed. Such repeats get this share of the budget. */
#define FRESH_REPEATS_SHARE 0.15
/* However long the verdicts and the builds took, the other questions get the first share of the
 * budget, or the second of the builds' time. */
#define LEAST_LEFT_SHARE 0.1
#define PREPARE_SHARE 0.25
/* The first draws may take this share of what the verdicts leave. Further ones may take the second
 * share of what the changed lines leave. */
#define FIRST_DRAWS_SHARE 0.3
#define DRAWS_SHARE 0.5

/* The clean repeats of a measurement use the first few seeds. */
enum { REPEAT_SEED_STEP = 100, FIRST_DRAWS = 20 };

bool admission_judges(const struct plan *plan, uint32_t test)
{
    return !plan->goal.admission || ids_contain(plan->goal.admission->judged, test);
}

bool admission_ranks(const struct plan *plan, uint32_t test)
{
    return !plan->goal.admission || ids_contain(plan->goal.admission->added, test);
}

static bool is_stable(const struct plan *plan, uint32_t t)
{
    return test_stability(&plan->matrix->tests.items[t]) == STABILITY_STABLE;
}

static bool may_fork(const struct plan *plan, uint32_t t)
{
    return plan->can.shortcuts && !plan->goal.reference &&
           profile_of(plan, t)->least <= ISOLATION_ALONE;
}

/* The few repeats of a measurement miss most rare flakes, and a new test is cheap to repeat. */
void admission_queue_repeats(struct plan *plan)
{
    const struct admission_goal *goal = plan->goal.admission;
    for (uint32_t run = 1; run < goal->runs; run++) {
        struct task task = { .kind = TASK_REPEAT,
                             .mutant = NOT_FOUND,
                             .seed_step = REPEAT_SEED_STEP + run };
        bool forks = (plan->admission.fresh_repeats + 1) * plan->clean->startup_ms >
                     FRESH_REPEATS_SHARE * goal->budget_ms;
        for (size_t i = 0; i < goal->added.count; i++) {
            uint32_t t = goal->added.items[i];
            if (is_stable(plan, t) && !clean_needs_triage(plan->clean, t) &&
                plan->clean->tests[t].samples.count <= run) {
                LIST_PUSH(plan->arena, &task.tests, t);
                forks &= may_fork(plan, t);
            }
        }
        if (!task.tests.count)
            continue;
        task.isolation = forks ? ISOLATION_ALONE : ISOLATION_FRESH;
        task.tests = plan->can.isolate ? task.tests : plan->all_tests;
        plan->admission.fresh_repeats += !forks;
        plan_queue(plan, task);
    }
}

/* A red result in a fork may be the fork's fault, so it waits for the test's control run. */
void admission_record_repeat(struct plan *plan, const struct task *task)
{
    struct task believed = *task;
    believed.results =
        arena_copy(plan->arena, task->results, task->tests.count * sizeof *task->results);
    for (size_t i = 0; task->isolation != ISOLATION_FRESH && i < task->tests.count; i++) {
        struct test_state *state = &plan->tests[task->tests.items[i]];
        if (!outcome_catches(task->results[i].outcome) ||
            profile_of(plan, task->tests.items[i])->checked)
            continue;
        state->red_repeat = task->results[i];
        state->red_repeat.detail = arena_strdup(plan->arena, state->red_repeat.detail);
        believed.results[i].outcome = OUTCOME_UNKNOWN;
    }
    clean_tasks_record(plan, &believed);
}

/* In a slow suite a lone run takes a load of its own, so only a test in doubt gets one here. The
 * search for verdicts asks for the others that it needs. */
static void queue_for(struct plan *plan, enum task_kind kind)
{
    struct ids all = plan->goal.admission->judged, tests = { 0 };
    for (size_t i = 0; i < all.count; i++) {
        uint32_t t = all.items[i];
        const struct profile *profile = profile_of(plan, t);
        bool wanted = !profile->quality || plan->tests[t].red_repeat.outcome ||
                      clean_needs_triage(plan->clean, t);
        if (wanted && (kind == TASK_LONE ? profile->quality != TRACE_EXACT
                                         : !profile->checked && is_stable(plan, t)))
            LIST_PUSH(plan->arena, &tests, t);
    }
    if (tests.count)
        plan_queue(plan, clean_task(plan, kind, tests));
}

void admission_queue_lone(struct plan *plan)
{
    queue_for(plan, TASK_LONE);
}

void admission_queue_control_run(struct plan *plan)
{
    queue_for(plan, TASK_CONTROL_RUN);
}

static bool is_repeat(const struct sample *sample)
{
    return sample->seed_step >= REPEAT_SEED_STEP;
}

/* A test that forks cannot serve is repeated in new processes. */
void admission_settle_repeats(struct plan *plan)
{
    struct ids added = plan->goal.admission->added;
    for (size_t i = 0; i < added.count; i++) {
        uint32_t t = added.items[i];
        struct result red = plan->tests[t].red_repeat;
        plan->tests[t].red_repeat.outcome = OUTCOME_UNKNOWN;
        if (red.outcome && is_stable(plan, t) && may_fork(plan, t))
            clean_add_sample(plan->clean, t,
                             (struct sample){ red.outcome, REPEAT_SEED_STEP, red.ms, red.detail,
                                              .in_suite = true });
        else if (red.outcome)
            clean_drop_samples(plan->clean, t, is_repeat);
        clean_sum_up(plan->clean, t);
    }
    cells_review_tests(plan);
    admission_queue_repeats(plan);
}

void admission_begin(struct plan *plan)
{
    double all_ms = plan->goal.admission->budget_ms;
    double least_ms = fmax(LEAST_LEFT_SHARE * all_ms, PREPARE_SHARE * plan->goal.prepare_ms);
    plan->budget_ms = fmax(all_ms, plan_spent_ms(plan) + least_ms);
}

static bool is_caught(const struct plan *plan, uint32_t m, bool by_added)
{
    const struct row *row = row_of(plan, m);
    for (size_t i = 0; i < row->cells.count; i++) {
        struct cell cell = row->cells.items[i];
        if (outcome_catches(cell.outcome) && test_votes(&plan->matrix->tests.items[cell.test]) &&
            ids_contain(plan->goal.admission->added, cell.test) == by_added)
            return true;
    }
    return false;
}

static bool is_changed_and_open(const struct plan *plan, uint32_t m)
{
    return bitset_has(plan->goal.admission->changed, m) && !is_caught(plan, m, true) &&
           !is_caught(plan, m, false);
}

static bool may_be_new_catch(const struct plan *plan, uint32_t m)
{
    return is_caught(plan, m, true) && !is_caught(plan, m, false) &&
           !bitset_has(plan->goal.admission->reached_elsewhere, m);
}

/* The mutants take turns, so that one which nothing catches does not hold up the others. */
static bool next_until_caught(struct plan *plan, struct arena *arena,
                              bool (*is_open)(const struct plan *, uint32_t), struct task *task)
{
    for (int loads = 0; loads <= 1; loads++)
        for (size_t i = 0; i < plan->order.count; i++) {
            uint32_t m = plan->order.items[(plan->admission.next + i) % plan->order.count];
            const struct mutant *mutant = &plan->matrix->mutants.items[m];
            if (plan->mutants[m].busy || mutant->rejection || mutant->row.complete ||
                !is_open(plan, m) || estimate_loads(plan, m) != loads)
                continue;
            struct ids tests = likely_catchers(arena, plan, m, rows_missing(arena, plan, m));
            *task = cells_task(arena, plan, PURPOSE_ROW, m, tests);
            if (tests.count && estimate_task_ms(plan, task) <= plan_left_ms(plan)) {
                plan->admission.next += i + 1;
                return true;
            }
        }
    return false;
}

bool admission_next_changed(struct plan *plan, struct arena *arena, struct task *task)
{
    return next_until_caught(plan, arena, is_changed_and_open, task);
}

static bool next_draw(struct plan *plan, struct arena *arena, double share, uint32_t wanted,
                      struct task *task)
{
    double drawn_ms = plan->spent_ms[PURPOSE_DRAW];
    return drawn_ms < share * (drawn_ms + plan_left_ms(plan)) &&
           draws_next(plan, arena, wanted, SIZE_MAX, task) &&
           estimate_task_ms(plan, task) <= plan_left_ms(plan);
}

bool admission_next_first_draw(struct plan *plan, struct arena *arena, struct task *task)
{
    return plan->goal.admission->has_stored_ranking &&
           next_draw(plan, arena, FIRST_DRAWS_SHARE, FIRST_DRAWS, task);
}

bool admission_next_draw(struct plan *plan, struct arena *arena, struct task *task)
{
    return next_draw(plan, arena, DRAWS_SHARE, UINT32_MAX, task);
}

bool admission_next_catcher(struct plan *plan, struct arena *arena, struct task *task)
{
    return next_until_caught(plan, arena, may_be_new_catch, task);
}

/* A small project gets its whole matrix, and with it exact answers. */
void admission_finish_or_stop(struct plan *plan)
{
    if (plan->exact)
        forecast_rows(plan);
    plan->out_of_time |= !plan->exact || plan->rows_ms > plan_left_ms(plan);
    plan->budget_ms = 0;
}

void admission_sum_up(struct plan *plan)
{
    struct arena *scratch = arena_new();
    for (uint32_t m = 0; plan->goal.admission && m < plan->matrix->mutants.count; m++) {
        struct mutant *mutant = &plan->matrix->mutants.items[m];
        bool asked = is_changed_and_open(plan, m) || is_caught(plan, m, true);
        mutant->tried = asked && !bitset_has(plan->goal.admission->reached_elsewhere, m) &&
                        !rows_missing(scratch, plan, m).count;
        for (size_t i = 0; i < mutant->row.cells.count; i++)
            mutant->tried &= mutant->row.cells.items[i].outcome != OUTCOME_UNKNOWN;
        arena_reset(scratch);
    }
    arena_free(scratch);
}
