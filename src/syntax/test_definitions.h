/* test_definitions.h: finds where a source file defines tests, and which ids may come from each.
 * Several runners give no line for a test, and none does for one that is inherited. No I/O. */
#ifndef KILLRATE_SYNTAX_TEST_DEFINITIONS_H
#define KILLRATE_SYNTAX_TEST_DEFINITIONS_H

#include "syntax/syntax.h"

struct test_definition {
    uint32_t first_line, last_line;
    /* Patterns for fnmatch. The second has the classes or groups around the test too. */
    const char *name, *whole_name;
    const struct test_spelling *spelling;
};

struct test_definitions {
    struct test_definition *items;
    size_t count, capacity;
};

/* None for Go and Rust, whose runners give every test its line. */
struct test_definitions test_definitions_find(struct arena *arena, const struct outline *outline);
/* 0 if no test with that id can come from it. Otherwise the more of the id it spells, the more. */
size_t test_definition_fit(struct arena *arena, const struct test_definition *definition,
                           const char *id);

#endif
