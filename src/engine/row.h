/* row.h: measures one mutant against the tests, and confirms the cells that decide most. */
#ifndef KILLRATE_ENGINE_ROW_H
#define KILLRATE_ENGINE_ROW_H

#include "engine/trial.h"

/* Those of `tests` that must run on the mutant. The rest are unreached. */
struct ids row_plan(struct arena *arena, const struct engine *engine, uint32_t mutant,
                    struct ids tests);
/* Runs `tests` on the mutant at `isolation` or above, and sets their cells. The row's other cells
 * stay, and it is complete afterwards. A mutant that does not build is rejected. Does not commit.
 */
bool row_measure(struct engine *engine, struct worker *worker, uint32_t mutant, struct ids tests,
                 enum isolation isolation, struct error *err);
/* Runs the cells of `tests` in a measured row again alone. A lone result replaces a shared one, and
 * then the whole row is redone alone; two lone results that disagree make the cell unknown. */
bool row_confirm(struct engine *engine, struct worker *worker, uint32_t mutant, struct ids tests,
                 struct error *err);
/* Whether two outcomes count the same: as a kill, another catch, or neither. */
bool outcomes_agree(enum outcome a, enum outcome b);

#endif
