#include "store/store.h"

#include "base/file.h"
#include "store/database.h"

static bool write_list(struct store *store, enum table_id t, const void *items, size_t count,
                       struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = database_write(store, t, i, (const char *)items + i * schema_tables[t].item_size, err);
    return ok;
}

bool store_save(struct store *store, const struct matrix *matrix, struct error *err)
{
    bool ok = store_begin(store, err);
    for (int t = 0; ok && t <= TABLE_EDIT; t++)
        ok = database_run(store, err, "DELETE FROM %s", schema_tables[t].name);
    ok = ok && write_list(store, TABLE_RUN, &matrix->run, 1, err) &&
         write_list(store, TABLE_FILE, matrix->files.items, matrix->files.count, err) &&
         write_list(store, TABLE_LINE, matrix->lines.items, matrix->lines.count, err) &&
         write_list(store, TABLE_FIXTURE, matrix->fixtures.items, matrix->fixtures.count, err) &&
         write_list(store, TABLE_TEST, matrix->tests.items, matrix->tests.count, err) &&
         write_list(store, TABLE_MUTANT, matrix->mutants.items, matrix->mutants.count, err);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; ok && i < mutant->edits.count; i++)
            ok = database_write(store, TABLE_EDIT, m, &mutant->edits.items[i], err);
    }
    return store_end(store, ok, err);
}

bool store_save_mutant(struct store *store, uint32_t place, const struct mutant *mutant,
                       struct error *err)
{
    return database_write(store, TABLE_MUTANT, place, mutant, err);
}

union item {
    struct run_facts run;
    struct source_file file;
    struct line line;
    struct fixture fixture;
    struct test test;
    struct mutant mutant;
    struct edit edit;
};

/* False if the item does not belong at that place. */
static bool add_item(void *context, enum table_id t, uint64_t place, const void *read)
{
    struct matrix *matrix = context;
    const union item *item = read;
    switch (t) {
    case TABLE_RUN:
        matrix->run = item->run;
        return true;
    case TABLE_FILE:
        if (!item->file.path || matrix_add_file(matrix, item->file.path) != place)
            return false;
        matrix->files.items[place] = item->file;
        return true;
    case TABLE_LINE:
        LIST_PUSH(matrix->arena, &matrix->lines, item->line);
        return matrix->lines.count == place + 1;
    case TABLE_FIXTURE:
        if (!item->fixture.name || matrix_add_fixture(matrix, item->fixture.name) != place)
            return false;
        matrix->fixtures.items[place] = item->fixture;
        return true;
    case TABLE_TEST:
        if (!item->test.id || matrix_add_test(matrix, item->test.id) != place)
            return false;
        matrix->tests.items[place] = item->test;
        return true;
    case TABLE_MUTANT:
        return item->mutant.id && matrix_add_mutant(matrix, item->mutant) == place;
    default:
        if (place >= matrix->mutants.count)
            return false;
        LIST_PUSH(matrix->arena, &matrix->mutants.items[place].edits, item->edit);
        return true;
    }
}

/* Format 1 does not say which mutants a sample left out, so none of its tests is known to have met
 * its own. */
static void upgrade(struct matrix *matrix)
{
    struct run_facts *run = &matrix->run;
    run->left_out = run->generated > matrix->mutants.count && !run->since && !run->shards &&
                    !run->bench && !run->imported;
    for (size_t t = 0; run->left_out && t < matrix->tests.count; t++)
        matrix->tests.items[t].own = OWN_LEFT_OUT;
}

bool store_read(struct arena *arena, struct store *store, struct matrix **matrix, struct error *err)
{
    *matrix = matrix_new(arena);
    bool ok = store_begin(store, err);
    for (int t = 0; ok && !store->empty && t <= TABLE_EDIT; t++)
        ok = database_scan(arena, store, (enum table_id)t, add_item, *matrix, err);
    ok = ok && (schema_holds(*matrix) || database_damaged(store, "a reference is lost", err));
    if (store->format < 2)
        upgrade(*matrix);
    if (!(*matrix)->run.runner)
        *matrix = NULL;
    return store_end(store, ok, err);
}

bool store_load(struct arena *arena, const char *path, struct matrix **matrix, struct error *err)
{
    struct store *store = database_new(path);
    *matrix = NULL;
    bool ok = !file_exists(path) || store_read(arena, store, matrix, err);
    store_close(store);
    if (!ok || *matrix)
        return ok;
    error_set(err, ERROR_INPUT, "nothing is measured yet: no matrix in '%s'", path);
    return FAIL_HINT(err, "run 'killrate run' first");
}
