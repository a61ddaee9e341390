#include "plan/balance.h"

#include <math.h>

/* What running any test costs beyond its own time. */
#define LEAST_TEST_MS 1.0

double balance_tests_ms(const struct matrix *matrix, struct ids tests)
{
    double ms = 0;
    for (size_t i = 0; i < tests.count; i++) {
        const struct test *test = &matrix->tests.items[tests.items[i]];
        ms += fmax(LEAST_TEST_MS, test->cost_ms + test->setup_ms);
    }
    return ms;
}

struct ids balance_long_first(struct arena *arena, const double *ms, size_t count, double long_ms)
{
    struct scored_id *items = ARENA_ARRAY(arena, struct scored_id, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (struct scored_id){ i, ms[i] > long_ms ? ms[i] : 0 };
    scored_ids_sort(items, count);
    struct ids order = { 0 };
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(arena, &order, items[i].id);
    return order;
}

struct ids balance_cuts(struct arena *arena, const struct matrix *matrix, struct ids tests,
                        size_t parts)
{
    struct ids ends = { 0 };
    double left_ms = balance_tests_ms(matrix, tests), part_ms = 0;
    for (uint32_t i = 0; i < tests.count; i++) {
        double ms = balance_tests_ms(matrix, (struct ids){ tests.items + i, 1, 1 });
        size_t parts_left = parts - ends.count;
        if (part_ms > 0 && parts_left > 1 && part_ms + ms / 2 > left_ms / (double)parts_left) {
            LIST_PUSH(arena, &ends, i);
            left_ms -= part_ms;
            part_ms = 0;
        }
        part_ms += ms;
    }
    if (tests.count)
        LIST_PUSH(arena, &ends, (uint32_t)tests.count);
    return ends;
}
