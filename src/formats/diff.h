/* diff.h: parses a unified diff, as diff -u, git diff and git format-patch write it. No I/O.
 * To turn one into a mutant's edits, see corpus/patch.h. */
#ifndef KILLRATE_FORMATS_DIFF_H
#define KILLRATE_FORMATS_DIFF_H

#include "base/error.h"
#include "base/text.h"

struct diff_line {
    char sign;         /* ' ', '-' or '+' */
    struct bytes text; /* without its LF; a CR before that stays */
    bool unended;      /* it is the last of its file, and has no line end */
};

struct diff_hunk {
    uint32_t old_start, old_count, new_start, new_count; /* as in the header */
    LIST_OF(struct diff_line) lines;
};

struct diff_file {
    /* Without git's "a/" and "b/". NULL for the side on which the file does not exist. */
    const char *old_path, *new_path;
    bool binary;
    LIST_OF(struct diff_hunk) hunks; /* none for a binary file, or a bare rename or mode change */
};

struct diff {
    const char *title; /* the Subject, or the first line of text before the files; may be NULL */
    LIST_OF(struct diff_file) files;
};

/* Skips text around the files, so a diff may have none. Bytes stay as they are, but a BOM and
 * UTF-16 are undone. Fails, with `name` and the line, on a hunk that differs from its header. */
bool diff_parse(struct arena *arena, const char *name, struct bytes text, struct diff *diff,
                struct error *err);
/* Makes it the diff that undoes the change. */
void diff_reverse(struct diff *diff);

#endif
