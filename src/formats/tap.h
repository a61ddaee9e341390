/* tap.h: reads TAP up to version 14, also several streams one after the other, and among other
 * output.
 *
 * Every point is a case, and subtests come before their parent. SKIP and TODO make a skip, whether
 * ok or not. A case's fields are the top-level keys of its YAML block ("code", "failureType"), and
 * "number", its number as written or counted. Closing fails on a missing plan, a count that differs
 * from the plan, and "Bail out!". */
#ifndef KILLRATE_FORMATS_TAP_H
#define KILLRATE_FORMATS_TAP_H

#include "formats/results.h"

/* Lines that are indented further are not read as TAP. */
enum { TAP_DEPTH_LIMIT = 64 };

/* `name` stands for the stream in messages. */
struct results *tap_open(const char *name, struct results_sink sink);

#endif
