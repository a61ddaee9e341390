/* form_checks.h: tests that check how the source is written, as by running a formatter or a linter.
 * They would fail on a mutant's spelling, so they get the mutant's programs and the clean sources.
 *
 * A test is such a check if it passes on clean code, and fails once each source file ends with a
 * badly written function that nothing calls. Only a test that fails on the switched build's clean
 * code is put to that question, since the switched sources hold every mutant's spelling. */
#ifndef KILLRATE_RUNNERS_NATIVE_FORM_CHECKS_H
#define KILLRATE_RUNNERS_NATIVE_FORM_CHECKS_H

#include "runners/native/run.h"

/* As run_case, in a turn of its own. A form check sees the clean sources. */
bool form_checks_run_case(const struct run *run, uint32_t place, struct limit limit,
                          struct event *result, struct error *err);
/* Takes in a result that came in another way. No such check passes on the switched sources. */
void form_checks_note(const struct run *run, uint32_t place, enum outcome outcome);

#endif
