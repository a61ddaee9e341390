/* judge.h: what a calibration says of each candidate. No I/O. */
#ifndef KILLRATE_DRAFT_JUDGE_H
#define KILLRATE_DRAFT_JUDGE_H

#include "analysis/ranking.h"
#include "draft/candidate.h"

/* Drops those that did not earn a place, and fills in the figures of the rest. */
void candidates_judge(struct arena *arena, const struct ranking *ranking,
                      struct candidates *candidates);

#endif
