#include "base/rng.h"

/* SplitMix64. */
uint64_t rng_next(struct rng *rng)
{
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

uint32_t rng_below(struct rng *rng, size_t bound)
{
    return (uint32_t)((rng_next(rng) >> 32) * bound >> 32);
}

void rng_shuffle(struct rng *rng, struct ids list)
{
    for (size_t left = list.count; left > 1; left--) {
        uint32_t other = rng_below(rng, left), last = list.items[left - 1];
        list.items[left - 1] = list.items[other];
        list.items[other] = last;
    }
}
