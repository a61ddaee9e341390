/* rng.h: seeded random numbers, the same on every machine. Start with `{ seed }`. */
#ifndef KILLRATE_BASE_RNG_H
#define KILLRATE_BASE_RNG_H

#include "base/ids.h"

struct rng {
    uint64_t state;
};

uint64_t rng_next(struct rng *rng);
/* 0 to bound - 1. */
uint32_t rng_below(struct rng *rng, size_t bound);
void rng_shuffle(struct rng *rng, struct ids list);

#endif
