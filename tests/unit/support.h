/* support.h: cmocka, and small matrices written as text. */
#ifndef KILLRATE_TESTS_SUPPORT_H
#define KILLRATE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/rng.h"
#include "model/matrix.h"

/* A test whose `*state` is an arena. */
#define ARENA_TEST(name) cmocka_unit_test_setup_teardown(name, support_setup, support_teardown)
int support_setup(void **state);
int support_teardown(void **state);

/* Mutants m0, m1, ... divided by spaces, each a letter for each of the stable 1 ms tests t0, t1,
 * ...: F fail, T timeout, E error, C crash, S skip, ? unknown, . pass, - unreached. */
struct matrix *matrix_from(struct arena *arena, const char *rows);
/* Each cell is one of the letters of `choice`. */
struct matrix *matrix_at_random(struct arena *arena, struct rng *rng, size_t tests, size_t mutants,
                                const char *choice);
void need_fixture(struct matrix *matrix, uint32_t test, const char *name, double cost_ms);
/* A row in those letters. */
const char *row_letters(struct arena *arena, const struct matrix *matrix, uint32_t mutant);

#endif
