#include "engine/confirm.h"

#include "analysis/catches.h"
#include "engine/reach.h"
#include "engine/row.h"

enum { RARE_KILLS = 2 };

struct doubt {
    uint32_t mutant;
    struct ids tests;
};

static bool confirm_doubt(struct engine *engine, struct worker *worker, size_t number,
                          void *context, struct error *err)
{
    const struct doubt *doubt = (const struct doubt *)context + number;
    return row_confirm(engine, worker, doubt->mutant, doubt->tests, err) &&
           engine_commit(engine, doubt->mutant, err);
}

/* A sole catch was confirmed with its row, and a settled row in its run, unless the cell became
 * decisive only when other tests or mutants went away. */
static bool is_in_doubt(const struct mutant *mutant, struct cell cell, struct ids catchers,
                        uint32_t kills)
{
    if (catchers.count == 1)
        return catchers.items[0] == cell.test && !cell.alone;
    return kills <= RARE_KILLS && outcome_kills(cell.outcome, mutant) &&
           !(mutant->row.settled && cell.alone);
}

bool confirm_rare_kills(struct engine *engine, struct error *err)
{
    const struct matrix *matrix = engine->matrix;
    if (!engine->suite.can.isolate)
        return true;
    struct arena *arena = arena_new();
    uint32_t *kills = ARENA_ARRAY(arena, uint32_t, matrix->tests.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; i < mutant->row.cells.count; i++)
            kills[mutant->row.cells.items[i].test] +=
                outcome_kills(mutant->row.cells.items[i].outcome, mutant);
    }
    struct catches catches = catches_index(arena, matrix);
    LIST_OF(struct doubt) doubts = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        struct doubt doubt = { .mutant = m };
        for (size_t i = 0; mutant->row.complete && i < mutant->row.cells.count; i++) {
            struct cell cell = mutant->row.cells.items[i];
            if (is_in_doubt(mutant, cell, catches.by_mutant[m], kills[cell.test]))
                LIST_PUSH(arena, &doubt.tests, cell.test);
        }
        if (doubt.tests.count)
            LIST_PUSH(arena, &doubts, doubt);
    }
    bool ok = engine_each(engine, doubts.count, confirm_doubt, doubts.items, err);
    arena_free(arena);
    return ok;
}

enum sight {
    SIGHT_NO_MUTANTS,
    SIGHT_UNSEEN,
    SIGHT_DOUBTED, /* tests ran on its mutants, and nothing came of it */
    SIGHT_SEEN,
};

struct sabotage {
    enum sight *sights; /* for each file */
    struct ids files;
};

static bool sabotage_file(struct engine *engine, struct worker *worker, size_t number,
                          void *context, struct error *err)
{
    /* No language or data format accepts this. */
    static const char garbage[] = "\x01 killrate sabotage ) ] } \" <\n";
    struct sabotage *sabotage = context;
    uint32_t file = sabotage->files.items[number];
    struct edit edit = { .file = file,
                         .line = 1,
                         .end = (uint32_t)engine->matrix->files.items[file].content.size,
                         .text = { garbage, sizeof garbage - 1 } };
    struct mutant *mutant = ARENA_NEW(worker->arena, struct mutant);
    *mutant = (struct mutant){ .id = "\x01sabotage",
                               .origin = ORIGIN_REPLACEMENT,
                               .edits = { arena_copy(worker->arena, &edit, sizeof edit), 1, 1 } };
    struct trial trial = { .mutant = mutant,
                           .tests = engine_sound_tests(worker->scratch, engine),
                           .limit_tier = LIMIT_LONGEST };
    if (!trial_run(engine, worker, &trial, err))
        return false;
    bool seen = trial.unbuilt;
    for (size_t i = 0; i < trial.tests.count; i++)
        seen |= outcome_catches(trial.results[i].outcome) ||
                trial.results[i].outcome == OUTCOME_UNKNOWN;
    sabotage->sights[file] = seen ? SIGHT_SEEN : SIGHT_UNSEEN;
    return true;
}

static enum sight *first_sights(struct arena *arena, const struct engine *engine)
{
    const struct matrix *matrix = engine->matrix;
    struct catches catches = catches_index(arena, matrix);
    enum sight *sights = ARENA_ARRAY(arena, enum sight, matrix->files.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; !mutant->rejection && mutant->row.complete && i < mutant->edits.count;
             i++) {
            const struct edit *edit = &mutant->edits.items[i];
            enum sight sight = SIGHT_DOUBTED;
            if (catches.status[m] == STATUS_CAUGHT || edit->kind == EDIT_CREATE_FILE ||
                reach_sees_file(engine->reach, edit->file))
                sight = SIGHT_SEEN;
            else if (mutant->unreached && !mutant_is_hand_written(mutant) &&
                     engine->suite.can.trace_files)
                sight = SIGHT_UNSEEN;
            sights[edit->file] = sight > sights[edit->file] ? sight : sights[edit->file];
        }
    }
    return sights;
}

static bool mark_unseen(struct engine *engine, const enum sight *sights, struct error *err)
{
    struct matrix *matrix = engine->matrix;
    const char *unseen_path = NULL;
    bool any_seen = false, any_invalid = false;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant *mutant = &matrix->mutants.items[m];
        bool unseen = !mutant->rejection && mutant->edits.count;
        for (size_t i = 0; i < mutant->edits.count; i++)
            unseen &= sights[mutant->edits.items[i].file] == SIGHT_UNSEEN;
        any_seen |= !unseen && !mutant->rejection;
        if (!unseen)
            continue;
        unseen_path = matrix->files.items[mutant->edits.items->file].path;
        mutant->unreached = true;
        any_invalid |= mutant_is_hand_written(mutant);
        if (mutant_is_hand_written(mutant))
            mutant_reject(mutant, arena_printf(matrix->arena,
                                               "the tests do not see '%s': they pass even when it "
                                               "is sabotaged",
                                               unseen_path));
        if (!engine_commit(engine, m, err))
            return false;
    }
    if (any_seen || any_invalid || !unseen_path || matrix->run.narrowed || matrix->run.shards > 1)
        return true;
    error_set(err, ERROR_UNTRUSTED, "the tests see none of the mutated files, such as '%s'",
              unseen_path);
    return FAIL_HINT(err, "check that they use the code in this project and not an installed copy, "
                          "or name the code with --source");
}

bool confirm_files_seen(struct engine *engine, struct error *err)
{
    struct arena *arena = arena_new();
    struct sabotage sabotage = { .sights = first_sights(arena, engine) };
    for (uint32_t f = 0; f < engine->matrix->files.count; f++)
        if (sabotage.sights[f] == SIGHT_DOUBTED)
            LIST_PUSH(arena, &sabotage.files, f);
    bool ok = engine_each(engine, sabotage.files.count, sabotage_file, &sabotage, err) &&
              mark_unseen(engine, sabotage.sights, err);
    arena_free(arena);
    return ok;
}
