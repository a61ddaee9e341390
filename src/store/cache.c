#include "store/cache.h"

#include <time.h>

#include "store/database.h"

#define KEPT_MS (30LL * 24 * 3600 * 1000)

enum { KEPT_VERSIONS = 4 };

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

bool cache_save_roster(struct store *store, const struct test_keys *tests, size_t count,
                       uint64_t files, uint64_t *key, struct error *err)
{
    struct roster roster = { { (const char *)tests, count * sizeof *tests } };
    *key = hash_bytes(roster.tests.data, roster.tests.size, files);
    return database_write(store, TABLE_ROSTER, *key, &roster, err);
}

bool cache_find_roster(struct arena *arena, struct store *store, uint64_t key,
                       const struct test_keys **tests, size_t *count, struct error *err)
{
    struct roster roster = { 0 };
    bool found, ok = database_find(arena, store, TABLE_ROSTER, key, &roster, &found, err);
    *tests = (const struct test_keys *)roster.tests.data;
    *count = roster.tests.size / sizeof **tests;
    return ok;
}

bool cache_save(struct store *store, uint64_t key, uint64_t roster, const struct mutant *mutant,
                struct ids strays, struct error *err)
{
    struct cached_row cached_row = { mutant->id,  roster, mutant->rejection, mutant->reason,
                                     mutant->row, strays, now_ms() };
    return database_write(store, TABLE_CACHE, key, &cached_row, err);
}

bool cache_find(struct arena *arena, struct store *store, uint64_t inputs,
                struct cached_row *cached_row, struct error *err)
{
    bool found;
    *cached_row = (struct cached_row){ 0 };
    return database_find(arena, store, TABLE_CACHE, inputs, cached_row, &found, err);
}

bool cache_forget(struct store *store, uint64_t inputs, struct error *err)
{
    return database_run(store, err, "DELETE FROM cached_row WHERE place = %lld", (long long)inputs);
}

bool cache_prune(struct store *store, struct error *err)
{
    return database_run(
        store, err,
        "DELETE FROM cached_row WHERE place IN (SELECT place FROM (SELECT place, written,"
        "  row_number() OVER (PARTITION BY id ORDER BY written DESC) AS age FROM cached_row)"
        "  WHERE written < %lld OR age > %d);"
        "DELETE FROM roster WHERE place NOT IN (SELECT roster FROM cached_row)",
        (long long)now_ms() - KEPT_MS, KEPT_VERSIONS);
}

bool cache_adopt(struct store *store, const char *path, struct error *err)
{
    if (!database_run(store, err, "ATTACH %Q AS other", path))
        return false;
    bool ok = /* A store of an older format has no cache that we can use. */
        sqlite3_table_column_metadata(store->db, "other", "cached_row", "strays", NULL, NULL, NULL,
                                      NULL, NULL) != SQLITE_OK ||
        database_run(
            store, err,
            "INSERT OR IGNORE INTO main.roster SELECT * FROM other.roster;"
            "INSERT OR REPLACE INTO main.cached_row SELECT theirs.* FROM other.cached_row AS theirs"
            "  LEFT JOIN main.cached_row AS ours USING (place) WHERE theirs.written > "
            "ifnull(ours.written, 0)");
    struct error later;
    return database_run(store, ok ? err : &later, "DETACH other") && ok;
}

bool cache_save_clean_run(struct store *store, uint64_t key, struct bytes record, struct error *err)
{
    return database_write(store, TABLE_CLEAN_RUN, key, &(struct clean_run){ record }, err);
}

bool cache_find_clean_run(struct arena *arena, struct store *store, uint64_t key,
                          struct bytes *record, struct error *err)
{
    struct clean_run entry = { 0 };
    bool found, ok = database_find(arena, store, TABLE_CLEAN_RUN, key, &entry, &found, err);
    *record = entry.record;
    return ok;
}

bool cache_forget_clean_runs(struct store *store, struct error *err)
{
    return database_run(store, err, "DELETE FROM clean_run");
}
