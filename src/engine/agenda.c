#include "engine/agenda.h"

#include "base/rng.h"
#include "engine/balance.h"
#include "engine/row.h"
#include "reuse/cache_key.h"
#include "reuse/changed_tests.h"
#include "reuse/salvage.h"
#include "store/cache.h"

/* In the last of TAIL_PARTS, the rows that take LONG_ROW times the mean go first. */
enum { TAIL_PARTS = 4, LONG_ROW = 10 };

static bool on_changed_line(const struct agenda *agenda, const struct mutant *mutant)
{
    /* A mutant that no longer applies has no lines, and must still be reported. */
    return !agenda->changes || mutant->rejection == REJECTION_INVALID ||
           changes_touch_mutant(agenda->changes, agenda->engine->matrix, mutant);
}

/* Those of `tests` that have no result in the row. */
static struct ids missing_tests(struct arena *arena, const struct agenda *agenda,
                                const struct row *row, struct ids tests)
{
    if (!row->passed.count && !row->cells.count)
        return tests;
    struct bitset known = bitset_new(arena, agenda->engine->matrix->tests.count);
    bitset_add_all(known, row->passed);
    for (size_t i = 0; i < row->cells.count; i++)
        bitset_add(known, row->cells.items[i].test);
    struct ids missing = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        if (!bitset_has(known, tests.items[i]))
            LIST_PUSH(arena, &missing, tests.items[i]);
    return missing;
}

/* Those of the missing tests that this run must put to the mutant next. */
static struct ids wanted_tests(struct arena *arena, const struct agenda *agenda,
                               const struct mutant *mutant, struct ids missing)
{
    const struct matrix *matrix = agenda->engine->matrix;
    if (on_changed_line(agenda, mutant) || row_lacks_older_catcher(matrix, &mutant->row))
        return missing;
    struct ids wanted = { 0 };
    for (size_t i = 0; i < missing.count; i++)
        if (!matrix->tests.items[missing.items[i]].unchanged)
            LIST_PUSH(arena, &wanted, missing.items[i]);
    return wanted;
}

static void close_row(struct arena *arena, struct row *row, struct ids left_out)
{
    for (size_t i = 0; i < left_out.count; i++)
        row_set(arena, row, left_out.items[i], OUTCOME_UNKNOWN, false);
    row->cut = left_out.count > 0;
    row->complete = true;
}

static bool is_chosen(struct arena *scratch, const struct agenda *agenda, uint32_t m)
{
    const struct mutant *mutant = &agenda->engine->matrix->mutants.items[m];
    return on_changed_line(agenda, mutant) ||
           (!mutant->rejection && wanted_tests(scratch, agenda, mutant,
                                               row_plan(scratch, agenda->engine, m, agenda->tests))
                                      .count);
}

/* Whether the salvaged row needs nothing more. */
static bool finish_salvaged(struct arena *scratch, const struct agenda *agenda, uint32_t m)
{
    struct engine *engine = agenda->engine;
    struct mutant *mutant = &engine->matrix->mutants.items[m];
    if (mutant->rejection)
        return true;
    struct ids missing =
        missing_tests(scratch, agenda, &mutant->row, row_plan(scratch, engine, m, agenda->tests));
    if (wanted_tests(scratch, agenda, mutant, missing).count)
        return false;
    close_row(engine->arena, &mutant->row, missing);
    return true;
}

static bool agenda_row(struct arena *scratch, struct agenda *agenda, struct salvage *salvage,
                       uint32_t m, struct error *err)
{
    struct matrix *matrix = agenda->engine->matrix;
    struct mutant *mutant = &matrix->mutants.items[m];
    if (!is_chosen(scratch, agenda, m))
        return true;
    LIST_PUSH(matrix->arena, &agenda->chosen, m);
    if (mutant->rejection)
        return true;
    mutant->row.inputs = cache_key_of_row(matrix, mutant);
    if (salvage && !(agenda->fresh ? cache_forget(agenda->store, mutant->row.inputs, err)
                                   : salvage_row(salvage, mutant, err)))
        return false;
    mutant->row.reused = mutant->row.reused && finish_salvaged(scratch, agenda, m);
    if (mutant->row.reused)
        matrix->run.reused++;
    else
        LIST_PUSH(matrix->arena, &agenda->pending, m);
    return true;
}

/* A long row that began last would leave the other workers idle. */
static void order_tail(const struct agenda *agenda)
{
    const struct engine *engine = agenda->engine;
    size_t count = agenda->pending.count / TAIL_PARTS;
    if (!count || engine->jobs == 1 || agenda->may_stop)
        return;
    struct arena *arena = arena_new(), *scratch = arena_new();
    uint32_t *tail = agenda->pending.items + agenda->pending.count - count;
    const uint32_t *shuffled = arena_copy(arena, tail, count * sizeof *tail);
    double *ms = ARENA_ARRAY(arena, double, count), sum_ms = 0;
    for (size_t i = 0; i < count; i++) {
        ms[i] = balance_tests_ms(engine->matrix, row_plan(scratch, engine, tail[i], agenda->tests));
        sum_ms += ms[i];
        arena_reset(scratch);
    }
    struct ids order = balance_long_first(arena, ms, count, LONG_ROW * sum_ms / (double)count);
    for (size_t i = 0; i < count; i++)
        tail[i] = shuffled[order.items[i]];
    arena_free(scratch);
    arena_free(arena);
}

bool agenda_make(struct agenda *agenda, struct error *err)
{
    struct engine *engine = agenda->engine;
    struct matrix *matrix = engine->matrix;
    agenda->tests = engine_sound_tests(matrix->arena, engine);
    if (agenda->store && !cache_save_roster(agenda->store, matrix, &agenda->roster, err))
        return false;
    struct arena *arena = arena_new(), *scratch = arena_new();
    struct salvage *salvage =
        agenda->store ? salvage_new(arena, agenda->store, matrix, agenda->roster) : NULL;
    bool ok = true;
    for (uint32_t m = 0; ok && m < matrix->mutants.count; m++) {
        ok = agenda_row(scratch, agenda, salvage, m, err);
        arena_reset(scratch);
    }
    arena_free(scratch);
    arena_free(arena);
    rng_shuffle(&(struct rng){ engine->seed }, agenda->pending);
    order_tail(agenda);
    return ok;
}

static bool remember(struct agenda *agenda, uint32_t m, struct error *err)
{
    struct matrix *matrix = agenda->engine->matrix;
    struct mutant *mutant = &matrix->mutants.items[m];
    mutant->row.inputs = cache_key_of_row(matrix, mutant); /* rejecting a mutant clears it */
    return cache_save(agenda->store, agenda->roster, mutant, err);
}

static bool commit_row(void *context, uint32_t m, struct error *err)
{
    struct agenda *agenda = context;
    const struct matrix *matrix = agenda->engine->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    if (!agenda->store)
        return true;
    bool ok = store_begin(agenda->store, err) &&
              (!(mutant->row.complete || mutant->rejection) || remember(agenda, m, err)) &&
              store_save_mutant(agenda->store, m, mutant, err);
    return store_end(agenda->store, ok, err);
}

static bool measure_row(struct engine *engine, struct worker *worker, size_t number, void *context,
                        struct error *err)
{
    const struct agenda *agenda = context;
    uint32_t m = agenda->pending.items[number];
    struct mutant *mutant = &engine->matrix->mutants.items[m];
    struct arena *scratch = worker->scratch;
    struct ids missing =
        missing_tests(scratch, agenda, &mutant->row, row_plan(scratch, engine, m, agenda->tests));
    struct ids wanted = wanted_tests(scratch, agenda, mutant, missing);
    mutant->row.settled = false;
    do {
        mutant->row.complete = false;
        if (!row_measure(engine, worker, m, wanted, mutant->row.isolation, err))
            return false;
        missing = missing_tests(scratch, agenda, &mutant->row, missing);
        wanted = wanted_tests(scratch, agenda, mutant, missing);
    } while (!mutant->rejection && wanted.count);
    if (!mutant->rejection)
        close_row(worker->arena, &mutant->row, missing);
    pthread_mutex_lock(&engine->lock);
    engine->matrix->run.measured++;
    pthread_mutex_unlock(&engine->lock);
    progress_step(engine->progress);
    return engine_commit(engine, m, err);
}

bool agenda_run(struct agenda *agenda, struct error *err)
{
    struct engine *engine = agenda->engine;
    engine->commit = commit_row;
    engine->commit_context = agenda;
    progress_begin(engine->progress, "mutants", agenda->pending.count);
    bool ok = engine_each(engine, agenda->pending.count, measure_row, agenda, err);
    progress_end(engine->progress);
    return ok;
}

bool agenda_remember(struct agenda *agenda, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < agenda->chosen.count; i++) {
        const struct row *row = &agenda->engine->matrix->mutants.items[agenda->chosen.items[i]].row;
        ok = !row->complete || remember(agenda, agenda->chosen.items[i], err);
    }
    return ok && cache_prune(agenda->store, err);
}
