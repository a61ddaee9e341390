/* The runs that `admit` needs, most needed first: the clean runs and the verdict of each judged
 * test; then, while the budget lasts, a catch for each mutant on a changed line, the judged tests'
 * rates, and an older catcher for each mutant that a new test catches. */
#include <math.h>

#include "model/stability.h"
#include "plan/state.h"

/* Only a new process gets another hash seed. Those repeats get this share of the budget, and
 * there is always one. */
#define FRESH_REPEATS_SHARE 0.15
/* The draws may take this share of what the changed lines leave. */
#define DRAWS_SHARE 0.5

/* The clean repeats of a measurement use the first few seeds. */
enum { REPEAT_SEED_STEP = 100 };

static struct ids sound_judged(struct plan *plan)
{
    struct ids tests = { 0 }, judged = plan->goal.admission->judged;
    for (size_t i = 0; i < judged.count; i++)
        if (test_stability(&plan->matrix->tests.items[judged.items[i]]) == STABILITY_STABLE)
            LIST_PUSH(plan->arena, &tests, judged.items[i]);
    return tests;
}

bool admission_judges(const struct plan *plan, uint32_t test)
{
    return !plan->goal.admission || ids_contain(plan->goal.admission->judged, test);
}

static void queue_for(struct plan *plan, enum task_kind kind)
{
    struct ids all = plan->goal.admission->judged, tests = { 0 };
    for (size_t i = 0; i < all.count; i++) {
        const struct profile *profile = profile_of(plan, all.items[i]);
        if (kind == TASK_LONE ? profile->quality != TRACE_EXACT
                              : !profile->checked && !plan->goal.reference &&
                                    test_is_sound(&plan->matrix->tests.items[all.items[i]]))
            LIST_PUSH(plan->arena, &tests, all.items[i]);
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

/* The few repeats of a measurement miss most rare flakes, and a new test is cheap to repeat. A fork
 * serves where the control run has shown that the test behaves there as it does alone. */
void admission_queue_repeats(struct plan *plan)
{
    const struct admission_goal *goal = plan->goal.admission;
    struct ids stable = sound_judged(plan);
    double fresh_ms = FRESH_REPEATS_SHARE * goal->budget_ms;
    for (uint32_t run = 1; run < goal->runs; run++) {
        struct task task = { .kind = TASK_REPEAT,
                             .mutant = NOT_FOUND,
                             .seed_step = REPEAT_SEED_STEP + run };
        bool forks = plan->can.shortcuts && fresh_ms < 0;
        for (size_t i = 0; i < stable.count; i++) {
            uint32_t t = stable.items[i];
            if (ids_contain(goal->added, t) && plan->clean->tests[t].samples.count <= run) {
                LIST_PUSH(plan->arena, &task.tests, t);
                forks &= profile_of(plan, t)->least <= ISOLATION_ALONE;
            }
        }
        if (!task.tests.count)
            continue;
        task.isolation = forks ? ISOLATION_ALONE : ISOLATION_FRESH;
        task.tests = plan->can.isolate ? task.tests : plan->all_tests;
        fresh_ms -= 2 * plan->clean->startup_ms;
        plan_queue(plan, task);
    }
}

void admission_begin(struct plan *plan)
{
    plan->budget_ms = fmax(plan->goal.admission->budget_ms, plan_spent_ms(plan) + 1);
    plan->admission.next = 0;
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

bool admission_next_draw(struct plan *plan, struct arena *arena, struct task *task)
{
    double drawn_ms = plan->spent_ms[PURPOSE_DRAW];
    return drawn_ms < DRAWS_SHARE * (drawn_ms + plan_left_ms(plan)) &&
           draws_next(plan, arena, UINT32_MAX, SIZE_MAX, task) &&
           estimate_task_ms(plan, task) <= plan_left_ms(plan);
}

bool admission_next_catcher(struct plan *plan, struct arena *arena, struct task *task)
{
    return next_until_caught(plan, arena, may_be_new_catch, task);
}

/* A small project gets its whole matrix, and with it exact answers. */
void admission_finish_or_stop(struct plan *plan)
{
    if (plan->exact)
        estimate_rows(plan);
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
