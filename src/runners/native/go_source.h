/* go_source.h: finds the tests in a Go test file, by the rules of `go test`. No I/O. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_SOURCE_H
#define KILLRATE_RUNNERS_NATIVE_GO_SOURCE_H

#include "base/text.h"

struct go_test {
    const char *name;
    uint32_t line;
};

struct go_tests {
    struct go_test *items;
    size_t count, capacity;
};

/* Tests, fuzz tests, and examples with an output. */
struct go_tests go_source_tests(struct arena *arena, const char *source);

#endif
