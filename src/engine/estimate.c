#include "engine/estimate.h"

#include <math.h>

/* Reach is not known yet. In most projects a mutant reaches between these shares of the suite, and
 * needs a start of its own this often. Among many files, it may reach only a part of its own
 * file's tests, and among many tests only a few. */
#define LEAST_SHARE 0.03
#define MOST_SHARE 0.4
#define LEAST_SHARE_OF_FILE 0.2
#define LEAST_TESTS 3.0
#define LONG_RUN_MS 1800e3

static double mutant_ms(const struct engine *engine, double share)
{
    const struct abilities *can = &engine->suite.can;
    double tests_ms = engine->suite_ms - engine->startup_ms;
    if (engine->suite.reference && can->isolate)
        return tests_ms + engine->startup_ms * (double)engine->matrix->tests.count;
    if (can->trace_lines || can->trace_sites)
        return 3 + (tests_ms + engine->startup_ms / 4) * share;
    return engine->startup_ms + tests_ms * (can->trace_files ? share : 1);
}

void estimate_announce(const struct engine *engine)
{
    const struct matrix *matrix = engine->matrix;
    size_t mutants = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++)
        mutants += !matrix->mutants.items[m].rejection;
    double lone_ms = engine->suite.can.shortcuts ? 5 : engine->startup_ms;
    double clean_ms = engine->suite_ms * engine->repeats +
                      (engine->suite.can.isolate ? lone_ms * (double)matrix->tests.count : 0);
    double jobs = (double)engine->jobs;
    size_t files = 0;
    for (size_t f = 0; f < matrix->files.count; f++)
        files += matrix->files.items[f].mutable;
    double least_share = fmin(LEAST_SHARE, LEAST_SHARE_OF_FILE / fmax(1, (double)files));
    least_share = fmin(least_share, LEAST_TESTS / (double)matrix->tests.count);
    double least_ms = (clean_ms + (double)mutants * mutant_ms(engine, least_share)) / jobs;
    double most_ms = (clean_ms + (double)mutants * mutant_ms(engine, MOST_SHARE)) / jobs;
    struct arena *arena = engine->arena;
    progress_note(engine->progress,
                  "%s: %zu test%s in %s; %zu mutant%s on %zu worker%s should take %s to %s%s",
                  engine->runner->name, matrix->tests.count, text_plural(matrix->tests.count),
                  text_duration(arena, engine->suite_ms), mutants, text_plural(mutants),
                  engine->jobs, text_plural(engine->jobs), text_duration(arena, least_ms),
                  text_duration(arena, fmax(most_ms, least_ms * 2)),
                  least_ms > LONG_RUN_MS ? " (--sample N makes it shorter)" : "");
}
