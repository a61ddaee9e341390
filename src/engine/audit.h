/* audit.h: repeats random cells the reference way, to check the fast engine on this very project.
 */
#ifndef KILLRATE_ENGINE_AUDIT_H
#define KILLRATE_ENGINE_AUDIT_H

#include "engine/engine.h"

/* Draws equally from catching, passing and unreached cells: `cells` of them or, if that is
 * negative, for about `budget_ms` and on at least three mutants. A disagreement is printed, its row
 * is redone and committed, and more cells are drawn. Counts both in the matrix's facts. */
bool audit_run(struct engine *engine, long long cells, double budget_ms, struct error *err);

#endif
