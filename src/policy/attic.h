/* attic.h: moves a property out of a bench's source, into a module that stands by itself. No I/O.
 */
#ifndef KILLRATE_POLICY_ATTIC_H
#define KILLRATE_POLICY_ATTIC_H

#include "base/error.h"
#include "base/text.h"

#define BENCH_ATTIC "bench/attic"

enum attic_result {
    ATTIC_MOVED,
    ATTIC_ABSENT, /* the source does not mention it */
    ATTIC_BOUND,  /* other code uses it, or it is not one plain definition: it must stay */
};

struct attic_move {
    enum attic_result result;
    struct bytes rest; /* the source without it; its imports and helpers stay there too */
    struct bytes
        module; /* it, with its comments, decorators, and the imports and helpers it needs */
};

bool attic_move(struct arena *arena, struct bytes source, const char *property,
                struct attic_move *move, struct error *err);

#endif
