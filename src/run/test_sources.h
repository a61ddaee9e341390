/* test_sources.h: the source of each test, and what the product has that no mutant changes. It
 * reads only the languages that have such code. */
#ifndef KILLRATE_RUN_TEST_SOURCES_H
#define KILLRATE_RUN_TEST_SOURCES_H

#include "reuse/code_files.h"

struct test_sources;

/* It lasts as long as `files`. */
struct test_sources *test_sources_read(struct code_files *files);
/* With the helpers and tables that the test names in its folder, and so on from there. Adds the
 * numbers of its words, and sorts those. */
const char *test_sources_code(struct arena *arena, const struct test_sources *sources,
                              const struct test *test, struct ids *words);
/* Rust's tests may stand in the product's files. */
bool test_sources_is_test_code(const struct test_sources *sources, struct line line);
struct unmutated_list test_sources_unmutated(const struct test_sources *sources, uint32_t file);

#endif
