/* reading.h: turns one outing into results that can be believed. What cannot be is left out, and
 * so is unknown. No I/O. */
#ifndef KILLRATE_RUNNERS_COMMAND_READING_H
#define KILLRATE_RUNNERS_COMMAND_READING_H

#include "runners/command/recipe.h"

/* Reports the results of a run of the whole suite to the job, and returns how many of the job's
 * tests got none. */
size_t reading_report_suite(const struct recipe *recipe, const struct outing *outing,
                            const struct matrix *matrix, const struct job *job);
/* Reports the result, if any, of a run of only `test`. */
void reading_report_lone(const struct recipe *recipe, const struct outing *outing,
                         const struct sighting *test, const struct job *job);

#endif
