/* watched.h: the functions that no test can enter unseen, on clean code or on a mutant. The proof
 * is that a trace has shown one: a function may also lack a counter, or be compiled by a library.
 * In Python it is enough that all code does nothing with it but call it. */
#ifndef KILLRATE_REUSE_WATCHED_H
#define KILLRATE_REUSE_WATCHED_H

#include "reuse/line_moves.h"
#include "reuse/scope.h"

/* For each of today's files, a set of places in its digest's functions; of size 0 if it has none.
 * `moves` is NULL if `measured` is today's matrix. */
struct bitset *watched_functions(struct arena *arena, const struct reuse_scope *scope,
                                 const struct matrix *measured, struct line_moves *moves);

#endif
