/* needed.h: the tests that must stay in the gate whatever their own verdicts. No I/O. */
#ifndef KILLRATE_ANALYSIS_NEEDED_H
#define KILLRATE_ANALYSIS_NEEDED_H

#include "model/matrix.h"

/* For each test: why it must stay, or NULL. */
const char **needed_reasons(struct arena *arena, const struct matrix *matrix);

#endif
