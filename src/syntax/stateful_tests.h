/* stateful_tests.h: finds the JavaScript tests that look at something which outlives them in their
 * file: a promise, a mock's calls, or a variable that a callback sets. Once a test has run, such a
 * test may pass whatever the code does. No I/O. */
#ifndef KILLRATE_SYNTAX_STATEFUL_TESTS_H
#define KILLRATE_SYNTAX_STATEFUL_TESTS_H

#include "syntax/language.h"

struct stateful_tests {
    struct strings titles, other_titles;
    bool any_untitled; /* one of them has a title that the source does not spell out */
};

struct stateful_tests stateful_tests_find(struct arena *arena, const struct language *language,
                                          struct bytes source);
/* Whether the test with that id may be one of them. */
bool stateful_tests_hold(const struct stateful_tests *tests, const char *id);

#endif
