/* merged_doctests.h: finds the doctests that rustdoc compiled into one program, which is many times
 * quicker than a program for each. Such a program runs the one that a variable names. */
#ifndef KILLRATE_RUNNERS_NATIVE_MERGED_DOCTESTS_H
#define KILLRATE_RUNNERS_NATIVE_MERGED_DOCTESTS_H

#include "base/error.h"
#include "base/map.h"
#include "base/text.h"

struct merged_doctest {
    const char *program;
    const char *setting; /* "NAME=value" */
};

struct merged_doctests {
    LIST_OF(struct merged_doctest) all;
    struct map places; /* by rustdoc's name */
};

/* Reads what adapters/cargo/doctest.sh left in the folder. */
bool merged_doctests_read(struct arena *arena, const char *folder, struct merged_doctests *merged,
                          struct error *err);

#endif
