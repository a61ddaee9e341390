/* cache_key.h: hashes of what each result depends on. A cell stands while the key of its row
 * and the `inputs` of its test are the same. */
#ifndef KILLRATE_REUSE_CACHE_KEY_H
#define KILLRATE_REUSE_CACHE_KEY_H

#include "reuse/scope.h"

/* The matrix's files, without killrate's policy files and those that only describe mutants. */
uint64_t cache_key_of_code(const struct reuse_scope *scope);
/* The mutants, in order. */
uint64_t cache_key_of_corpus(const struct matrix *matrix);
/* The mutant's edits, the files that they edit, and the run's conditions. */
uint64_t cache_key_of_row(const struct matrix *matrix, const struct mutant *mutant);

/* Hashes the files anew in the pristine copy, since that is what gets measured. */
void cache_key_follow_copy(const struct reuse_scope *scope);
/* Sets each test's `inputs`, once its trace is known: the files that it needs (dependencies.h), or
 * all of them where that is in doubt, and what it did on clean code. */
void cache_key_sign_tests(const struct reuse_scope *scope);
/* Whether no test of an earlier matrix needs a file that has changed since. Until its tests are
 * signed, they may need any file but a keep list and what killrate wrote (outputs.h). */
bool cache_key_still_hold(const struct reuse_scope *scope, const struct matrix *earlier,
                          const char *store);

#endif
