/* cache_key.h: hashes of what each result depends on. A cell stands while the key of its row
 * and that of its test (test_key.h) are the same. */
#ifndef KILLRATE_REUSE_CACHE_KEY_H
#define KILLRATE_REUSE_CACHE_KEY_H

#include "reuse/scope.h"

/* The matrix's files, without killrate's policy files and those that only describe mutants. */
uint64_t cache_key_of_code(const struct reuse_scope *scope);
/* The mutants, in order. */
uint64_t cache_key_of_corpus(const struct matrix *matrix);
/* For each mutant: its edits, the function or declaration that they edit, and the run's
 * conditions. */
uint64_t *cache_keys_of_rows(struct arena *arena, const struct reuse_scope *scope);
/* Of one function of that file, and of the product's declarations that it needs. */
uint64_t cache_key_of_function(struct code_files *files, uint32_t file, uint32_t function);
/* All that decides whether a mutant builds, but for its own function. */
uint64_t cache_key_of_declarations(const struct reuse_scope *scope);

/* The project's root in the pristine copy. */
const char *cache_key_copy_root(struct arena *arena, const struct reuse_scope *scope);
/* Hashes the files anew in the pristine copy, since that is what gets measured. */
void cache_key_follow_copy(const struct reuse_scope *scope);
/* What these files say reaches a run through its settings or its mutants, which have hashes of
 * their own. */
bool cache_key_is_ours(const struct reuse_scope *scope, const char *path);
/* Such a file, a keep list, or one that killrate wrote (outputs.h). */
bool cache_key_is_harmless(const struct reuse_scope *scope, struct source_file file);
/* Whether only harmless files came, went or changed since that matrix. */
bool cache_key_differs_harmlessly(const struct reuse_scope *scope, const struct matrix *earlier);

#endif
