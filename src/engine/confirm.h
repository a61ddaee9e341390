/* confirm.h: the checks that need the whole matrix. Each commits the rows that it changes. */
#ifndef KILLRATE_ENGINE_CONFIRM_H
#define KILLRATE_ENGINE_CONFIRM_H

#include "engine/engine.h"

/* A verdict that hangs on one or two kills could be luck: those are run again alone. */
bool confirm_rare_kills(struct engine *engine, struct error *err);
/* Sabotages each file in which nothing is caught and that no trace shows the tests to load. If they
 * still pass they do not see it: its hand-written mutants are invalid, the others unreached. Fails
 * if that is every file. */
bool confirm_files_seen(struct engine *engine, struct error *err);

#endif
