/* switch_memory.h: the switch. It is a file that killrate and every process of a switched build map
 * into memory. They find it through KILLRATE_SWITCH, in their own environment or in the one that an
 * ancestor started with, so a test that clears its environment turns nothing off. */
#ifndef KILLRATE_SWITCH_SWITCH_MEMORY_H
#define KILLRATE_SWITCH_SWITCH_MEMORY_H

#include "base/error.h"
#include "base/map.h"

/* The adapters read this as an array of 32-bit words. */
struct switch_memory_words {
    uint32_t mutant, counter; /* the active one; NOT_FOUND for none */
    uint32_t process;         /* the first that mapped it */
    uint32_t visits[];        /* for each counter */
};

struct switch_memory {
    struct switch_memory_words *words;
    size_t counters;
    const char *setting; /* for the environment */
};

bool switch_memory_open(struct arena *arena, const char *path, size_t counters,
                        struct switch_memory *memory, struct error *err);
/* Fine on one that is all zero. */
void switch_memory_close(struct switch_memory *memory);
/* Turns on one mutant, or none. */
void switch_memory_set(struct switch_memory *memory, uint32_t mutant, uint32_t counter);
/* Turns every mutant off, and starts counting from zero. */
void switch_memory_reset(struct switch_memory *memory);
uint32_t *switch_memory_copy_visits(struct arena *arena, const struct switch_memory *memory);

#endif
