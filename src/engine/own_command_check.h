/* own_command_check.h: compares the tests that a runner found with those that the project's own
 * command runs, and warns of any difference. */
#ifndef KILLRATE_ENGINE_OWN_COMMAND_CHECK_H
#define KILLRATE_ENGINE_OWN_COMMAND_CHECK_H

#include "engine/engine.h"

/* After engine_discover. It works in the first worker's copy. */
bool own_command_check(struct engine *engine, struct error *err);

#endif
