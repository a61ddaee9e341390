/* words.h: how much the words of a test and of a mutant have in common. No I/O.
 * A test's words are those of its name, its parameters and its body. A mutant's are those of its
 * line, of what that line lies in, and of its file's name. `maxSize` and `MAX_SIZE` both give "max"
 * and "size". */
#ifndef KILLRATE_PLAN_WORDS_H
#define KILLRATE_PLAN_WORDS_H

#include "model/matrix.h"

struct words;

/* Lives in the matrix's arena. */
struct words *words_new(const struct matrix *matrix);
/* About 1 for each shared word that hardly another test has, and less for a common one. Many calls
 * in a row for one test are the quickest. */
double words_shared(struct words *words, uint32_t test, uint32_t mutant);

#endif
