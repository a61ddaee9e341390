/* view.h: one worker's stand-in for a build folder, for tests that run and write there. It shares
 * the programs and libraries, and has copies of the other files. */
#ifndef KILLRATE_COMPILED_VIEW_H
#define KILLRATE_COMPILED_VIEW_H

#include "base/error.h"
#include "engine/watch.h"

struct view {
    const char *path;
    const char *shown; /* the build folder; NULL once that has changed */
    struct arena *arena;
    struct watch changes;
};

/* Makes it show `build` as it was built. Costs next to nothing if it does. */
bool view_show(struct view *view, const char *build, struct error *err);
void view_close(struct view *view);

#endif
