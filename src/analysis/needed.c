#include "analysis/needed.h"

#include "model/stability.h"

const char **needed_reasons(struct arena *arena, const struct matrix *matrix)
{
    size_t count = matrix->tests.count;
    const char **reasons = ARENA_ARRAY(arena, const char *, count);
    struct ids needy = { 0 };
    uint32_t last[NEEDS_COUNT] = { 0 };
    for (uint32_t t = 0; t < count; t++) {
        const struct test *test = &matrix->tests.items[t];
        if (test->shifts)
            reasons[t] = "its id names other parameters under another hash seed";
        if (test->frozen || test_stability(test) != STABILITY_ORDER_DEPENDENT ||
            test->needs == NEEDS_NO_TEST)
            continue;
        LIST_PUSH(arena, &needy, t);
        last[test->needs] = t;
    }
    /* They were seen to pass with all of those files together. */
    struct ids near = matrix_tests_of_same_files(arena, matrix, needy, ids_up_to(arena, count));
    for (uint32_t t = 0; t < count; t++) {
        uint32_t by = t < last[NEEDS_ITS_FILE] && ids_contain(near, t) ? last[NEEDS_ITS_FILE]
                                                                       : last[NEEDS_ANY_TEST];
        if (t < by && !reasons[t])
            reasons[t] = arena_printf(arena, "the order-dependent '%s' may need it",
                                      matrix->tests.items[by].id);
    }
    return reasons;
}
