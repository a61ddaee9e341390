/* cargo_places.h: the file and the line of each Rust test. Its id has only its target's root. */
#ifndef KILLRATE_RUNNERS_NATIVE_CARGO_PLACES_H
#define KILLRATE_RUNNERS_NATIVE_CARGO_PLACES_H

#include "runners/native/toolchain.h"

/* Asks the program, whose ids start with `prefix`. A test keeps its place if the program does not
 * tell, as before Rust 1.70, or if it is written outside the project. */
bool cargo_place_tests(const struct build *build, struct catalog *catalog, uint32_t program,
                       const char *prefix, struct error *err);

#endif
