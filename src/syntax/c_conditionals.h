/* c_conditionals.h: the parser understands an #if only around whole statements, and loses the
 * function that has any other. No I/O. */
#ifndef KILLRATE_SYNTAX_C_CONDITIONALS_H
#define KILLRATE_SYNTAX_C_CONDITIONALS_H

#include "base/text.h"

/* A text of the same bytes and lines, in which only the first branch of each such #if is left. */
struct bytes c_conditionals_unwrap(struct arena *arena, struct bytes source);
/* Whether the text holds some directives of an #if and not the others, so that a copy of it would
 * not compile. */
bool c_conditionals_are_cut(struct bytes text);

#endif
