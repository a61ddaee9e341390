/* stage.h: puts candidates among the project's tests, in the engine's copies only. */
#ifndef KILLRATE_DRAFT_STAGE_H
#define KILLRATE_DRAFT_STAGE_H

#include "draft/subject.h"
#include "runners/runner.h"

/* The folder whose files are laid over each copy. */
extern const struct option stage_options[];

/* Writes each candidate that is left into `folder`, and sets its `file`. Adds to `passed`, the
 * runner's arguments, if those name the files to run. */
bool stage_write(struct arena *arena, const struct subject *subject, struct candidates *candidates,
                 const char *folder, struct strings *passed, struct error *err);
/* The pytest or properties runner, as the settings choose; fails for any other. */
bool stage_choose_runner(const struct project *project, const struct settings *settings,
                         const struct runner **runner, struct error *err);
/* That runner, but its workers also get the files below --stage. */
struct runner stage_runner(const struct runner *runner);
/* A file of pytest tests that is about the patch, or else any; NULL if the project has none. */
const char *stage_neighbour(struct arena *arena, const struct subject *subject,
                            struct strings passed);

#endif
