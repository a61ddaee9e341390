/* short_stack.h: endless recursion takes seconds to fill Go's stack of a gigabyte, and would pass
 * for a hang. So a test of the switched build gets a short stack. One that overflows it runs again
 * with the whole stack, unless the mutant has filled that too and the test is known to need little.
 */
#ifndef KILLRATE_RUNNERS_NATIVE_SHORT_STACK_H
#define KILLRATE_RUNNERS_NATIVE_SHORT_STACK_H

#include "runners/native/run.h"

/* Whether the test at that place in the catalog is to get it. */
bool short_stack_applies(const struct run *run, uint32_t place);
void short_stack_give(struct execution *execution);
/* Takes a result that the test had with the short stack. */
void short_stack_note(const struct run *run, uint32_t place, enum outcome outcome);
/* After an overflow: whether the result stands. If not, stretches the limit for the whole stack. */
bool short_stack_settles(const struct run *run, uint32_t place, const struct execution *execution,
                         struct limit *limit);
/* Takes the execution with the whole stack that followed. */
void short_stack_note_whole(const struct run *run, uint32_t place,
                            const struct execution *execution);

#endif
