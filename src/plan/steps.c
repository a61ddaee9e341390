/* A test without a kill meets the mutant that it is likeliest to kill for the time. One that keeps
 * passing meets all of its own mutants, gets its exact trace, and has its catches matched by tests
 * that kill: only then can it be called a tautology. */
#include "plan/steps.h"

#include <math.h>

#include "analysis/verdict.h"
#include "model/stability.h"

/* The share of tests that can kill nothing. */
#define HOLLOW_SHARE 0.03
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
#define CHECKING_WORTH 0.05
/* A hang takes about this many times a test's time. For a slow test, the budget must have that. */
#define HANG_TIMES 5

enum { LEAST_LONE_SIBLINGS = 4, MOST_UNCLEAR = 3 };

/* Each batch of backers is as large as all before it, within these sizes. */
enum { FEWEST_BACKERS = 2, MOST_BACKERS = 16 };

bool steps_want_load(struct plan *plan, uint32_t t)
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

bool steps_may_search(const struct plan *plan, uint32_t t)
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
    bool test_searches = steps_may_search(plan, t);
    if (estimate_is_slow(plan, t))
        left_ms = fmin(left_ms, plan_left_for_verdicts_ms(plan)) / HANG_TIMES;
    double in_file = steps_want_load(plan, t) ? count_sharers(plan, t, steps_want_load) : 1;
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
    struct ids missing = rows_missing(arena, plan, m), backers = { 0 };
    size_t wanted = FEWEST_BACKERS + plan->mutants[m].tried;
    wanted = wanted < MOST_BACKERS ? wanted : MOST_BACKERS;
    for (int near = 1; near >= 0 && !backers.count; near--)
        for (size_t i = 0; i < missing.count && backers.count < wanted; i++) {
            uint32_t other = missing.items[i];
            if (plan->tests[other].kills && !row_has(row_of(plan, m), other) &&
                (!near || is_neighbour(plan, t, other)))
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
    bool checks = !test->weak && test->names && *test->names && !own->looks_at_nothing;
    double chance = !own_ms ? 1 : test->weak ? hollow : hollow * hollow;
    if (own_ms ? best_own.value : clean_ms)
        finish.value =
            TAUTOLOGY_WORTH * chance * (checks ? CHECKING_WORTH : 1) / (own_ms + clean_ms);
    if (!own_ms && looks_at_nothing(plan, t))
        finish.value *= count_sharers(plan, t, looks_at_nothing);
    offer(&best, finish);
    return best;
}

bool step_skips_hangs(const struct plan *plan, uint32_t t, struct step step)
{
    if (step.kind != TASK_CELLS || step.search || step.backers.count)
        return false;
    /* Another mutant would do as well. */
    if (plan->can.keeps_files || (plan->can.keeps_apart && plan->goal.quick))
        return !step.finishes && !ids_contain(plan->tests[t].searched, step.mutant);
    /* Until a test is timed alone, the longer limit must allow for a share of the suite's start. */
    return abilities_fork(&plan->can) && profile_of(plan, t)->quality != TRACE_EXACT;
}

/* In forks, a test that has met the short limit is timed alone before it goes on. */
struct step step_next(struct arena *arena, struct plan *plan, uint32_t t)
{
    struct step step = likeliest_step(arena, plan, t);
    return plan->tests[t].timed_out && abilities_fork(&plan->can) && step_skips_hangs(plan, t, step)
               ? lone_step_before(step)
               : step;
}

bool steps_need_lone_run(struct plan *plan, uint32_t t)
{
    const struct profile *profile = profile_of(plan, t);
    const struct own *own = own_of(plan, t);
    return profile->quality != TRACE_EXACT && seeks_verdict(plan, t) &&
           (profile->suspect || own->shows_none ||
            siblings_to_load(plan, t) >= LEAST_LONE_SIBLINGS ||
            (chance_of_hollow(plan, t) > 0.5 && !own->too_few));
}

enum own_mutants steps_own_state(struct plan *plan, uint32_t t)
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
