/* build_key.h: a hash of what decides whether a piece of the product's code compiles, besides its
 * own text. Tests and the bodies of other functions have no part in it. */
#ifndef KILLRATE_REUSE_BUILD_KEY_H
#define KILLRATE_REUSE_BUILD_KEY_H

#include "reuse/scope.h"

struct build_keys {
    struct reuse_scope scope; /* with `code`, and with the run's conditions in its matrix */
    uint64_t common;          /* 0 until a key is asked for */
};

/* For struct last_build_source. `context` is a struct build_keys. */
uint64_t build_key_of_line(void *context, uint32_t file, uint32_t line);

#endif
