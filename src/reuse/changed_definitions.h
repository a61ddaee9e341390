/* changed_definitions.h: what a change means for tests whose place the runner does not tell. Such a
 * test may even be defined in another file than its own, as in a base class or a shared function.
 */
#ifndef KILLRATE_REUSE_CHANGED_DEFINITIONS_H
#define KILLRATE_REUSE_CHANGED_DEFINITIONS_H

#include "corpus/changes.h"
#include "reuse/code_files.h"

struct changed_definitions;

/* Lasts as long as `files`. */
struct changed_definitions *changed_definitions_find(struct code_files *files,
                                                     const struct changes *changes);
/* Whether the file is changed, or may take over a changed definition of a test from another. */
bool changed_definitions_concern(const struct changed_definitions *changed, const char *path);
/* Whether the definition that best fits the test's id is changed. Its line is not looked at. */
bool changed_definitions_edit(struct changed_definitions *changed, const struct test *test);

#endif
