/* annotation_files.h: the options --sarif and --code-quality. */
#ifndef KILLRATE_CLI_ANNOTATION_FILES_H
#define KILLRATE_CLI_ANNOTATION_FILES_H

#include "cli/context.h"

void annotation_files_declare(struct arena *arena, struct settings *settings);
/* Writes the files that the options name, with the tautologies among `tests` and the uncaught
 * among `mutants`. `ranking` may be NULL if there are none of either. */
bool annotation_files_write(const struct context *context, const struct ranking *ranking,
                            struct ids tests, struct ids mutants, struct error *err);
/* The same for a whole matrix. */
bool annotation_files_write_all(struct context *context, const struct matrix *matrix,
                                struct error *err);

#endif
