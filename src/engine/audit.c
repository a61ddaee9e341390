#include "engine/audit.h"

#include "base/clock.h"
#include "base/rng.h"
#include "engine/row.h"

enum { LEAST_MUTANTS = 3, WIDEN_CELLS = 12, WIDEN_LIMIT = 600 };
enum kind { KIND_CATCHING, KIND_PASSING, KIND_UNREACHED, KIND_COUNT };

struct probe {
    uint32_t mutant, test;
    enum outcome found;
};

struct audit {
    struct engine *engine;
    struct arena *arena;
    struct rng rng;
    struct ids sound;
    /* For each kind, how many cells of it are left to draw in each row, and in all. */
    uint32_t *left[KIND_COUNT];
    uint64_t total[KIND_COUNT];
    struct map drawn, mutants;
    size_t turn;
    LIST_OF(struct probe) round;
};

static enum kind kind_of(enum outcome outcome)
{
    if (outcome == OUTCOME_UNKNOWN)
        return KIND_COUNT;
    return outcome_catches(outcome)       ? KIND_CATCHING
           : outcome == OUTCOME_UNREACHED ? KIND_UNREACHED
                                          : KIND_PASSING;
}

static void count_cells(struct audit *audit)
{
    const struct matrix *matrix = audit->engine->matrix;
    for (int k = 0; k < KIND_COUNT; k++)
        audit->left[k] = ARENA_ARRAY(audit->arena, uint32_t, matrix->mutants.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct row *row = &matrix->mutants.items[m].row;
        if (!row->complete)
            continue;
        size_t listed = row->cells.count + row->passed.count;
        audit->left[KIND_PASSING][m] = (uint32_t)row->passed.count;
        audit->left[KIND_UNREACHED][m] =
            listed < audit->sound.count ? (uint32_t)(audit->sound.count - listed) : 0;
        for (size_t i = 0; i < row->cells.count; i++)
            if (row->cells.items[i].outcome != OUTCOME_UNKNOWN)
                audit->left[kind_of(row->cells.items[i].outcome)][m]++;
        for (int k = 0; k < KIND_COUNT; k++)
            audit->total[k] += audit->left[k][m];
    }
}

/* Adds to the round a cell of that kind in the row that was not drawn before, if there is one. */
static bool draw_in_row(struct audit *audit, uint32_t m, enum kind kind)
{
    const struct row *row = &audit->engine->matrix->mutants.items[m].row;
    struct ids tests = ids_copy(audit->arena, audit->sound);
    rng_shuffle(&audit->rng, tests);
    for (size_t i = 0; i < tests.count; i++) {
        if (kind_of(row_outcome(row, tests.items[i])) != kind)
            continue;
        const char *key = arena_printf(audit->arena, "%u %u", m, tests.items[i]);
        if (map_get(&audit->drawn, key) != NOT_FOUND)
            continue;
        map_put(audit->arena, &audit->drawn, key, 0);
        map_put(audit->arena, &audit->mutants, audit->engine->matrix->mutants.items[m].id, 0);
        LIST_PUSH(audit->arena, &audit->round,
                  (struct probe){ .mutant = m, .test = tests.items[i] });
        return true;
    }
    return false;
}

/* False once every cell is drawn. */
static bool draw(struct audit *audit)
{
    while (audit->total[KIND_CATCHING] + audit->total[KIND_PASSING] +
           audit->total[KIND_UNREACHED]) {
        enum kind kind = (enum kind)(audit->turn++ % KIND_COUNT);
        if (!audit->total[kind])
            continue;
        uint32_t m = 0;
        for (uint64_t at = rng_next(&audit->rng) % audit->total[kind]; at >= audit->left[kind][m];)
            at -= audit->left[kind][m++];
        audit->left[kind][m]--;
        audit->total[kind]--;
        if (draw_in_row(audit, m, kind))
            return true;
    }
    return false;
}

static bool run_probe(struct engine *engine, struct worker *worker, size_t number, void *context,
                      struct error *err)
{
    struct probe *probe = &((struct audit *)context)->round.items[number];
    struct result result;
    bool ok = trial_alone(engine, worker, &engine->matrix->mutants.items[probe->mutant],
                          probe->test, ISOLATION_FRESH, LIMIT_LONGEST, &result, err);
    probe->found = result.outcome;
    progress_step(engine->progress);
    return ok;
}

static bool correct(struct audit *audit, struct probe probe, enum outcome was, struct error *err)
{
    struct engine *engine = audit->engine;
    struct worker *worker = engine->workers;
    struct mutant *mutant = &engine->matrix->mutants.items[probe.mutant];
    struct result again;
    /* No shortcut of this row is trusted any more: neither its reach nor its warm process. Redoing
     * it a second time would undo the cells that were corrected since. */
    bool redone = mutant->row.isolation >= ISOLATION_COLD && !mutant->row.reused;
    if ((!redone &&
         !row_measure(engine, worker, probe.mutant, audit->sound, ISOLATION_COLD, err)) ||
        !trial_alone(engine, worker, mutant, probe.test, ISOLATION_FRESH, LIMIT_LONGEST, &again,
                     err))
        return false;
    enum outcome now = outcomes_agree(probe.found, again.outcome) ? probe.found : OUTCOME_UNKNOWN;
    progress_warn(engine->progress,
                  "audit: '%s' on '%s' was %s, but %s in a fresh process; the cell is now %s, and "
                  "the row was redone",
                  engine->matrix->tests.items[probe.test].id, mutant->id, outcome_name(was),
                  outcome_name(probe.found), outcome_name(now));
    if (!mutant->rejection)
        row_set(worker->arena, &mutant->row, probe.test, now, true);
    mutant->row.reused = false;
    return engine_commit(engine, probe.mutant, err);
}

/* Adds to `*more` the cells that its disagreements call for. */
static bool run_round(struct audit *audit, size_t *more, struct error *err)
{
    struct engine *engine = audit->engine;
    struct matrix *matrix = engine->matrix;
    if (!engine_each(engine, audit->round.count, run_probe, audit, err))
        return false;
    enum outcome *stored = ARENA_ARRAY(audit->arena, enum outcome, audit->round.count);
    for (size_t i = 0; i < audit->round.count; i++)
        stored[i] = row_outcome(&matrix->mutants.items[audit->round.items[i].mutant].row,
                                audit->round.items[i].test);
    for (size_t i = 0; i < audit->round.count; i++) {
        matrix->run.audited++;
        if (outcomes_agree(stored[i], audit->round.items[i].found))
            continue;
        if (++matrix->run.audit_disagreed * WIDEN_CELLS <= WIDEN_LIMIT)
            *more += WIDEN_CELLS;
        if (!correct(audit, audit->round.items[i], stored[i], err))
            return false;
    }
    return true;
}

bool audit_run(struct engine *engine, long long cells, double budget_ms, struct error *err)
{
    if (!cells || engine->suite.reference)
        return true;
    /* Each run on a store draws other cells, so that reused ones get more and more checked. */
    uint64_t seed = engine->seed + ((uint64_t)engine->matrix->run.serial << 32);
    struct audit audit = { .engine = engine, .arena = arena_new(), .rng = { seed } };
    audit.sound = engine_sound_tests(audit.arena, engine);
    count_cells(&audit);
    double deadline_ms = clock_ms() + budget_ms;
    size_t owed = cells > 0 ? (size_t)cells : KIND_COUNT;
    size_t least = 0;
    for (size_t m = 0; m < engine->matrix->mutants.count && least < LEAST_MUTANTS; m++)
        least += engine->matrix->mutants.items[m].row.complete;
    progress_begin(engine->progress, "audit", cells > 0 ? owed : 0);
    bool ok = true, any_left = true;
    while (ok && any_left) {
        if (!owed && cells < 0 && (clock_ms() < deadline_ms || audit.mutants.count < least))
            owed = engine->jobs * KIND_COUNT;
        if (!owed)
            break;
        for (audit.round.count = 0; owed && any_left; owed--)
            any_left = draw(&audit);
        ok = run_round(&audit, &owed, err);
    }
    progress_end(engine->progress);
    arena_free(audit.arena);
    return ok;
}
