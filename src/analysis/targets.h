/* targets.h: what a list of tests can cover: mutants that it catches, and lines that it runs.
 * Mutants with the very same catchers are one target, and so are lines with the same runners. */
#ifndef KILLRATE_ANALYSIS_TARGETS_H
#define KILLRATE_ANALYSIS_TARGETS_H

#include "analysis/catches.h"

struct targets {
    const struct matrix *matrix;
    const struct catches *catches;
    size_t count;
    size_t first_line;    /* the targets before it are mutants, the rest lines */
    uint32_t *size;       /* for each target: how many mutants or lines it stands for */
    struct ids *tests;    /* for each target: the voting tests that cover it */
    struct ids *of_test;  /* for each test: the targets that it covers */
    uint32_t *of_mutant;  /* for each mutant: its target, or NOT_FOUND if no test catches it */
    uint32_t *of_site;    /* for each mutant: the target of its line, or NOT_FOUND */
    struct ids voters;    /* the tests that can be chosen, in the order of their ids */
    uint32_t *precedence; /* for each test: its place in `voters`, which breaks ties */
    struct ids *users;    /* for each fixture: the voters that need it */
};

struct targets *targets_new(struct arena *arena, const struct matrix *matrix,
                            const struct catches *catches);
/* For each target, how many of the tests cover it. */
uint32_t *targets_covered(struct arena *arena, const struct targets *targets, struct ids tests);

#endif
