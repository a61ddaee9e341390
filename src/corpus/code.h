/* code.h: tells the project's source code from its tests and from other people's code. */
#ifndef KILLRATE_CORPUS_CODE_H
#define KILLRATE_CORPUS_CODE_H

#include "corpus/corpus.h"

/* The matrix's files that generated mutants may edit: those below --source, or else found unaided,
 * less --exclude. Loads their content. */
bool code_find(struct corpus *corpus, struct ids *files, struct error *err);
/* The files that code_find would add to `files` without --source and --exclude. */
struct ids code_left_out(struct corpus *corpus, struct ids files);

#endif
