#include "reuse/salvage.h"

#include "store/cache.h"

/* From the places of an earlier run's tests to today's, or NOT_FOUND. */
struct translation {
    uint64_t roster;
    struct ids places;
};

struct salvage {
    struct arena *arena, *scratch;
    struct store *store;
    struct matrix *matrix;
    uint64_t roster;
    struct map tests; /* by `inputs` */
    LIST_OF(struct translation) translations;
};

static const char *key_of(struct arena *arena, uint64_t inputs)
{
    return arena_printf(arena, "%llx", (unsigned long long)inputs);
}

struct salvage *salvage_new(struct arena *arena, struct store *store, struct matrix *matrix,
                            uint64_t roster)
{
    struct salvage *salvage = ARENA_NEW(arena, struct salvage);
    *salvage = (struct salvage){
        .arena = arena, .scratch = arena_new(), .store = store, .matrix = matrix, .roster = roster
    };
    arena_adopt(arena, salvage->scratch);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        map_put(arena, &salvage->tests, key_of(arena, matrix->tests.items[t].inputs), t);
    return salvage;
}

static bool translate(struct salvage *salvage, uint64_t roster, struct ids *places,
                      struct error *err)
{
    for (size_t i = 0; i < salvage->translations.count; i++)
        if (salvage->translations.items[i].roster == roster) {
            *places = salvage->translations.items[i].places;
            return true;
        }
    const uint64_t *tests;
    size_t count;
    if (!cache_find_roster(salvage->scratch, salvage->store, roster, &tests, &count, err))
        return false;
    *places = ids_up_to(salvage->arena, count);
    for (size_t t = 0; t < count; t++)
        places->items[t] = map_get(&salvage->tests, key_of(salvage->scratch, tests[t]));
    LIST_PUSH(salvage->arena, &salvage->translations, (struct translation){ roster, *places });
    return true;
}

static void take_cells(struct arena *arena, const struct row *old, struct ids places,
                       struct row *row)
{
    row->passed =
        (struct ids){ ARENA_ARRAY(arena, uint32_t, old->passed.count), 0, old->passed.count };
    for (size_t i = 0; i < old->passed.count; i++) {
        uint32_t t = old->passed.items[i];
        if (t < places.count && places.items[t] != NOT_FOUND)
            row->passed.items[row->passed.count++] = places.items[t];
    }
    row->cells =
        (struct cells){ ARENA_ARRAY(arena, struct cell, old->cells.count), 0, old->cells.count };
    for (size_t i = 0; i < old->cells.count; i++) {
        struct cell cell = old->cells.items[i];
        if (cell.test >= places.count || places.items[cell.test] == NOT_FOUND ||
            (old->cut && cell.outcome == OUTCOME_UNKNOWN))
            continue;
        cell.test = places.items[cell.test];
        row->cells.items[row->cells.count++] = cell;
    }
    row_sort(row);
}

static const char *keep_text(struct arena *arena, const char *text, const char *likely)
{
    return text_equal(text, likely) ? likely : arena_strdup(arena, text);
}

bool salvage_row(struct salvage *salvage, struct mutant *mutant, struct error *err)
{
    struct matrix *matrix = salvage->matrix;
    struct memo memo;
    struct ids places;
    arena_reset(salvage->scratch);
    if (!cache_find(salvage->scratch, salvage->store, mutant->row.inputs, &memo, err))
        return false;
    if (!memo.id || (memo.rejection && memo.roster != salvage->roster))
        return true;
    if (!translate(salvage, memo.roster, &places, err))
        return false;
    if (memo.rejection)
        mutant_reject(mutant, arena_strdup(matrix->arena, memo.reason));
    struct row *row = &mutant->row;
    take_cells(matrix->arena, &memo.row, places, row);
    row->reused = true;
    row->settled = memo.row.settled;
    row->isolation = memo.row.isolation;
    row->engine = keep_text(matrix->arena, memo.row.engine, matrix->run.engine);
    row->machine = keep_text(matrix->arena, memo.row.machine, matrix->run.machine);
    return true;
}
