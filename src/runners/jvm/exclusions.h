/* exclusions.h: for the gate, the tests that a build tool's filter can leave out without taking a
 * wanted test along, and those that ran. */
#ifndef KILLRATE_RUNNERS_JVM_EXCLUSIONS_H
#define KILLRATE_RUNNERS_JVM_EXCLUSIONS_H

#include "base/map.h"
#include "runners/common/own_command.h"

/* A test's id in parts. */
struct exclusion {
    const char *id;         /* "shop.CartTest$Inner#total(int)" or "shop.CartTest#total[2]" */
    const char *class_path; /* "shop/CartTest$Inner" */
    const char *name;       /* "total" */
    const char *filter;     /* what the tool calls it: "total" or "total[2]" */
    bool unique_name; /* no other method of its outermost class, or of one in that, has the name */
};

struct test_source {
    const char *path, *text; /* the text is read on demand */
};

struct exclusions {
    const struct gate *gate;
    LIST_OF(struct test_source) sources; /* and the POMs */
    LIST_OF(struct exclusion) chosen;
    struct map ran;
};

struct exclusions exclusions_open(const struct gate *gate);
/* Whether one of the sources whose path has that ending holds the text. */
bool exclusions_sources_mention(const struct exclusions *exclusions, const char *ending,
                                const char *text);
/* Sets `chosen`. With `by_class`, the filter can only name whole classes. */
void exclusions_choose(struct exclusions *exclusions, bool by_class);
/* Adds a test to the gate's result, by the tool's names for it. `method` is "" for the class.
 * `outer` (may be NULL) is the class that was run, which may have inherited a nested one. */
void exclusions_note_run(struct exclusions *exclusions, const char *outer, const char *class_name,
                         const char *method, bool failed);
/* Adds the chosen tests that did not run to the gate's result. */
void exclusions_close(const struct exclusions *exclusions);

#endif
