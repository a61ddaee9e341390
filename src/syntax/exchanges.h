/* exchanges.h: mutants that put one of a function's named results in place of another. They need no
 * knowledge of types, and so serve for enums. */
#ifndef KILLRATE_SYNTAX_EXCHANGES_H
#define KILLRATE_SYNTAX_EXCHANGES_H

#include "syntax/syntax.h"

/* Each of `changes` has its own text so far. Adds it to the outline with the next other text of its
 * function that has the same qualifier, as `Color::Red` has with `Color::Blue`, if there is one. */
void exchanges_add(struct arena *arena, struct outline *outline, struct change_list changes);

#endif
