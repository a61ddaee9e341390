/* build_errors.h: knows the error messages of compilers and linkers in a command's output. No I/O.
 */
#ifndef KILLRATE_RUNNERS_COMMAND_BUILD_ERRORS_H
#define KILLRATE_RUNNERS_COMMAND_BUILD_ERRORS_H

#include "base/text.h"

/* The first such line of `output`, or NULL. A kind of message that `clean_output` has too does not
 * count, since tests may check that something fails to compile. */
const char *build_error_in(struct arena *arena, const char *output, const char *clean_output);

#endif
