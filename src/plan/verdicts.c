/* Gives each test its verdict with few cells. The tests take turns by how many verdicts a second
 * their next step promises. */
#include <math.h>

#include "analysis/verdict.h"
#include "model/stability.h"
#include "plan/steps.h"

/* Where a batch saves next to nothing, a test's company takes at most this many times its time. */
#define COMPANY_TIMES 10
/* Slow tests go before their turn for at most this share of the time. */
#define SLOW_SHARE 0.25
#define SEARCH_WEAR 0.5
/* Loads are valued anew whenever the best step has fallen to this share of its value. */
#define REVALUING_SHARE 0.7

/* A kill that comes after this many misses may be a flaky test's luck, and is confirmed at once. */
enum { LATE_KILL_TRIES = 5, REVALUED_SIBLINGS = 12 };

/* A test that has missed so often is no reason to load its file. */
enum { PROMISING_TRIES = 3 };

static void count_verdicts(struct plan *plan)
{
    plan->steps = plan->steps_done = 0;
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++) {
        bool stable = admission_judges(plan, t) &&
                      test_stability(&plan->matrix->tests.items[t]) == STABILITY_STABLE;
        plan->steps += stable;
        plan->steps_done += stable && plan->tests[t].kills;
    }
}

static struct step value_next_step(struct arena *arena, struct plan *plan, uint32_t t)
{
    struct step step = step_next(arena, plan, t);
    plan->tests[t].value = step.value;
    plan->tests[t].correction = step.correction;
    return step;
}

static void revalue(struct plan *plan, uint32_t t)
{
    struct arena *scratch = arena_new();
    value_next_step(scratch, plan, t);
    arena_free(scratch);
}

/* What a load is worth depends on who else waits for it, and on what loads have taken so far. */
static void revalue_loads(struct plan *plan)
{
    for (uint32_t t = 0; plan->can.searches && t < plan->matrix->tests.count; t++)
        if (steps_want_load(plan, t) && !plan->tests[t].busy)
            revalue(plan, t);
    plan->revalued_files = plan->costs.files_seen;
}

void verdicts_begin(struct plan *plan)
{
    own_index_loading(plan->own_index);
    for (size_t t = 0, count = plan->matrix->tests.count; t < count; t++)
        plan->mean_test_ms += test_floored_cost_ms(&plan->matrix->tests.items[t]) / (double)count;
    for (size_t i = 0; i < plan->usable.count; i++) {
        struct ids mutants = own_of(plan, plan->usable.items[i])->mutants;
        for (size_t k = 0; k < mutants.count; k++)
            plan->mutants[mutants.items[k]].owners++;
    }
    siblings_begin(plan);
    chance_begin(plan);
    forecast_rows(plan);
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        revalue(plan, t);
    revalue_loads(plan);
    plan->revalued_at = INFINITY;
    count_verdicts(plan);
}

/* A load is paid once for a batch, so those who want it come along, until they cost more than the
 * load. A cheap mutant gets company as far as it has shown that it gets killed. */
static struct ids batch_for_cells(struct arena *arena, struct plan *plan, uint32_t t, uint32_t m)
{
    const struct mutant_state *mutant = &plan->mutants[m];
    bool loads = estimate_cell_loads(plan, m, t);
    size_t room = loads ? SIZE_MAX : 2 * mutant->killed > mutant->tried ? mutant->killed : 0;
    double room_ms = loads && plan->can.shortcuts ? estimate_load_ms(plan, t) : INFINITY;
    if (!loads && plan->can.keeps_apart)
        room_ms = COMPANY_TIMES * estimate_test_ms(plan, t);
    struct ids batch = { 0 };
    LIST_PUSH(arena, &batch, t);
    for (size_t i = 0; room && i < plan->usable.count; i++) {
        uint32_t other = plan->usable.items[i];
        const struct test_state *state = &plan->tests[other];
        bool comes = !plan->can.isolate ||
                     (!state->busy && state->value > 0 && !state->kills &&
                      ((loads && !plan->can.shortcuts) ||
                       (is_neighbour(plan, t, other) && !estimate_is_slow(plan, other))) &&
                      ids_contain(own_of(plan, other)->mutants, m) &&
                      (loads || !own_of(plan, other)->too_few || siblings_lead_to(plan, other, m)));
        if (comes && other != t && cell_is_open(plan, m, other) &&
            estimate_test_ms(plan, other) < room_ms) {
            room_ms -= estimate_test_ms(plan, other);
            LIST_PUSH(arena, &batch, other);
            room--;
        }
    }
    ids_sort(&batch);
    return batch;
}

/* A file is loaded once for the lone runs of all of its tests that will probably need one. */
static struct ids batch_for_clean(struct arena *arena, struct plan *plan, uint32_t t,
                                  enum task_kind kind)
{
    struct ids batch = { 0 };
    for (uint32_t other = 0; other < plan->matrix->tests.count; other++)
        if (other == t ||
            (kind == TASK_LONE && plan->can.shortcuts && is_neighbour(plan, t, other) &&
             !plan->tests[other].busy && steps_need_lone_run(plan, other)))
            LIST_PUSH(arena, &batch, other);
    return batch;
}

/* A test without a verdict stays in the gate, so that of a slow test is worth more. Each of its
 * misses takes the time of many other verdicts, so that worth wears off, and is rationed. A search
 * seldom misses, so there it wears off more slowly. */
static double worth_of(const struct plan *plan, uint32_t t)
{
    double worth = plan->matrix->tests.items[t].cost_ms / plan->mean_test_ms;
    if (steps_may_search(plan, t))
        return fmax(1, worth / (1 + SEARCH_WEAR * plan->tests[t].tries));
    if (estimate_is_slow(plan, t) && plan->slow_verdicts_ms + estimate_test_ms(plan, t) >
                                         SLOW_SHARE * plan->spent_ms[PURPOSE_VERDICT])
        return 1;
    return fmax(1, worth / (1 + plan->tests[t].tries));
}

/* For each test, how many of its file would share a load that the worker keeps. */
static double *count_waiting(struct arena *arena, const struct plan *plan)
{
    uint32_t count = (uint32_t)plan->matrix->tests.count;
    double *waiting = ARENA_ARRAY(arena, double, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        double in_file = 0;
        for (; end < count && is_neighbour(plan, first, end); end++)
            in_file += plan->tests[end].value > 0 && plan->tests[end].tries < PROMISING_TRIES;
        for (uint32_t t = first; t < end; t++)
            waiting[t] = in_file;
    }
    return waiting;
}

/* Its value to the worker that asks, which may have to drop the set-up that it keeps. */
static double value_here(const struct plan *plan, uint32_t t, const double *waiting)
{
    const char *file = plan->set_up[plan->asking];
    if (!plan->tests[t].value)
        return 0;
    double value =
        plan->tests[t].value * correction_factor(plan->tests[t].correction) * worth_of(plan, t);
    if (!file || text_equal(file, plan->matrix->tests.items[t].file))
        return value;
    double setup_ms = waiting ? plan->matrix->tests.items[t].setup_ms / fmax(1, waiting[t])
                              : fork_setup_ms(plan, t);
    return value / (1 + value * setup_ms / (1 - MISS_CHANCE));
}

bool verdicts_next(struct plan *plan, struct arena *arena, struct task *task)
{
    const double *waiting = plan->can.keeps_files ? count_waiting(arena, plan) : NULL;
    for (bool refreshed = plan->under_way > 0;;) {
        uint32_t best = NOT_FOUND;
        double first = 0, second = 0;
        for (uint32_t t = 0; t < plan->matrix->tests.count; t++) {
            double value = plan->tests[t].busy ? 0 : value_here(plan, t, waiting);
            best = value > first ? t : best;
            second = fmax(second, fmin(first, value));
            first = fmax(first, value);
        }
        if (best == NOT_FOUND && refreshed)
            return false;
        if (first && plan->can.searches && first < REVALUING_SHARE * plan->revalued_at) {
            plan->revalued_at = first;
            revalue_loads(plan);
            continue;
        }
        /* A test may have had nothing to do only since its cells looked dearer than they are. */
        for (uint32_t t = 0; best == NOT_FOUND && t < plan->matrix->tests.count; t++)
            revalue(plan, t);
        refreshed |= best == NOT_FOUND;
        if (best == NOT_FOUND)
            continue;
        struct step step = value_next_step(arena, plan, best);
        if (!step.value || value_here(plan, best, waiting) < second / 2)
            continue;
        if (step.search)
            *task = cells_task(arena, plan, PURPOSE_VERDICT, step.mutant,
                               ids_copy(arena, (struct ids){ &best, 1, 1 }));
        else if (step.kind == TASK_CELLS)
            *task =
                cells_task(arena, plan, PURPOSE_VERDICT, step.mutant,
                           step.backers.count ? step.backers
                                              : batch_for_cells(arena, plan, best, step.mutant));
        else
            *task = clean_task(plan, step.kind, batch_for_clean(arena, plan, best, step.kind));
        task->purpose = PURPOSE_VERDICT;
        task->value = step.value;
        task->correction = step.kind == TASK_CELLS ? step.correction : NULL;
        task->search = step.search;
        task->skips_hangs = step_skips_hangs(plan, best, step);
        task->keeps_setup = step.search && estimate_keeps_setup(plan, step.mutant, best);
        return true;
    }
}

/* A value that has fallen is noticed when its turn comes, but one that has risen is not. A test may
 * have thousands of siblings, so a kill raises only the next few, and theirs do so for the rest. */
static void revalue_siblings(struct plan *plan, uint32_t t)
{
    uint32_t count = (uint32_t)plan->matrix->tests.count;
    for (uint32_t step = 1, left = REVALUED_SIBLINGS; step < count && left; step++) {
        uint32_t other = (t + step) % count;
        if (plan->tests[other].siblings != plan->tests[t].siblings || plan->tests[other].kills)
            continue;
        revalue(plan, other);
        left--;
    }
}

/* Returns whether it was the test's first kill. */
static bool learn_cell(struct plan *plan, const struct task *task, uint32_t t, struct result result)
{
    struct test_state *test = &plan->tests[t];
    /* A hang kills, but each test that meets it pays dearly. */
    bool killed = row_outcome(row_of(plan, task->mutant), t) == OUTCOME_FAIL &&
                  !plan->matrix->mutants.items[task->mutant].blunt;
    bool chosen = task->purpose == PURPOSE_VERDICT && test->kills <= (uint32_t)killed;
    chance_learn(plan, t, task->mutant, result.outcome, chosen);
    if (chosen && killed && test->tries >= LATE_KILL_TRIES && !result.searched && plan->can.isolate)
        plan_queue(plan, confirm_task(plan->arena, plan, task->mutant,
                                      ids_copy(plan->arena, (struct ids){ &t, 1, 1 })));
    if (chosen && killed)
        revalue_siblings(plan, t);
    if (chosen && !killed)
        test->recent[test->tries++ % RECENT_TRIES] = task->mutant;
    return chosen && killed;
}

void verdicts_record(struct plan *plan, const struct task *task)
{
    uint32_t first_kills = 0;
    if (task->kind == TASK_LONE)
        own_index_loading(plan->own_index);
    if (task->purpose == PURPOSE_VERDICT && estimate_is_slow(plan, *task->tests.items))
        plan->slow_verdicts_ms += task->spent_ms;
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        struct result result = task->results[i];
        if (result.searched) {
            ids_insert(plan->arena, &plan->tests[t].searched, task->mutant);
            plan->tests[t].timed_out |= result.outcome == OUTCOME_TIMEOUT;
            plan->tests[t].unclear +=
                result.outcome == OUTCOME_FAIL && result.control != OUTCOME_PASS;
        }
        if (task->kind == TASK_CELLS && (result.searched || row_has(row_of(plan, task->mutant), t)))
            first_kills += learn_cell(plan, task, t, result);
        revalue(plan, t);
    }
    correction_learn(plan, task, first_kills);
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if (plan->tests[t].waits_for_mutant)
            revalue(plan, t);
    if (plan->costs.files_seen > 2 * plan->revalued_files)
        revalue_loads(plan);
    count_verdicts(plan);
}
