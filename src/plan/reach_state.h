/* reach_state.h: the traces behind reach.h, for reach.c and reach_describe.c alone. */
#ifndef KILLRATE_PLAN_REACH_STATE_H
#define KILLRATE_PLAN_REACH_STATE_H

#include "plan/reach.h"

enum touched {
    TOUCHED_LINES,
    TOUCHED_SITES,
    TOUCHED_LOADED,
    TOUCHED_USED,
    TOUCHED_READ,
    TOUCHED_COUNT
};

/* Whose trace it is. The owners are numbered: each test alone, each test within the suite, and then
 * the loading of each group of tests. */
struct trace_owner {
    struct ids touched[TOUCHED_COUNT];
    size_t indexed[TOUCHED_COUNT]; /* so many at the start of each list are sorted and indexed */
    struct ids body_lines, shared_lines;
    bool anything, spawns, idle, told_reads, reads_any, changed;
};

struct file_reach {
    struct ids lines; /* by line number: its index in the matrix's lines, plus 1 */
    bool is_code;
};

struct test_reach {
    enum trace_quality quality;
    uint32_t group; /* the owner that stands for the loading of its file */
};

struct reach {
    struct matrix *matrix;
    struct arena *arena, *described;
    struct abilities can;
    struct bitset switched;
    const struct ids *unlinked;
    LIST_OF(struct trace_owner) owners;
    struct map groups, constants;
    uint32_t every_loading, rough_loading;
    struct file_reach *files;
    struct test_reach *tests;
    /* For each line, site, file and constant, the owners that touched it. */
    LIST_OF(struct ids) owners_of[TOUCHED_COUNT];
    struct ids unbounded, read_any;
    bool changed, undescribed;
};

uint32_t reach_owner_of_test(const struct reach *reach, uint32_t t, enum trace_quality quality);
struct ids reach_owners_of(const struct reach *reach, enum touched kind, uint32_t thing);
/* Adds the owners that executed the mutant's site. False if the trace cannot tell. */
bool reach_add_executors(const struct reach *reach, uint32_t m, struct bitset owners);
/* The owners that the mutant may affect. False if that may be any. */
bool reach_add_affected(const struct reach *reach, uint32_t m, struct bitset owners);
bool reach_holds_test(const struct reach *reach, struct bitset owners, uint32_t t);

#endif
