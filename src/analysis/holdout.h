/* holdout.h: how well a way of choosing does on mutants that it did not see. The mutants are dealt
 * into folds; for each, a list is chosen from the others and tried on it. Shares are of the mutants
 * that the whole suite catches, and NAN where there is nothing to measure. Seeded. No I/O. */
#ifndef KILLRATE_ANALYSIS_HOLDOUT_H
#define KILLRATE_ANALYSIS_HOLDOUT_H

#include "analysis/select.h"

/* What is held out together. */
enum split {
    SPLIT_SITE,     /* the mutants of one line; a mutant without a place stands alone */
    SPLIT_FUNCTION, /* those of one function: like a bug in code that had no mutants */
    SPLIT_COUNT,
};

/* Of random lists: the mean, and the range that holds nine in ten of them. */
struct band {
    double mean, low, high;
};

struct shares {
    size_t mutants;
    double caught[METHOD_COUNT]; /* METHOD_REACH is NAN where lines are not traced */
    struct band random;
    /* Our list and the random ones, each together with the goal's `staying`. */
    double gate;
    struct band random_gate;
};

struct holdout {
    size_t folds; /* 0 if the mutants cannot be split this way */
    struct shares all;
    struct shares narrow; /* those with at most holdout_narrow_catchers */
};

/* The other methods get the pins too, and may spend what our list does. The current gate plays no
 * part, since it may have been chosen from the very mutants that are held out. */
struct holdout holdout_measure(const struct selector *selector, const struct goal *goal,
                               enum split split);
/* Two, or a hundredth of the voting tests if that is more. */
size_t holdout_narrow_catchers(const struct selector *selector);

/* Detection against time, as tests are added in the order in which `select` values them. */
struct curve_point {
    double cost;     /* milliseconds, or tests where they are not timed */
    double in_sight; /* the share caught of the mutants that the order was made from: flatters */
    double held_out; /* the share caught of mutants held out by site */
    struct band random;
};

/* `count` points (at least 2) from no cost to the whole suite's, closer together at the start. */
struct curve_point *holdout_curve(struct arena *arena, const struct selector *selector,
                                  size_t count);

#endif
