/* candidate.h: splits a drafter's reply into candidate tests that stand alone. No I/O. */
#ifndef KILLRATE_DRAFT_CANDIDATE_H
#define KILLRATE_DRAFT_CANDIDATE_H

#include "base/ids.h"
#include "syntax/python_module.h"

enum drop {
    DROP_NONE,
    DROP_CUT_OFF,
    DROP_CONTRACT,
    DROP_CANNOT_IMPORT,
    DROP_FAILS_ON_CLEAN,
    DROP_FLAKY,
    DROP_NOT_RUN,
    DROP_KILLS_NOTHING,
    DROP_COUNT,
};

struct candidate {
    const char *name;
    uint32_t statement; /* its place in the reply's module */
    struct ids needs;   /* that, and the imports, constants and helpers that it uses; sorted */
    enum drop drop;
    const char *rule;   /* the rule of the contract that it breaks, or NULL */
    const char *detail; /* why it was dropped */
    /* From the calibration: places in its matrix. */
    const char *file;        /* where it was put, from the root */
    struct ids tests;        /* one for each set of parameters */
    struct ids kills;        /* mutants */
    struct ids new_kills;    /* among those, the mutants that no test of the suite kills */
    struct strings outranks; /* tests of the suite */
    uint32_t best;           /* the best ranked of `tests` */
};

struct candidates {
    struct python_module module;
    LIST_OF(struct candidate) all;
    bool bench;
};

/* The code in a reply: its fenced Python blocks, or all of it where it has none. */
char *reply_code(struct arena *arena, const char *reply);
/* Finds the tests (for a bench, the properties) in `reply`. With `cut_off`, its end is missing. */
bool candidates_read(struct arena *arena, struct syntax *syntax, const char *reply, bool bench,
                     bool cut_off, struct candidates *candidates, struct error *err);
/* Whether the runner would take a function of that name for a test. */
bool candidates_name_fits(const struct candidates *candidates, const char *name);
size_t candidates_left(const struct candidates *candidates);
/* A module of those statements. */
char *candidates_source(struct arena *arena, const struct candidates *candidates,
                        struct ids statements);
/* What the candidates that were not dropped need, as places and as a module. */
struct ids candidates_kept_statements(struct arena *arena, const struct candidates *candidates);
char *candidates_kept_source(struct arena *arena, const struct candidates *candidates);

/* The first reason stays. */
void candidate_drop(struct candidate *candidate, enum drop drop, const char *detail);
const char *drop_name(enum drop drop);

#endif
