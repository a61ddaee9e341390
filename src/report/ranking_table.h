/* ranking_table.h: the ranking as a table. */
#ifndef KILLRATE_REPORT_RANKING_TABLE_H
#define KILLRATE_REPORT_RANKING_TABLE_H

#include "analysis/ranking.h"
#include "report/table.h"

/* For people. Unless `all`, a long one shows its top, its bottom and what needs action. */
struct text_table *ranking_table(struct arena *arena, const struct ranking *ranking, bool all);
/* For programs: every test and every column. */
struct text_table *ranking_table_full(struct arena *arena, const struct ranking *ranking);
/* The reason and the notes: "no-code, thin-evidence". */
char *test_rank_remarks(struct arena *arena, const struct test_rank *ranked);

#endif
