/* fixes.h: finds bug-fix commits in git, and where their files are today. */
#ifndef KILLRATE_CORPUS_FIXES_H
#define KILLRATE_CORPUS_FIXES_H

#include "base/project.h"
#include "formats/diff.h"

struct fix {
    const char *commit, *subject;
};

struct fixes {
    struct arena *arena;
    const struct project *project;
    LIST_OF(struct fix) all; /* newest first */
    bool shallow;            /* older commits may be missing */
    bool renames_known;
    struct strings renames; /* old path, new path, old path, ...; oldest first */
};

/* Fails with a next step outside a repository, and in one without commits. */
bool fixes_open(struct arena *arena, const struct project *project, struct fixes *fixes,
                struct error *err);
/* Adds the last `count` commits that touch the project and whose message matches the extended
 * regular expression, in any case. Leaves out merges, whose changes are those of other commits. */
bool fixes_find(struct fixes *fixes, const char *pattern, size_t count, struct error *err);
/* Adds that commit, whatever its message. */
bool fixes_name(struct fixes *fixes, const char *revision, struct error *err);
/* What it changed against its first parent, with paths from the project's root. */
bool fixes_diff(struct arena *arena, const struct fixes *fixes, struct fix fix, struct diff *diff,
                struct error *err);
/* Follows a file that no longer exists through its renames. The result may not exist either. */
bool fixes_follow(struct fixes *fixes, const char **path, struct error *err);

#endif
