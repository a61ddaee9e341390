/* reach_build.h: makes reach.txt from the traces in a matrix. */
#ifndef KILLRATE_POLICY_REACH_BUILD_H
#define KILLRATE_POLICY_REACH_BUILD_H

#include "base/settings.h"
#include "model/matrix.h"
#include "policy/batch.h"
#include "policy/reach_file.h"

struct reach_source {
    const struct project *project; /* its files must be as the matrix knew them */
    const struct settings *settings;
    const struct matrix *matrix;
    struct ids demoted;
};

/* Adds the file to the batch. `unknown` gets the demoted tests whose reach it lacks. */
bool reach_build(struct batch *batch, struct reach_source source, struct ids *unknown,
                 struct error *err);

#endif
