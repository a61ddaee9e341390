/* flake_triage.h: finds out why a test was red in only some clean runs. It may be flaky, need other
 * tests, clash with another worker, or be upset by our tracing or shortcuts. */
#ifndef KILLRATE_ENGINE_FLAKE_TRIAGE_H
#define KILLRATE_ENGINE_FLAKE_TRIAGE_H

#include "engine/engine.h"

/* For the tests that need it, while no task is under way. Drops the samples for which we are to
 * blame, and adds those of its own runs. May lower the engine's `jobs` to one, and raise a test's
 * least isolation. */
bool flake_triage(struct engine *engine, struct error *err);

#endif
