/* samples.h: the results of clean runs, until they are summed up in the matrix's tests. No I/O. */
#ifndef KILLRATE_ENGINE_SAMPLES_H
#define KILLRATE_ENGINE_SAMPLES_H

#include "engine/trial.h"

struct sample {
    struct result result;
    bool in_suite;
    bool crowded; /* another worker was running */
};

struct test_samples {
    LIST_OF(struct sample) runs;
    uint64_t fingerprint; /* of its trace alone */
};

struct times {
    double *items;
    size_t count, capacity;
};

struct samples {
    struct arena *arena;
    LIST_OF(struct test_samples) tests;
    LIST_OF(struct times) fixtures;
};

void samples_add(struct samples *samples, uint32_t test, struct sample sample);
void samples_add_fixture(struct samples *samples, struct matrix *matrix, const struct event *event);
/* Forgets the test's samples for which `unwanted` holds. */
void samples_drop(struct samples *samples, uint32_t test, bool (*unwanted)(const struct sample *));
size_t samples_count(const struct samples *samples, uint32_t test,
                     bool (*wanted)(const struct sample *));
/* Sets each test's tallies, clean outcome and costs, and each fixture's cost. */
void samples_sum_up(const struct samples *samples, struct matrix *matrix);

#endif
