#include "store/database.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

enum { APPLICATION_ID = 0x4b4c5254 /* "KLRT" */, APPLICATION_ID_AT = 68, BUSY_MS = 10000 };

bool database_damaged(const struct store *store, const char *cause, struct error *err)
{
    error_set(err, ERROR_INPUT, "the store '%s' is damaged or not killrate's: %s", store->path,
              cause);
    return FAIL_HINT(err, "it is left as it is; move it away, or name another with --store");
}

static bool fail_sqlite(const struct store *store, struct error *err)
{
    int code = sqlite3_errcode(store->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return database_damaged(store, sqlite3_errmsg(store->db), err);
    error_set(err, ERROR_SYSTEM, "cannot use the store '%s': %s", store->path,
              sqlite3_errmsg(store->db));
    return FAIL_HINT(err, code == SQLITE_FULL ? "free some space; the results so far are kept"
                                              : "check the path, or name another with --store");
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

struct store *database_new(const char *path)
{
    struct arena *arena = arena_new();
    struct store *store = ARENA_NEW(arena, struct store);
    *store = (struct store){ .arena = arena, .path = arena_strdup(arena, path), .lock = -1 };
    return store;
}

static bool check_identity(struct store *store, struct error *err)
{
    int tables, application;
    if (!ask_number(store, "SELECT count(*) FROM sqlite_master", &tables, err) ||
        !ask_number(store, "PRAGMA application_id", &application, err) ||
        !ask_number(store, "PRAGMA user_version", &store->format, err))
        return false;
    store->empty = !tables;
    if (!store->empty && application != APPLICATION_ID)
        return database_damaged(store, "it is another program's database", err);
    if (store->format <= STORE_FORMAT)
        return true;
    error_set(err, ERROR_INPUT, "the store '%s' is from a newer killrate (format %d; ours is %d)",
              store->path, store->format, STORE_FORMAT);
    return FAIL_HINT(err, "it is left as it is; upgrade killrate, or name another with --store");
}

/* SQLite cannot read a store without making its side files, unless told that it will not change.
 * With a log beside it, the file alone is not the whole store. */
static const char *name_for_sqlite(const struct store *store)
{
    const char *real = path_real(store->arena, store->path);
    if (!real || store->lock >= 0 || access(path_folder(store->arena, real), W_OK) == 0 ||
        file_exists(arena_printf(store->arena, "%s-wal", real)))
        return real ? real : store->path;
    return arena_printf(store->arena, "file:%s?immutable=1", path_as_uri(store->arena, real));
}

static bool connect_checked(struct store *store, struct error *err)
{
    if (store->db)
        return true;
    /* Writable where possible even for a reader, so that closing removes SQLite's side files. */
    bool ok = sqlite3_open_v2(name_for_sqlite(store), &store->db,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) == SQLITE_OK ||
              fail_sqlite(store, err);
    ok = ok && sqlite3_busy_timeout(store->db, BUSY_MS) == SQLITE_OK &&
         check_identity(store, err) && database_run(store, err, "PRAGMA synchronous = NORMAL");
    if (!ok)
        store_disconnect(store);
    return ok;
}

void store_disconnect(struct store *store)
{
    if (!store)
        return;
    for (int t = 0; t < TABLE_COUNT; t++) {
        sqlite3_finalize(store->inserts[t]);
        sqlite3_finalize(store->finds[t]);
        store->inserts[t] = store->finds[t] = NULL;
    }
    sqlite3_close(store->db);
    store->db = NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    store_disconnect(store);
    if (store->lock >= 0)
        close(store->lock);
    arena_free(store->arena);
}

bool database_run(struct store *store, struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *sql = sqlite3_vmprintf(format, args);
    va_end(args);
    bool ok =
        connect_checked(store, err) &&
        (sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(store, err));
    sqlite3_free(sql);
    return ok;
}

bool store_begin(struct store *store, struct error *err)
{
    return store->depth++ ||
           database_run(store, err, store->lock < 0 ? "BEGIN" : "BEGIN IMMEDIATE");
}

bool store_end(struct store *store, bool ok, struct error *err)
{
    if (--store->depth)
        return ok;
    ok = ok && database_run(store, err, "COMMIT");
    if (!ok && store->db)
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    return ok;
}

static bool prepare(struct store *store, const char *sql, sqlite3_stmt **statement,
                    struct error *err)
{
    return connect_checked(store, err) &&
           (sqlite3_prepare_v2(store->db, sql, -1, statement, NULL) == SQLITE_OK ||
            fail_sqlite(store, err));
}

bool database_write(struct store *store, enum table_id t, uint64_t place, const void *item,
                    struct error *err)
{
    const struct table *table = &schema_tables[t];
    return (store->inserts[t] ||
            prepare(store, records_insert_sql(store->arena, table), &store->inserts[t], err)) &&
           (record_write(store->inserts[t], table, place, item) || fail_sqlite(store, err));
}

/* Reads the statement's next row into `item`, if there is one. */
static bool step(struct arena *arena, struct store *store, sqlite3_stmt *select, enum table_id t,
                 uint64_t *place, void *item, bool *found, struct error *err)
{
    int status = sqlite3_step(select);
    *found = status == SQLITE_ROW;
    if (!*found)
        return status == SQLITE_DONE || fail_sqlite(store, err);
    memset(item, 0, schema_tables[t].item_size);
    return record_read(arena, select, &schema_tables[t], store->format, place, item) ||
           database_damaged(store, "a row does not match its checksum", err);
}

bool database_find(struct arena *arena, struct store *store, enum table_id t, uint64_t place,
                   void *item, bool *found, struct error *err)
{
    sqlite3_stmt **select = &store->finds[t];
    *found = false;
    if (!*select && !prepare(store,
                             records_select_sql(store->arena, &schema_tables[t], store->format,
                                                "WHERE place = ?"),
                             select, err))
        return false;
    sqlite3_bind_int64(*select, 1, (sqlite3_int64)place);
    bool ok = step(arena, store, *select, t, &place, item, found, err);
    sqlite3_reset(*select);
    return ok;
}

/* Without `take` it only checks, and empties `arena` as it goes. */
bool database_scan(struct arena *arena, struct store *store, enum table_id t, database_take *take,
                   void *context, struct error *err)
{
    sqlite3_stmt *select = NULL;
    void *item = arena_alloc(store->arena, 1, schema_tables[t].item_size);
    bool ok =
        connect_checked(store, err) && prepare(store,
                                               records_select_sql(store->arena, &schema_tables[t],
                                                                  store->format, "ORDER BY rowid"),
                                               &select, err);
    for (size_t rows = 1; ok; rows++) {
        uint64_t place;
        bool found;
        ok = step(arena, store, select, t, &place, item, &found, err);
        if (!ok || !found)
            break;
        if (take)
            ok = take(context, t, place, item) ||
                 database_damaged(store, "a row is missing or repeated", err);
        else if (rows % 256 == 0)
            arena_reset(arena);
    }
    sqlite3_finalize(select);
    return ok;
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
    if (errno != EWOULDBLOCK)
        return FAIL_SYSTEM(err, "cannot lock the store '%s'", store->path);
    error_set(err, ERROR_INPUT, "another killrate is writing to the store '%s'", store->path);
    return FAIL_HINT(err, "wait for it to end, or name another with --store");
}

static bool create_tables(struct store *store, struct error *err)
{
    bool ok = store_begin(store, err);
    for (int t = 0; ok && t < TABLE_COUNT; t++)
        ok = database_run(store, err, "%s", records_create_sql(store->arena, &schema_tables[t]));
    ok = ok && database_run(store, err, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                            APPLICATION_ID, STORE_FORMAT);
    store->empty = false;
    store->format = STORE_FORMAT;
    return store_end(store, ok, err);
}

/* Damage must show before the first write, not halfway through a run. */
static bool check_whole(struct store *store, struct error *err)
{
    int sound;
    struct arena *scratch = arena_new();
    bool ok =
        ask_number(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &sound, err) &&
        (sound || database_damaged(store, "its pages do not fit together", err));
    for (int t = 0; ok && t < (store->format == STORE_FORMAT ? TABLE_COUNT : TABLE_CACHE); t++)
        ok = database_scan(scratch, store, (enum table_id)t, NULL, NULL, err);
    arena_free(scratch);
    return ok;
}

/* All or nothing. The cache goes, since its keys hold the build of killrate that wrote it. */
static bool migrate(struct store *store, struct error *err)
{
    struct arena *arena = arena_new();
    struct matrix *matrix = NULL;
    bool ok = store_begin(store, err) && store_read(arena, store, &matrix, err) &&
              database_run(store, err, "DROP TABLE IF EXISTS memo; DROP TABLE IF EXISTS journal");
    for (int t = 0; ok && t < TABLE_COUNT; t++)
        ok = database_run(store, err, "DROP TABLE IF EXISTS %s", schema_tables[t].name);
    ok = ok && create_tables(store, err) && (!matrix || store_save(store, matrix, err));
    arena_free(arena);
    return store_end(store, ok, err);
}

bool store_open(const char *path, struct store **opened, struct error *err)
{
    struct store *store = database_new(path);
    bool ok = take_lock(store, err) && connect_checked(store, err) &&
              (store->empty ? create_tables(store, err) : check_whole(store, err)) &&
              (store->format == STORE_FORMAT || migrate(store, err)) &&
              database_run(store, err, "PRAGMA journal_mode = WAL");
    if (!ok)
        store_close(store);
    *opened = ok ? store : NULL;
    return ok;
}

static bool has_header(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char header[APPLICATION_ID_AT + sizeof(uint32_t)];
    uint32_t id = htobe32(APPLICATION_ID);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t got = read(fd, header, sizeof header);
    close(fd);
    return got == sizeof header && memcmp(header, magic, sizeof magic) == 0 &&
           memcmp(header + APPLICATION_ID_AT, &id, sizeof id) == 0;
}

bool store_is_at(const char *path)
{
    const char *ending = path + strlen(path);
    while (ending > path && !strchr("-.", *--ending))
        continue;
    if (!text_in_list(STORE_ENDINGS, '|', ending))
        return has_header(path);
    char stem[PATH_MAX];
    snprintf(stem, sizeof stem, "%.*s", (int)(ending - path), path);
    return has_header(stem) || has_header(path);
}
