/* strays.h: where the tests of one row went on their mutant, and never on clean code. A cell stands
 * only while those functions do. No I/O. */
#ifndef KILLRATE_REUSE_STRAYS_H
#define KILLRATE_REUSE_STRAYS_H

#include "base/ids.h"

/* In place of a function: the run was not watched, so it may have entered any that it can name. */
#define STRAY_UNWATCHED 0
/* These stand for the two lists of a row with the same names. */
#define STRAY_TIDY 1
#define STRAY_ORDERED 2

struct stray {
    uint64_t function; /* its key */
    struct ids tests;
};

struct strays {
    struct stray *items;
    size_t count, capacity;
};

void strays_add(struct arena *arena, struct strays *strays, uint64_t function, uint32_t test);
/* As numbers, for the store. */
struct ids strays_pack(struct arena *arena, struct strays strays);
/* Borrows from `packed`. */
struct strays strays_unpack(struct arena *arena, struct ids packed);

#endif
