/* embedded.h: the adapters, queries and page files that the build puts into the binary. */
#ifndef KILLRATE_BASE_EMBEDDED_H
#define KILLRATE_BASE_EMBEDDED_H

#include "base/error.h"
#include "base/text.h"

struct embedded_file {
    const char *path; /* as in the source tree: "adapters/python/killrate_adapter/forks.py" */
    struct bytes content;
};

/* Ends with a row that has no path. */
extern const struct embedded_file embedded_files[];

/* The file must exist. */
struct bytes embedded_get(const char *path);
/* Writes the files below the embedded folder `from` into the folder `to`. */
bool embedded_unpack(const char *from, const char *to, struct error *err);

#endif
