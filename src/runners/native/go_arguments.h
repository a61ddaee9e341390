/* go_arguments.h: sorts the user's arguments as `go test` does. No I/O. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_ARGUMENTS_H
#define KILLRATE_RUNNERS_NATIVE_GO_ARGUMENTS_H

#include "base/text.h"

struct go_arguments {
    struct strings patterns;          /* of packages */
    struct strings flags;             /* each of Go's own is one word with its value */
    struct strings listing_flags;     /* those that decide which files a package has */
    struct strings program_arguments; /* from -args on */
    const char *skip;                 /* the value of -skip; may be NULL */
    bool has_run, has_overlay;
    bool one_command; /* a second command would overwrite or leave out a part of the result */
};

struct go_arguments go_arguments_sort(struct arena *arena, struct strings words);

#endif
