/* go_tests.h: the text that lets Go's tests share a process. See adapters/go/sharing.go. No I/O. */
#ifndef KILLRATE_SYNTAX_GO_TESTS_H
#define KILLRATE_SYNTAX_GO_TESTS_H

#include "syntax/dialect.h"

#define GO_HEADER "; import killrate_ \"$A\""
#define GO_FOOTER "\nfunc init() { killrate_.Watch($S) }\n"

/* The address of each of the file's own variables, before a comma. */
void go_list_state(struct bytes source, TSNode root, struct buffer *out);
/* Has a test file name its variables, and each of its tests ask the switch first. No line moves.
 * False if the text cannot be parsed. */
bool go_tests_hook(struct arena *arena, const char *import, struct bytes *text);

#endif
