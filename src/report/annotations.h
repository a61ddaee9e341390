/* annotations.h: warnings on tautologies and survivors, each at its line, for CI services. */
#ifndef KILLRATE_REPORT_ANNOTATIONS_H
#define KILLRATE_REPORT_ANNOTATIONS_H

#include <stdio.h>

#include "analysis/ranking.h"

enum annotation_kind { ANNOTATION_TAUTOLOGY, ANNOTATION_SURVIVOR, ANNOTATION_KINDS };

struct annotation {
    enum annotation_kind kind;
    const char *id;   /* the test's or the mutant's */
    const char *file; /* from the repository's root; may be NULL */
    uint32_t line;    /* 0 if not known */
    const char *message;
};

struct annotations {
    struct annotation *items;
    size_t count, capacity;
};

/* For those of `tests` that are tautologies, and then for `survivors`.
 * `folder` leads from the repository's root to the project's. */
struct annotations annotations_of(struct arena *arena, const struct ranking *ranking,
                                  struct ids tests, struct ids survivors, const char *folder);
/* For every tautology, and every mutant that tests ran and did not catch. */
struct annotations annotations_of_all(struct arena *arena, const struct ranking *ranking,
                                      const char *folder);
/* Prints the first of them all as GitHub Actions warnings. */
void annotations_print(FILE *out, const struct ranking *ranking, const char *folder);

#endif
