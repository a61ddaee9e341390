/* calibrate.h: the two measurements of a draft: the suite alone, then with the candidates. Neither
 * touches the user's store. */
#ifndef KILLRATE_DRAFT_CALIBRATE_H
#define KILLRATE_DRAFT_CALIBRATE_H

#include "draft/subject.h"
#include "runners/runner.h"

struct calibration {
    struct arena *arena;
    const struct subject *subject;
    const struct runner *runner;
    const struct settings *settings; /* see measure_declare and sandbox_options */
    struct progress *progress;
};

/* Forgets the options that narrow or spread a run, which a config may hold for other commands. */
void calibrate_clear_scope(struct settings *settings);
/* The mutants on the patch's lines that the suite does not catch, as places in the subject's
 * matrix. */
bool calibrate_survivors(const struct calibration *calibration, struct ids *survivors,
                         struct error *err);
/* Measures the suite and the candidates that are left, in a sandboxed killrate. */
bool calibrate_candidates(const struct calibration *calibration, struct candidates *candidates,
                          struct matrix **matrix, struct error *err);

#endif
