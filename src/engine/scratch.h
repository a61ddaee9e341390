/* scratch.h: the run's temporary folder, with a pristine copy of the project in it. */
#ifndef KILLRATE_ENGINE_SCRATCH_H
#define KILLRATE_ENGINE_SCRATCH_H

#include "base/project.h"

struct scratch {
    const struct project *project;
    const char *path;     /* outside the project; runners may keep files that workers share here */
    const char *pristine; /* the copy of `project->top` that workspaces are made from */
    int lock;
};

/* Also removes the folders that killed runs left. */
bool scratch_open(struct arena *arena, const struct project *project, struct scratch *scratch,
                  struct error *err);
/* Adds the pristine copy: without caches, with dependency folders as links, and with a git folder
 * of its own. Links into the project point into the copy. */
bool scratch_copy_project(struct arena *arena, struct scratch *scratch, struct error *err);
/* Fine on one that is all zero. */
void scratch_close(struct scratch *scratch);

/* Copies a file, link or folder as it is, with modes and times. `to` must not exist. */
bool copy_verbatim(const char *from, const char *to, struct error *err);

#endif
