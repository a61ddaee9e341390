/* build_mirror.h: one worker's stand-in for a build folder, for tests that run and write there. It
 * shares the programs and libraries, and has copies of the other files. */
#ifndef KILLRATE_WORKSPACE_BUILD_MIRROR_H
#define KILLRATE_WORKSPACE_BUILD_MIRROR_H

#include "base/error.h"
#include "workspace/watch.h"

struct build_mirror {
    const char *path;
    const char *shown; /* the build folder; NULL once that has changed */
    struct arena *arena;
    struct watch changes;
};

/* Makes it show `build` as it was built. Costs next to nothing if it does. */
bool build_mirror_show(struct build_mirror *mirror, const char *build, struct error *err);
void build_mirror_close(struct build_mirror *mirror);
/* Gives a program whose name differs from build to build the name `link`. */
bool build_link(const char *program, const char *link, struct error *err);

#endif
