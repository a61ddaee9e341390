/* mutant_table.h: mutants as a table, and the words for one. */
#ifndef KILLRATE_REPORT_MUTANT_TABLE_H
#define KILLRATE_REPORT_MUTANT_TABLE_H

#include "model/matrix.h"
#include "report/table.h"

struct text_table *mutant_table(struct arena *arena, const struct matrix *matrix,
                                struct ids mutants);
/* "src/cart.py:12", or "" for a mutant with no edit. */
char *mutant_place(struct arena *arena, const struct matrix *matrix, const struct mutant *mutant);
/* Its first edit in a few words: "< -> <=". Empty where an import gave only its place. */
char *mutant_change(struct arena *arena, const struct matrix *matrix, const struct mutant *mutant);
/* Where it came from: "generated; off-by-one". */
char *mutant_background(struct arena *arena, const struct mutant *mutant);

#endif
