/* reach.h: which tests a mutant may affect, from what the tests did on clean code. No I/O.
 * A test's trace is rough if it comes from a run within the suite: good enough to choose cells by,
 * but a cache or a shared fixture may hide a part. Only an exact one, made alone, shows an absence.
 */
#ifndef KILLRATE_PLAN_REACH_H
#define KILLRATE_PLAN_REACH_H

#include "model/abilities.h"
#include "model/event.h"

enum trace_quality { TRACE_NONE, TRACE_ROUGH, TRACE_EXACT };

/* What one test did. All lists are sorted. */
struct trace {
    enum trace_quality quality;
    struct ids lines, body_lines; /* indexes in the matrix's lines; the second without fixtures */
    struct ids shared_lines;      /* those that its shared set-up may execute */
    struct ids sites;             /* switched mutants */
    struct ids used;              /* files of which any part may matter to it */
    bool anything, spawns, idle;
};

struct reach;

/* The matrix's tests must all be listed. `test_code` marks the files that hold only tests, and
 * `switched` the mutants whose sites are traced. */
struct reach *reach_new(struct matrix *matrix, struct abilities can, struct bitset switched,
                        struct bitset test_code);
/* Gives, for each file that holds tests, the code files that are no part of their program. */
void reach_set_unlinked(struct reach *reach, const struct ids *unlinked);
/* Takes an event of a traced job, and ignores others. */
void reach_add(struct reach *reach, const struct event *event, enum trace_quality quality);
/* The test's trace of that quality is whole. */
void reach_traced(struct reach *reach, uint32_t test, enum trace_quality quality);
/* The test's exact trace ended early or is missing, so any mutant may affect it. */
void reach_doubt(struct reach *reach, uint32_t test);
/* A hash of the event's lines or sites outside test code. Those of one test add up to the same sum
 * however they are split into events. Safe from any thread. */
uint64_t reach_fingerprint(const struct reach *reach, const struct event *event);
/* Fills in the tests' `lines`, `files`, `used`, `spawns`, `traced` and `rough`, the lines'
 * `at_load` and `loaders`, and the mutants' `reached` and `unreached`. What it filled in before is
 * freed. */
void reach_describe(struct reach *reach);

struct trace reach_trace(struct reach *reach, uint32_t test);
/* The lines that run while any tests are loaded. */
struct ids reach_load_lines(struct arena *arena, struct reach *reach);
/* Of the tests whose traces are among the packed events: those that ran fewer lines there than
 * alone and no others, where the loading of some file runs each line that they left out. */
struct ids reach_helped_by_loading(struct arena *arena, struct reach *reach, struct bytes events);
/* Those of `tests` that the mutant may affect, as far as their traces show. Errs towards all. */
struct ids reach_tests(struct arena *arena, struct reach *reach, uint32_t mutant, struct ids tests);
/* Those of `tests` whose loading it may affect. */
struct ids reach_loading(struct arena *arena, struct reach *reach, uint32_t mutant,
                         struct ids tests);
/* Whether the loading of the test's file may run the switched mutant's site. */
bool reach_site_loads(struct reach *reach, uint32_t mutant, uint32_t test);
/* Whether any part of a file that the mutant edits may matter to the test, by its exact trace. */
bool reach_uses(struct reach *reach, uint32_t test, const struct mutant *mutant);
/* The switched mutants whose sites run while any tests are loaded. */
struct ids reach_load_sites(struct arena *arena, struct reach *reach);
/* Whether some test is known to load or open the file. */
bool reach_sees_file(struct reach *reach, uint32_t file);

#endif
