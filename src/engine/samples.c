#include "engine/samples.h"

#include <math.h>

void samples_add(struct samples *samples, uint32_t test, struct sample sample)
{
    while (samples->tests.count <= test)
        LIST_PUSH(samples->arena, &samples->tests, (struct test_samples){ .fingerprint = 0 });
    sample.result.detail = arena_strdup(samples->arena, sample.result.detail);
    if (sample.result.outcome != OUTCOME_UNKNOWN)
        LIST_PUSH(samples->arena, &samples->tests.items[test].runs, sample);
}

void samples_add_fixture(struct samples *samples, struct matrix *matrix, const struct event *event)
{
    uint32_t t = map_get(&matrix->test_ids, event->test);
    if (t == NOT_FOUND)
        return;
    uint32_t fixture = matrix_add_fixture(matrix, event->name);
    while (samples->fixtures.count <= fixture)
        LIST_PUSH(samples->arena, &samples->fixtures, (struct times){ 0 });
    if (event->ms > 0)
        LIST_PUSH(samples->arena, &samples->fixtures.items[fixture], event->ms);
    struct ids *needed = &matrix->tests.items[t].fixtures;
    if (!ids_contain(*needed, fixture)) {
        LIST_PUSH(matrix->arena, needed, fixture);
        ids_sort(needed);
    }
}

void samples_drop(struct samples *samples, uint32_t test, bool (*unwanted)(const struct sample *))
{
    struct test_samples *own = &samples->tests.items[test];
    size_t kept = 0;
    for (size_t i = 0; i < own->runs.count; i++)
        if (!unwanted(&own->runs.items[i]))
            own->runs.items[kept++] = own->runs.items[i];
    own->runs.count = kept;
}

size_t samples_count(const struct samples *samples, uint32_t test,
                     bool (*wanted)(const struct sample *))
{
    const struct test_samples *own = &samples->tests.items[test];
    size_t count = 0;
    for (size_t i = 0; i < own->runs.count; i++)
        count += wanted(&own->runs.items[i]);
    return count;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median(struct times times)
{
    if (!times.count)
        return NAN;
    sort_items(times.items, times.count, sizeof(double), compare_times);
    return (times.items[times.count / 2] + times.items[(times.count - 1) / 2]) / 2;
}

static void sum_up_test(struct arena *scratch, const struct test_samples *own, struct test *test)
{
    /* Times alone are traced and cold, so they count only where there are no others. */
    struct times in_suite = { 0 }, alone = { 0 };
    test->alone = test->suite = (struct tally){ 0 };
    test->clean_outcome = OUTCOME_UNKNOWN;
    test->clean_detail = NULL;
    for (size_t i = 0; i < own->runs.count; i++) {
        const struct sample *sample = &own->runs.items[i];
        enum outcome outcome = sample->result.outcome;
        struct tally *tally = sample->in_suite ? &test->suite : &test->alone;
        tally->passed += outcome == OUTCOME_PASS;
        tally->skipped += outcome == OUTCOME_SKIP;
        tally->failed += outcome_catches(outcome);
        if (outcome_catches(outcome) && !test->clean_outcome) {
            test->clean_outcome = outcome;
            test->clean_detail = sample->result.detail;
        }
        struct times *times = sample->in_suite ? &in_suite : &alone;
        if (!isnan(sample->result.ms))
            LIST_PUSH(scratch, times, sample->result.ms);
    }
    test->cost_ms = median(in_suite.count ? in_suite : alone);
}

void samples_sum_up(const struct samples *samples, struct matrix *matrix)
{
    struct arena *scratch = arena_new();
    for (size_t f = 0; f < samples->fixtures.count; f++)
        matrix->fixtures.items[f].cost_ms = fmax(0, median(samples->fixtures.items[f]));
    for (size_t t = 0; t < samples->tests.count; t++) {
        struct test *test = &matrix->tests.items[t];
        sum_up_test(scratch, &samples->tests.items[t], test);
        test->setup_ms = 0;
        for (size_t i = 0; i < test->fixtures.count; i++)
            test->setup_ms += matrix->fixtures.items[test->fixtures.items[i]].cost_ms;
    }
    arena_free(scratch);
}
