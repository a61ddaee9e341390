#include "store/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "store/records.h"

enum { APPLICATION_ID = 0x4b4c5254 /* "KLRT" */, BUSY_MS = 10000 };

struct store {
    struct arena *arena;
    const char *path;
    sqlite3 *db;
    int lock;
    bool empty; /* it has no tables yet */
    sqlite3_stmt *inserts[TABLE_COUNT];
};

static bool refuse_damaged(const struct store *store, const char *cause, struct error *err)
{
    error_set(err, ERROR_INPUT, "the store '%s' is damaged or not killrate's: %s", store->path,
              cause);
    return FAIL_HINT(err, "it is left as it is; move it away, or name another with --store");
}

static bool fail_sqlite(const struct store *store, struct error *err)
{
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return refuse_damaged(store, sqlite3_errmsg(store->db), err);
    error_set(err, ERROR_SYSTEM, "cannot use the store '%s': %s", store->path,
              sqlite3_errmsg(store->db));
    return FAIL_HINT(err, code == SQLITE_FULL ? "free some space; the results so far are kept"
                                              : "check the path, or name another with --store");
}

static bool execute(struct store *store, const char *sql, struct error *err)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(store, err);
}

static bool ask_number(struct store *store, const char *sql, int *number, struct error *err)
{
    sqlite3_stmt *statement = NULL;
    bool ok = (sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL) == SQLITE_OK &&
               sqlite3_step(statement) == SQLITE_ROW) ||
              fail_sqlite(store, err);
    *number = ok ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return ok;
}

static struct store *store_new(const char *path)
{
    struct arena *arena = arena_new();
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){ .arena = arena, .path = arena_strdup(arena, path), .lock = -1 };
    return store;
}

static bool connect_checked(struct store *store, int flags, struct error *err)
{
    if (sqlite3_open_v2(store->path, &store->db, flags, NULL) != SQLITE_OK)
        return fail_sqlite(store, err);
    sqlite3_busy_timeout(store->db, BUSY_MS);
    int tables, application, format;
    if (!ask_number(store, "SELECT count(*) FROM sqlite_master", &tables, err) ||
        !ask_number(store, "PRAGMA application_id", &application, err) ||
        !ask_number(store, "PRAGMA user_version", &format, err))
        return false;
    store->empty = !tables;
    if (!store->empty && application != APPLICATION_ID)
        return refuse_damaged(store, "it is another program's database", err);
    if (format <= STORE_FORMAT)
        return true;
    error_set(err, ERROR_INPUT, "the store '%s' is from a newer killrate (format %d; ours is %d)",
              store->path, format, STORE_FORMAT);
    return FAIL_HINT(err, "it is left as it is; upgrade killrate, or name another with --store");
}

static bool take_lock(struct store *store, struct error *err)
{
    if (!folder_make(path_folder(store->arena, store->path), err))
        return false;
    store->lock = open(store->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->lock < 0)
        return FAIL_SYSTEM(err, "cannot open the store '%s'", store->path);
    if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
        return true;
    error_set(err, ERROR_INPUT, "another killrate is writing to the store '%s'", store->path);
    return FAIL_HINT(err, "wait for it to end, or name another with --store");
}

static bool create_tables(struct store *store, struct error *err)
{
    bool ok = execute(store, "BEGIN", err);
    for (int t = 0; ok && t < TABLE_COUNT; t++)
        ok = execute(store, records_create_sql(store->arena, &schema_tables[t]), err);
    return ok &&
           execute(store,
                   arena_printf(store->arena,
                                "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                                APPLICATION_ID, STORE_FORMAT),
                   err);
}

bool store_open(const char *path, struct store **opened, struct error *err)
{
    struct store *store = store_new(path);
    bool ok = take_lock(store, err) && connect_checked(store, SQLITE_OPEN_READWRITE, err) &&
              execute(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL", err) &&
              (!store->empty || create_tables(store, err));
    for (int t = 0; ok && t < TABLE_COUNT; t++)
        ok = sqlite3_prepare_v2(store->db, records_insert_sql(store->arena, &schema_tables[t]), -1,
                                &store->inserts[t], NULL) == SQLITE_OK ||
             fail_sqlite(store, err);
    if (!ok)
        store_close(store);
    *opened = ok ? store : NULL;
    return ok;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (int t = 0; t < TABLE_COUNT; t++)
        sqlite3_finalize(store->inserts[t]);
    sqlite3_close(store->db);
    if (store->lock >= 0)
        close(store->lock);
    arena_free(store->arena);
}

static bool write_item(struct store *store, enum table_id t, size_t place, const void *item,
                       struct error *err)
{
    return record_write(store->inserts[t], &schema_tables[t], place, item) ||
           fail_sqlite(store, err);
}

static bool write_list(struct store *store, enum table_id t, const void *items, size_t count,
                       struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = write_item(store, t, i, (const char *)items + i * schema_tables[t].item_size, err);
    return ok;
}

bool store_save(struct store *store, const struct matrix *matrix, struct error *err)
{
    bool ok = execute(store, "BEGIN IMMEDIATE", err);
    for (int t = 0; ok && t < TABLE_COUNT; t++)
        ok = execute(store, arena_printf(store->arena, "DELETE FROM %s", schema_tables[t].name),
                     err);
    ok = ok && write_list(store, TABLE_RUN, &matrix->run, 1, err) &&
         write_list(store, TABLE_FILE, matrix->files.items, matrix->files.count, err) &&
         write_list(store, TABLE_LINE, matrix->lines.items, matrix->lines.count, err) &&
         write_list(store, TABLE_FIXTURE, matrix->fixtures.items, matrix->fixtures.count, err) &&
         write_list(store, TABLE_TEST, matrix->tests.items, matrix->tests.count, err) &&
         write_list(store, TABLE_MUTANT, matrix->mutants.items, matrix->mutants.count, err);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; ok && i < mutant->edits.count; i++)
            ok = write_item(store, TABLE_EDIT, m, &mutant->edits.items[i], err);
    }
    ok = ok && execute(store, "COMMIT", err);
    if (!ok)
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return ok;
}

bool store_save_mutant(struct store *store, const struct matrix *matrix, uint32_t mutant,
                       struct error *err)
{
    return write_item(store, TABLE_MUTANT, mutant, &matrix->mutants.items[mutant], err);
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
static bool add_item(struct matrix *matrix, enum table_id t, size_t place, const union item *item)
{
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

static bool read_table(struct store *store, enum table_id t, struct matrix *matrix,
                       struct error *err)
{
    const struct table *table = &schema_tables[t];
    sqlite3_stmt *select = NULL;
    int status =
        sqlite3_prepare_v2(store->db, records_select_sql(store->arena, table), -1, &select, NULL);
    bool fits = true;
    while (fits && select && (status = sqlite3_step(select)) == SQLITE_ROW) {
        static const union item zero;
        union item item = zero;
        size_t place = record_read(matrix->arena, select, table, &item);
        fits = add_item(matrix, t, place, &item);
    }
    bool ok = fits ? status == SQLITE_DONE || fail_sqlite(store, err)
                   : refuse_damaged(store, "a row is missing or repeated", err);
    sqlite3_finalize(select);
    return ok;
}

bool store_load(struct arena *arena, const char *path, struct matrix **matrix, struct error *err)
{
    struct store *store = store_new(path);
    *matrix = matrix_new(arena);
    bool ok = true;
    if (file_exists(path)) {
        /* Writable where possible, so that closing it removes SQLite's side files. */
        ok = connect_checked(store, SQLITE_OPEN_READWRITE, err) && execute(store, "BEGIN", err);
        for (int t = 0; ok && !store->empty && t < TABLE_COUNT; t++)
            ok = read_table(store, (enum table_id)t, *matrix, err);
        ok = ok && (schema_holds(*matrix) || refuse_damaged(store, "a reference is lost", err));
    }
    store_close(store);
    if (!ok || (*matrix)->run.runner)
        return ok;
    error_set(err, ERROR_INPUT, "nothing is measured yet: no matrix in '%s'", path);
    return FAIL_HINT(err, "run 'killrate run' first");
}
