/* temp_root.h: the run's temporary folder, with a pristine copy of the project in it. */
#ifndef KILLRATE_WORKSPACE_TEMP_ROOT_H
#define KILLRATE_WORKSPACE_TEMP_ROOT_H

#include "base/project.h"

struct temp_root {
    const struct project *project;
    const char *path;     /* outside the project; runners may keep files that workers share here */
    const char *pristine; /* the copy of `project->top` that workspaces are made from */
    int lock;
};

/* Also removes the folders that killed runs left. */
bool temp_root_open(struct arena *arena, const struct project *project, struct temp_root *temp_root,
                    struct error *err);
/* The same, with the same path on each run on the project unless another run has it. */
bool temp_root_open_as_before(struct arena *arena, const struct project *project,
                              struct temp_root *temp_root, struct error *err);
/* Adds the pristine copy: without caches, with dependency folders as links, and with a git folder
 * of its own. Links into the project point into the copy. */
bool temp_root_copy_project(struct arena *arena, struct temp_root *temp_root, struct error *err);
/* Fine on one that is all zero. */
void temp_root_close(struct temp_root *temp_root);

/* Copies a file, link or folder as it is, with modes and times. `to` must not exist. */
bool copy_verbatim(const char *from, const char *to, struct error *err);

#endif
