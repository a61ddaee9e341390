/* other_files.h: the files that no test was seen to use, and what a change to one of them means. */
#ifndef KILLRATE_POLICY_OTHER_FILES_H
#define KILLRATE_POLICY_OTHER_FILES_H

#include "base/settings.h"
#include "policy/reach_file.h"

/* --affects-all and --affects-none. */
extern const struct option other_files_options[];

struct checkout_file {
    const char *path;   /* from the root, with ".." for one outside it */
    const char *commit; /* of a submodule; else NULL */
    bool untracked;
};

/* The files of the whole repository that git does not ignore, as they are now. */
struct checkout {
    struct arena *arena;
    const struct project *project;
    const char *affect_all, *affect_none; /* patterns, as for path_matches */
    LIST_OF(struct checkout_file) files;  /* by path */
    struct map paths;
};

bool checkout_read(struct arena *arena, const struct project *project,
                   const struct settings *settings, struct checkout *checkout, struct error *err);
/* Of the content and of whether it is executable; for a link, of its target's name. NULL if the
 * file is absent. */
const char *checkout_hash(const struct checkout *checkout, const char *path);

enum concern {
    CONCERN_NONE,      /* the user says so, or it is killrate's own */
    CONCERN_ALL,       /* every test, even where it is known which of them use it */
    CONCERN_UNKNOWN,   /* any test, unless it is known which of them use it */
    CONCERN_PRESENCE,  /* prose or code that a test would have to open, though it may be listed */
    CONCERN_TEST_FILE, /* by its name. A new one matters to no other, unless it has effects */
};

enum concern other_file_concern(const struct checkout *checkout, const struct reach_file *reach,
                                const char *path);
/* Changes when a file that `reach` lacks comes, goes, or is edited in a way that may matter. */
const char *other_files_hash(const struct checkout *checkout, const struct reach_file *reach);
/* Whether the runner loads the tests of several files into one process. */
bool runner_shares_process(const char *runner);

#endif
