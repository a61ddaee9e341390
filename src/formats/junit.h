/* junit.h: reads JUnit XML of any dialect. It counts elements and ignores the totals in headers.
 *
 * In a case, <error> beats <failure>, which beats a skip. A case's fields are its attributes, and
 * "type" from its <error> or <failure>. A report without cases is no error here. */
#ifndef KILLRATE_FORMATS_JUNIT_H
#define KILLRATE_FORMATS_JUNIT_H

#include "formats/results.h"

/* `name` stands for the report in messages. */
struct results *junit_open(const char *name, struct results_sink sink);

#endif
