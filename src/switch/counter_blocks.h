/* counter_blocks.h: gives each switched file a range of counters. Their numbers stand in its text,
 * so a build tool's cache serves only for a file that has the same range as last time. No I/O. */
#ifndef KILLRATE_SWITCH_COUNTER_BLOCKS_H
#define KILLRATE_SWITCH_COUNTER_BLOCKS_H

#include "base/ids.h"

struct counter_block {
    uint32_t needed;
    uint32_t first, size; /* as they were last time, or 0 and 0; then as they are now */
};

/* Keeps each block that is large enough, and puts the others after those. If that would leave more
 * counters unused than used, all are placed anew. Returns the number of counters. */
uint32_t counter_blocks_place(struct counter_block *blocks, size_t count);

#endif
