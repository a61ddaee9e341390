/* Gives each test its verdict with few cells. A test without a kill meets the mutant that it is
 * likeliest to kill for the time. One that keeps passing meets all of its own mutants, gets its
 * exact trace, and has its catches matched by tests that kill: only then can it be called a
 * tautology. The tests take turns by how many verdicts a second their next task promises. */
#include <math.h>

#include "analysis/verdict.h"
#include "model/stability.h"
#include "plan/state.h"

/* The share of tests that can kill nothing, and the chance that another misses a chosen mutant. */
#define HOLLOW_SHARE 0.03
#define MISS_CHANCE 0.7
/* That share among the tests whose source shows only weak checks. */
#define WEAK_HOLLOW_SHARE 0.5
/* Factors on the chance of a kill. */
#define NOT_OWN 0.25
#define SEARCHED 0.02
#define NO_CHANCE 1e-6
/* A factor on a load beside a search. One that is red takes further loads, for its control. */
#define LOAD_WORTH 0.4
/* Of the tests that share a load, this share has a chance as good as the first's. */
#define JOINT_SHARE 0.6
/* What a clean run that a test waits for is worth, in verdicts. */
#define CLEAN_WORTH 0.4
/* A test that is found hollow tells the user more than one that is found to kill. */
#define TAUTOLOGY_WORTH 10
/* A factor on that, for a test whose source shows real checks. Most such tests that kill nothing
 * lack an operator. */
#define CHECKING_WORTH 0.2
/* A hang takes about this many times a test's time. For a slow test, the budget must have that. */
#define HANG_TIMES 5
/* Where a batch saves next to nothing, a test's company takes at most this many times its time. */
#define COMPANY_TIMES 10
/* Slow tests go before their turn for at most this share of the time. */
#define SLOW_SHARE 0.25
#define SEARCH_WEAR 0.5
/* Loads are valued anew whenever the best step has fallen to this share of its value. */
#define REVALUING_SHARE 0.7

/* A kill that comes after this many misses may be a flaky test's luck, and is confirmed at once. */
enum { LATE_KILL_TRIES = 5, MOST_UNCLEAR = 3, REVALUED_SIBLINGS = 12 };

/* A test that has missed so often is no reason to load its file. */
enum { PROMISING_TRIES = 3 };
enum { LEAST_LONE_SIBLINGS = 4 };

/* Each batch of backers is as large as all before it, within these sizes. */
enum { FEWEST_BACKERS = 2, MOST_BACKERS = 16 };

struct step {
    enum task_kind kind;
    uint32_t mutant;
    bool search;
    struct ids backers; /* other tests, to run in its stead */
    double value;
    struct correction *correction; /* of that value; may be NULL */
    bool finishes;                 /* it is on the way to calling the test a tautology */
};

static bool is_neighbour(const struct plan *plan, uint32_t t, uint32_t other)
{
    return text_equal(plan->matrix->tests.items[t].file, plan->matrix->tests.items[other].file);
}

static bool wants_load(struct plan *plan, uint32_t t)
{
    return plan->tests[t].waits_for_load || (plan->can.searches && siblings_last_load(plan, t));
}

static bool shows_none(struct plan *plan, uint32_t t)
{
    return own_of(plan, t)->shows_none;
}

static bool looks_at_nothing(struct plan *plan, uint32_t t)
{
    return own_of(plan, t)->looks_at_nothing && profile_of(plan, t)->quality != TRACE_EXACT;
}

/* How many tests of its file, itself among them, still lack a kill and would share a load. */
static double count_sharers(struct plan *plan, uint32_t t, bool (*shares)(struct plan *, uint32_t))
{
    double count = 1;
    for (int step = -1; plan->can.shortcuts && step <= 1; step += 2)
        for (uint32_t other = t + (uint32_t)step;
             other < plan->matrix->tests.count && is_neighbour(plan, t, other);
             other += (uint32_t)step)
            count += !plan->tests[other].kills && shares(plan, other);
    return count;
}

static bool may_search(const struct plan *plan, uint32_t t)
{
    const struct profile *profile = profile_of(plan, t);
    return plan->can.searches && profile->least == ISOLATION_SHARED && !profile->contends &&
           plan->tests[t].unclear < MOST_UNCLEAR;
}

static void offer(struct step *best, struct step step)
{
    if (step.value * correction_factor(step.correction) >
        best->value * correction_factor(best->correction))
        *best = step;
}

static bool is_taken(struct plan *plan, uint32_t t, uint32_t m)
{
    plan->tests[t].waits_for_mutant |= plan->mutants[m].busy;
    return plan->mutants[m].busy;
}

/* Raises `best` to the likeliest kill for the time among the mutants, and `best_cell` to the
 * likeliest that is no search. Returns what all their open cells would take. */
static double weigh(struct plan *plan, uint32_t t, struct ids mutants, double factor,
                    struct step *best, struct step *best_cell)
{
    double all_ms = 0, left_ms = plan_left_ms(plan), test_ms = estimate_test_ms(plan, t);
    const struct own *own = own_of(plan, t);
    bool test_searches = may_search(plan, t);
    if (estimate_is_slow(plan, t))
        left_ms = fmin(left_ms, plan_left_for_verdicts_ms(plan)) / HANG_TIMES;
    double in_file = wants_load(plan, t) ? count_sharers(plan, t, wants_load) : 1;
    struct correction *corrections[] = { correction_for(plan, t, false),
                                         correction_for(plan, t, true) };
    for (size_t i = 0; i < mutants.count; i++) {
        uint32_t m = mutants.items[i];
        if (!cell_is_open(plan, m, t))
            continue;
        double ms = estimate_cell_ms(plan, m, t), owners = plan->mutants[m].owners;
        all_ms += ms;
        if (is_taken(plan, t, m) || ms > left_ms)
            continue;
        double sharers =
            in_file > 1 && owners > 1 ? 1 + JOINT_SHARE * (fmin(in_file, owners) - 1) : 1;
        bool searched = ids_contain(plan->tests[t].searched, m),
             blunt = plan->matrix->mutants.items[m].blunt, loads = estimate_loads(plan, m);
        double chance =
            blunt ? NO_CHANCE : factor * chance_of_kill(plan, t, m) * (searched ? SEARCHED : 1);
        chance *= plan->can.searches && loads ? LOAD_WORTH : 1;
        struct step step = { .kind = TASK_CELLS,
                             .mutant = m,
                             .value = chance / (test_ms + (ms - test_ms) / sharers),
                             .correction = corrections[loads] };
        offer(best_cell, step);
        /* What clean set-up has left in the fork of a search would hide the mutant. */
        step.search = test_searches && !searched && !loads &&
                      !(own->too_few && ids_contain(own->in_shared_setup, m));
        if (step.search)
            step.value = chance / estimate_search_ms(plan, m, t);
        if (!blunt)
            offer(best, step);
    }
    return all_ms;
}

static bool is_backed(const struct plan *plan, uint32_t m)
{
    const struct row *row = row_of(plan, m);
    for (size_t i = 0; i < row->cells.count; i++)
        if (outcome_catches(row->cells.items[i].outcome) &&
            plan->tests[row->cells.items[i].test].kills)
            return true;
    return false;
}

/* The few tests with a kill that are likeliest to catch the mutant too: those of the same file. */
static struct ids choose_backers(struct arena *arena, struct plan *plan, uint32_t t, uint32_t m)
{
    const struct test *tests = plan->matrix->tests.items;
    struct ids missing = rows_missing(arena, plan, m), backers = { 0 };
    size_t wanted = FEWEST_BACKERS + plan->mutants[m].tried;
    wanted = wanted < MOST_BACKERS ? wanted : MOST_BACKERS;
    for (int near = 1; near >= 0 && !backers.count; near--)
        for (size_t i = 0; i < missing.count && backers.count < wanted; i++) {
            uint32_t other = missing.items[i];
            if (plan->tests[other].kills && !row_has(row_of(plan, m), other) &&
                (!near || text_equal(tests[other].file, tests[t].file)))
                LIST_PUSH(arena, &backers, other);
        }
    return backers;
}

static struct step backing_step(struct arena *arena, struct plan *plan, uint32_t t)
{
    const struct own *own = own_of(plan, t);
    const struct ids lists[] = { own->mutants, own->executed };
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k].count; i++) {
            uint32_t m = lists[k].items[i];
            if (!outcome_catches(row_outcome(row_of(plan, m), t)) || is_backed(plan, m) ||
                is_taken(plan, t, m))
                continue;
            struct ids backers = choose_backers(arena, plan, t, m);
            if (backers.count)
                return (struct step){ .kind = TASK_CELLS,
                                      .mutant = m,
                                      .backers = backers,
                                      .value = 1 / (estimate_cell_ms(plan, m, *backers.items) *
                                                    (double)backers.count) };
        }
    return (struct step){ 0 };
}

static double chance_of_hollow(struct plan *plan, uint32_t t)
{
    if (own_of(plan, t)->looks_at_nothing)
        return 1;
    double share = plan->matrix->tests.items[t].weak ? WEAK_HOLLOW_SHARE : HOLLOW_SHARE;
    return share / (share + (1 - share) * pow(MISS_CHANCE, plan->tests[t].tries));
}

static bool seeks_verdict(const struct plan *plan, uint32_t t)
{
    return admission_judges(plan, t) && !plan->tests[t].kills &&
           !clean_needs_triage(plan->clean, t) &&
           test_stability(&plan->matrix->tests.items[t]) == STABILITY_STABLE;
}

/* Whether its trace is exact, and the shortcuts that its own cells take are checked. */
static bool is_clean_enough(struct plan *plan, uint32_t t)
{
    const struct profile *profile = profile_of(plan, t);
    return profile->quality == TRACE_EXACT && !profile->suspect &&
           (profile->checked || plan->goal.reference || !own_of(plan, t)->mutants.count);
}

static struct step lone_step_before(struct step step)
{
    return (struct step){ .kind = TASK_LONE, .value = step.value, .correction = step.correction };
}

static struct step likeliest_step(struct arena *arena, struct plan *plan, uint32_t t)
{
    plan->tests[t].waits_for_mutant = false;
    if (!seeks_verdict(plan, t))
        return (struct step){ 0 };
    const struct profile *profile = profile_of(plan, t);
    struct step clean = { .kind = profile->quality == TRACE_EXACT ? TASK_CONTROL_RUN : TASK_LONE };
    struct task priced = clean_task(plan, clean.kind, (struct ids){ &t, 1, 1 });
    double clean_ms = is_clean_enough(plan, t) ? 0 : estimate_task_ms(plan, &priced);
    if (profile->suspect) {
        clean.value =
            !profile->checked && clean_ms < plan_left_ms(plan) ? CLEAN_WORTH / clean_ms : 0;
        return clean;
    }
    const struct own *own = own_of(plan, t);
    double hollow = chance_of_hollow(plan, t);
    bool may_condemn = !own->left_out && !own->too_few;
    struct step best_own = { 0 }, best = { 0 };
    double own_ms = weigh(plan, t, own->mutants, 1, &best, &best_own);
    if (own_ms || !may_condemn)
        weigh(plan, t, own->others, NOT_OWN, &best, &(struct step){ 0 });
    best.value *= 1 - 0.99 * hollow;
    plan->tests[t].waits_for_load = best.value && estimate_cell_loads(plan, best.mutant, t);

    /* Until its trace is exact, each kill at load takes another load for its control. */
    if (plan->tests[t].waits_for_load && profile->quality != TRACE_EXACT && plan->can.searches &&
        (own->shows_none || siblings_to_load(plan, t) >= LEAST_LONE_SIBLINGS))
        best = lone_step_before(best);
    /* The trace alone may show more: what a child process runs, or that the test checks nothing. */
    if (own->shows_none && !own->left_out && profile->quality != TRACE_EXACT &&
        clean_ms < plan_left_ms(plan)) {
        clean.value = CLEAN_WORTH * count_sharers(plan, t, shows_none) / clean_ms;
        offer(&best, clean);
    }
    if (!may_condemn || own_ms + clean_ms > plan_left_ms(plan))
        return best;
    struct step finish = own_ms ? best_own : clean_ms ? clean : backing_step(arena, plan, t);
    finish.finishes = true;
    finish.correction = NULL;
    const struct test *test = &plan->matrix->tests.items[t];
    double trust = test->weak ? 1 : test->names && *test->names ? hollow * CHECKING_WORTH : hollow;
    if (own_ms ? best_own.value : clean_ms)
        finish.value = TAUTOLOGY_WORTH * (own_ms ? hollow * trust : 1) / (own_ms + clean_ms);
    if (!own_ms && looks_at_nothing(plan, t))
        finish.value *= count_sharers(plan, t, looks_at_nothing);
    offer(&best, finish);
    return best;
}

/* Whether a timeout of the step is to be no result, and so needs no check at a longer limit. */
static bool skips_hangs(const struct plan *plan, uint32_t t, struct step step)
{
    if (step.kind != TASK_CELLS || step.search || step.backers.count)
        return false;
    /* Another mutant would do as well. */
    if (plan->can.keeps_files)
        return !step.finishes && !ids_contain(plan->tests[t].searched, step.mutant);
    /* Until a test is timed alone, the longer limit must allow for a share of the suite's start. */
    return abilities_fork(&plan->can) && profile_of(plan, t)->quality != TRACE_EXACT;
}

/* In forks, a test that has met the short limit is timed alone before it goes on. */
static struct step next_step(struct arena *arena, struct plan *plan, uint32_t t)
{
    struct step step = likeliest_step(arena, plan, t);
    return plan->tests[t].timed_out && abilities_fork(&plan->can) && skips_hangs(plan, t, step)
               ? lone_step_before(step)
               : step;
}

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
    struct step step = next_step(arena, plan, t);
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
        if (wants_load(plan, t) && !plan->tests[t].busy)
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

static bool will_need_lone_run(struct plan *plan, uint32_t t)
{
    const struct profile *profile = profile_of(plan, t);
    const struct own *own = own_of(plan, t);
    return profile->quality != TRACE_EXACT && seeks_verdict(plan, t) &&
           (profile->suspect || own->shows_none ||
            siblings_to_load(plan, t) >= LEAST_LONE_SIBLINGS ||
            (chance_of_hollow(plan, t) > 0.5 && !own->too_few));
}

/* A file is loaded once for the lone runs of all of its tests that will probably need one. */
static struct ids batch_for_clean(struct arena *arena, struct plan *plan, uint32_t t,
                                  enum task_kind kind)
{
    struct ids batch = { 0 };
    for (uint32_t other = 0; other < plan->matrix->tests.count; other++)
        if (other == t ||
            (kind == TASK_LONE && plan->can.shortcuts && is_neighbour(plan, t, other) &&
             !plan->tests[other].busy && will_need_lone_run(plan, other)))
            LIST_PUSH(arena, &batch, other);
    return batch;
}

/* A test without a verdict stays in the gate, so that of a slow test is worth more. Each of its
 * misses takes the time of many other verdicts, so that worth wears off, and is rationed. A search
 * seldom misses, so there it wears off more slowly. */
static double worth_of(const struct plan *plan, uint32_t t)
{
    double worth = plan->matrix->tests.items[t].cost_ms / plan->mean_test_ms;
    if (may_search(plan, t))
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
        task->skips_hangs = skips_hangs(plan, best, step);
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

enum own_mutants verdicts_own_state(struct plan *plan, uint32_t t)
{
    if (!plan->judges_by_own)
        return OWN_UNTOLD;
    const struct own *own = own_of(plan, t);
    if (own->left_out)
        return OWN_LEFT_OUT;
    bool pending = !is_clean_enough(plan, t) || clean_needs_triage(plan->clean, t);
    for (size_t i = 0; !pending && i < own->mutants.count; i++) {
        const struct row *row = row_of(plan, own->mutants.items[i]);
        pending = cell_is_open(plan, own->mutants.items[i], t) ||
                  (row->cut && row_outcome(row, t) == OUTCOME_UNKNOWN);
    }
    return pending ? OWN_PENDING : own->too_few ? OWN_NONE : OWN_MET;
}
