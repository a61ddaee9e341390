/* saved.h: a mutant as a patch that outlasts the operator or the commit it came from. No I/O. */
#ifndef KILLRATE_CORPUS_SAVED_H
#define KILLRATE_CORPUS_SAVED_H

#include "model/matrix.h"

/* A unified diff that `git apply` takes, below a title that holds the class. */
struct bytes saved_patch(struct arena *arena, const struct matrix *matrix,
                         const struct mutant *mutant);
/* Gives a mutant that was read from a patch what the title says of it, and drops the generated or
 * history mutant of the same id from the matrix: the saved one takes its place. */
void saved_adopt(struct matrix *matrix, const char *title, struct mutant *mutant);

#endif
