/* database.h: the connection behind a store, for the other files of this folder. */
#ifndef KILLRATE_STORE_DATABASE_H
#define KILLRATE_STORE_DATABASE_H

#include "store/records.h"

struct store {
    struct arena *arena;
    const char *path;
    sqlite3 *db; /* NULL until it is needed */
    int lock;    /* -1 for a reader */
    int depth;   /* of store_begin */
    int format;  /* of its tables */
    bool empty;  /* it has no tables yet */
    sqlite3_stmt *inserts[TABLE_COUNT], *finds[TABLE_COUNT];
};

/* A reader. Free it with store_close. */
struct store *database_new(const char *path);
/* Always false. */
bool database_damaged(const struct store *store, const char *cause, struct error *err);

/* Runs SQL that gives no rows. The format is sqlite3_mprintf's. */
bool database_run(struct store *store, struct error *err, const char *format, ...);
/* Adds the item, or replaces the one at that place. */
bool database_write(struct store *store, enum table_id t, uint64_t place, const void *item,
                    struct error *err);
/* Fills `item` if the table has one at that place. */
bool database_find(struct arena *arena, struct store *store, enum table_id t, uint64_t place,
                   void *item, bool *found, struct error *err);
/* Hands over each item in order. `take` returns false for one that shows the store to be damaged.
 */
typedef bool database_take(void *context, enum table_id t, uint64_t place, const void *item);
bool database_scan(struct arena *arena, struct store *store, enum table_id t, database_take *take,
                   void *context, struct error *err);

#endif
