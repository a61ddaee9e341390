#include "policy/proposal.h"

#include <math.h>

#include "analysis/needed.h"
#include "policy/apply.h"

const char *placement_name(enum placement placement)
{
    static const char *const names[PLACEMENT_COUNT] = { "gate", "gate", "nightly", "attic",
                                                        "frozen" };
    return names[placement];
}

/* As an empty keep list would place them. */
static void place_unchosen(struct arena *arena, struct proposal *proposal,
                           const struct lists *lists)
{
    static const enum placement of_tier[TIER_COUNT] = { [TIER_GATE] = PLACEMENT_STAYS,
                                                        [TIER_NIGHTLY] = PLACEMENT_NIGHTLY,
                                                        [TIER_ATTIC] = PLACEMENT_ATTIC };
    const struct ranking *ranking = proposal->ranking;
    for (uint32_t t = 0; t < ranking->matrix->tests.count; t++) {
        proposal->placements[t] =
            ranking->ranks[t].judgement.verdict == VERDICT_QUARANTINE
                ? PLACEMENT_FROZEN
                : of_tier[apply_tier(ranking, lists, t, &(struct ids){ 0 }, proposal->needed[t])];
        if (proposal->placements[t] == PLACEMENT_STAYS)
            LIST_PUSH(arena, &proposal->goal.staying, t);
        if (lists->tiers.count &&
            lists_tier(lists, ranking->matrix->tests.items[t].id) == TIER_GATE)
            LIST_PUSH(arena, &proposal->goal.current, t);
    }
}

/* The list gets what the tests that stay leave of the budget, and at least half. */
static void charge_budget(struct arena *arena, struct proposal *proposal, double startup_ms)
{
    struct goal *goal = &proposal->goal;
    const struct prices *prices = &proposal->selector->time;
    struct ids both = ids_copy(arena, goal->pins);
    for (size_t i = 0; i < goal->staying.count; i++)
        ids_insert(arena, &both, goal->staying.items[i]);
    double fixed_ms = prices_total(prices, both) - prices_total(prices, goal->pins) + startup_ms;
    goal->limit = fmax(goal->limit - fixed_ms, goal->limit / 2);
}

struct proposal *proposal_new(struct arena *arena, const struct ranking *ranking,
                              const struct selector *selector, const struct lists *lists,
                              struct goal goal, bool pays_startup)
{
    const struct matrix *matrix = ranking->matrix;
    double tests_ms = prices_total(&selector->time, ids_up_to(arena, matrix->tests.count));
    struct proposal *proposal = ARENA_NEW(arena, struct proposal);
    *proposal = (struct proposal){
        .ranking = ranking,
        .selector = selector,
        .budget = goal.limit,
        .goal = goal,
        .needed = needed_reasons(arena, matrix),
        .placements = ARENA_ARRAY(arena, enum placement, matrix->tests.count),
        .startup_ms = matrix->run.timed ? fmax(0, matrix->run.suite_ms - tests_ms) : 0,
    };
    place_unchosen(arena, proposal, lists);
    if (goal.aim == AIM_TIME)
        charge_budget(arena, proposal, pays_startup ? proposal->startup_ms : 0);
    proposal->gate = ids_copy(arena, proposal->goal.staying);
    proposal->choice = select_tests(arena, selector, &proposal->goal, NULL);
    for (size_t i = 0; i < proposal->choice.tests.count; i++) {
        proposal->placements[proposal->choice.tests.items[i]] = PLACEMENT_CHOSEN;
        ids_insert(arena, &proposal->gate, proposal->choice.tests.items[i]);
    }
    for (size_t t = 0; t < matrix->tests.count; t++)
        proposal->counts[proposal->placements[t]]++;
    proposal->gate_ms = proposal->startup_ms + prices_total(&selector->time, proposal->gate);
    proposal->suite_ms = proposal->startup_ms + tests_ms;
    return proposal;
}
