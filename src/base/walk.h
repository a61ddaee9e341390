/* walk.h: visits a path and all that is below it, by name, and a folder before what it holds. It
 * follows no link, except at a `top` that ends with a slash.
 *
 *     for (struct walk walk = { .top = folder }; walk_next(&walk);)
 */
#ifndef KILLRATE_BASE_WALK_H
#define KILLRATE_BASE_WALK_H

#include <fts.h>
#include <stdbool.h>
#include <sys/stat.h>

struct walk {
    const char *top;
    bool revisits; /* also visit each folder after what it holds, even a skipped one */

    /* The entry at hand, valid until the next call. */
    const char *path, *name;
    const char *below; /* the path from `top`; "" for `top` itself */
    const struct stat *info;
    size_t depth;   /* 0 for `top` */
    bool revisited; /* it is the second visit */
    int unread;     /* on the second visit, the errno of a folder that could not be listed */

    FTS *tree;
    FTSENT *entry;
};

/* False at the end, where it closes the walk. What has vanished is passed over. */
bool walk_next(struct walk *walk);
/* Does not enter the folder at hand. Fine on a file. */
void walk_skip(struct walk *walk);
/* For a walk that is left early. Fine on one that has ended. */
void walk_close(struct walk *walk);

#endif
