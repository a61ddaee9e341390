/* changes.h: what differs between a git REF and the files as they are now. The comparison starts at
 * the merge base of REF and HEAD, so what others added to REF since does not count. Commits, staged
 * and unstaged edits and untracked files all count; ignored files do not. */
#ifndef KILLRATE_CORPUS_CHANGES_H
#define KILLRATE_CORPUS_CHANGES_H

#include "base/project.h"
#include "model/matrix.h"

/* `old_count` lines from `old_first` became `count` lines from `first`. Lines count from 1. Where a
 * count is 0, its `first` is the line before the gap. */
struct change_hunk {
    uint32_t old_first, old_count, first, count;
};

enum change_kind { CHANGE_EDITED, CHANGE_ADDED, CHANGE_DELETED, CHANGE_RENAMED };

struct file_change {
    enum change_kind kind;
    const char *path;     /* from the project's root; starts with "../" for a file outside it */
    const char *old_path; /* differs from `path` only for a renamed file */
    bool whole;           /* added, deleted or binary: every line counts, whatever the hunks say */
    LIST_OF(struct change_hunk) hunks; /* in order; none if only the name or mode changed */
};

struct changes {
    const char *base;                  /* the commit that was compared with */
    LIST_OF(struct file_change) files; /* by path */
    struct map paths;                  /* from `path` to its place in `files` */
};

/* Fails with a next step outside a repository, on an unknown `ref`, and if no merge base can be
 * found, as in a shallow clone. */
bool changes_since(struct arena *arena, const struct project *project, const char *ref,
                   struct changes *changes, struct error *err);
/* NULL if the file at `path` is as it was. */
const struct file_change *changes_find(const struct changes *changes, const char *path);
/* Whether any of today's lines `first` to `last` is new or changed, or borders on removed lines.
 * `change` may be NULL. */
bool change_touches(const struct file_change *change, uint32_t first, uint32_t last);
/* Whether one of the mutant's edits is on such a line. */
bool changes_touch_mutant(const struct changes *changes, const struct matrix *matrix,
                          const struct mutant *mutant);
/* The file as it was at the base. Empty for an added file. */
bool changes_old_content(struct arena *arena, const struct project *project,
                         const struct changes *changes, const struct file_change *change,
                         struct bytes *content, struct error *err);

#endif
