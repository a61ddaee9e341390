/* reach.h: which tests a mutant may affect, from what the tests did on clean code. No I/O.
 * Adding events and finishing are for one thread at a time; the questions are for any. */
#ifndef KILLRATE_ENGINE_REACH_H
#define KILLRATE_ENGINE_REACH_H

#include "runners/runner.h"

struct reach;

/* The matrix's tests must all be listed. `test_code` marks the files that hold only tests. */
struct reach *reach_new(const struct suite *suite, struct bitset test_code);
/* Takes an event of a traced job, and ignores others. */
void reach_add(struct reach *reach, const struct event *event);
/* A hash of the event's lines or sites outside test code. Those of one test add up to the same sum
 * however they are split into events. */
uint64_t reach_fingerprint(const struct reach *reach, const struct event *event);
/* The test's trace ended early or is missing, so any mutant may affect it. */
void reach_doubt(struct reach *reach, uint32_t test);
/* Fills in the tests' `lines`, `files`, `spawns` and `traced`, and the mutants' `reached` and
 * `unreached`. Call it again after adding more. */
void reach_finish(struct reach *reach);

/* Those of `tests` that the mutant may affect. Errs towards all of them. */
struct ids reach_tests(struct arena *arena, const struct reach *reach, uint32_t mutant,
                       struct ids tests);
/* The tests whose loading it may affect. */
struct ids reach_loading(struct arena *arena, const struct reach *reach, uint32_t mutant);
/* Whether some test is known to load or open the file. */
bool reach_sees_file(const struct reach *reach, uint32_t file);

#endif
