/* survivors.h: the mutants that no voting test catches, by function and line, with the most
 * telling first. No I/O. */
#ifndef KILLRATE_ANALYSIS_SURVIVORS_H
#define KILLRATE_ANALYSIS_SURVIVORS_H

#include "analysis/ranking.h"

enum survivor_kind {
    SURVIVOR_UNNOTICED,
    SURVIVOR_UNREACHED,
    SURVIVOR_FROZEN, /* a frozen test catches it */
    SURVIVOR_KIND_COUNT,
};

/* Those of one function, or of one file outside its functions. */
struct survivor_group {
    const char *file, *function; /* may be NULL */
    struct ids mutants;          /* those of a line are together */
    size_t tried;                /* all of its mutants that are caught, survived or unreached */
    size_t unnoticed;
    size_t blunt_unnoticed, blunt_caught;
};

struct survivors {
    LIST_OF(struct survivor_group) groups;
    size_t counts[SURVIVOR_KIND_COUNT];
};

/* SURVIVOR_KIND_COUNT for a mutant that has neither survived nor is unreached. */
enum survivor_kind survivor_kind(const struct ranking *ranking, uint32_t mutant);
const char *survivor_kind_name(enum survivor_kind kind);
/* Whether tests run the function, and catch none of its blunt mutants. */
bool survivor_group_is_unchecked(const struct survivor_group *group);
/* Unchecked functions come first, then those with most unnoticed mutants, weighted by their share.
 * A function's lines follow the same rule. */
struct survivors survivors_find(struct arena *arena, const struct ranking *ranking);

#endif
