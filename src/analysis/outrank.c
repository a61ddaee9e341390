#include "analysis/outrank.h"

static double rate_of(const struct ranking *ranking, uint32_t test)
{
    return ranking->ranks[test].evidence.kills /
           test_floored_cost_ms(&ranking->matrix->tests.items[test]);
}

static bool outranks(const struct ranking *ranking, uint32_t test, uint32_t other)
{
    bool keep = ranking->ranks[test].judgement.verdict == VERDICT_KEEP;
    bool keep_other = ranking->ranks[other].judgement.verdict == VERDICT_KEEP;
    return keep != keep_other ? keep : rate_of(ranking, test) > rate_of(ranking, other);
}

struct comparison outrank_compare(struct arena *arena, const struct ranking *ranking, uint32_t test,
                                  struct ids new_tests)
{
    const struct test *tests = ranking->matrix->tests.items;
    struct ids caught = ranking->catches.by_test[test];
    struct comparison comparison = { 0 };
    for (size_t i = 0; i < ranking->order.count; i++) {
        uint32_t other = ranking->order.items[i];
        if (ids_contain(new_tests, other) || !ranking->catches.votes[other] ||
            !outranks(ranking, test, other))
            continue;
        LIST_PUSH(arena, &comparison.outranked, other);
        struct ids theirs = ranking->catches.by_test[other];
        if (theirs.count && ids_within(theirs, caught) &&
            test_floored_cost_ms(&tests[other]) >= test_floored_cost_ms(&tests[test]))
            LIST_PUSH(arena, &comparison.replaced, other);
    }
    for (size_t i = 0; i < caught.count; i++) {
        struct ids catchers = ranking->catches.by_mutant[caught.items[i]];
        if (catchers.count == 1)
            LIST_PUSH(arena, &comparison.only, caught.items[i]);
        if (ids_within(catchers, new_tests))
            LIST_PUSH(arena, &comparison.new_catches, caught.items[i]);
    }
    return comparison;
}
