/* estimate.h: tells the user, after the first clean pass, how long the run may take. */
#ifndef KILLRATE_ENGINE_ESTIMATE_H
#define KILLRATE_ENGINE_ESTIMATE_H

#include "engine/engine.h"

void estimate_announce(const struct engine *engine);

#endif
