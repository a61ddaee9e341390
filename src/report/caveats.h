/* caveats.h: the limits of a measurement, in words. No I/O. */
#ifndef KILLRATE_REPORT_CAVEATS_H
#define KILLRATE_REPORT_CAVEATS_H

#include "analysis/ranking.h"
#include "report/statement.h"

/* With fewer mutants, good tests often look like tautologies. */
enum { SMALL_CORPUS = 200 };

struct mutated_files {
    struct strings with;
    struct strings without; /* source files, and others that tests execute */
};

struct mutated_files mutated_files_of(struct arena *arena, const struct matrix *matrix);
/* Those that any measurement has: the corpus, the repeats, the machine and the audit. */
struct statements caveats_usual(struct arena *arena, const struct ranking *ranking);
/* Those that only some have. */
struct statements caveats_unusual(struct arena *arena, const struct ranking *ranking);

#endif
