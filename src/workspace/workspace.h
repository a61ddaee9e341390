/* workspace.h: one worker's copy of the project. It takes a mutant, and undoes what tests write. */
#ifndef KILLRATE_WORKSPACE_WORKSPACE_H
#define KILLRATE_WORKSPACE_WORKSPACE_H

#include "model/matrix.h"
#include "workspace/temp_root.h"
#include "workspace/watch.h"

struct workspace {
    const char *folder;   /* holds the rest; nothing cleans it, so builds and reports can go here */
    const char *top;      /* the copy of the project's `top` */
    const char *root;     /* the copy of the project's `root` */
    const char *temp;     /* the tests' TMPDIR, emptied by workspace_clean */
    struct strings env;   /* what every process of this worker gets */
    struct watch changes; /* on the copy */
    /* Set it for tools that compare times to the second: each write then gets a later second than
     * the file had, even if that lies ahead. Otherwise a write has the present time. */
    bool whole_seconds;
    bool in_use; /* a process still needs what it wrote, so nothing is undone for now */
    struct inventory *inventory;
};

/* `name` is its folder in the temporary root; `worker` goes into the environment. */
bool workspace_open(const struct temp_root *temp_root, const char *name, size_t worker,
                    struct workspace **workspace, struct error *err);
/* NULL is fine. The files go with the temporary root. */
void workspace_close(struct workspace *workspace);

/* Puts the mutant on disk in place of the one before; NULL gives the clean code. */
bool workspace_apply(struct workspace *workspace, const struct matrix *matrix,
                     const struct mutant *mutant, struct error *err);
/* Gives the file at `path` (from the root) this content from now on. `content` is borrowed. */
bool workspace_write(struct workspace *workspace, const char *path, struct bytes content,
                     struct error *err);
/* Accepts what has appeared or changed in the copy, as after a build in the tree. */
bool workspace_keep(struct workspace *workspace, struct error *err);
/* Undoes every other change to the copy, and empties `temp`. A kept file that was changed again
 * goes back to the project's, or is removed. Costs next to nothing if there was none. */
bool workspace_clean(struct workspace *workspace, struct error *err);
/* Whether workspace_clean may have anything to undo. */
bool workspace_is_touched(const struct workspace *workspace);
/* Fails if its disk is nearly full. */
bool workspace_check_room(const struct workspace *workspace, struct error *err);
/* Starts a watch on which files below the root are opened, by any process. */
struct watch workspace_watch_opens(struct arena *arena, const struct workspace *workspace);

#endif
