/* reports.h: finds the report files that one run wrote, and never those of an earlier run. */
#ifndef KILLRATE_RUNNERS_COMMON_REPORTS_H
#define KILLRATE_RUNNERS_COMMON_REPORTS_H

#include "base/map.h"
#include "base/text.h"

struct reports {
    const char *folder, *pattern;
    struct map old; /* the files as they stood before the run */
};

/* Call it before the run. `pattern` counts from `folder`, and may hold "**" for any folders. Old
 * reports below `disposable` (may be NULL) are removed, since some tools do not overwrite them. */
struct reports reports_before(struct arena *arena, const char *folder, const char *pattern,
                              const char *disposable);
/* The files that were written since, sorted. `stale` gets the number of the others. */
struct strings reports_after(struct arena *arena, const struct reports *reports, size_t *stale);

#endif
