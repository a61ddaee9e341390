/* records.h: moves one struct to or from one row of its table. */
#ifndef KILLRATE_STORE_RECORDS_H
#define KILLRATE_STORE_RECORDS_H

#include <sqlite3.h>

#include "store/schema.h"

char *records_create_sql(struct arena *arena, const struct table *table);
char *records_insert_sql(struct arena *arena, const struct table *table);
/* `rest` follows the table's name. */
char *records_select_sql(struct arena *arena, const struct table *table, int format,
                         const char *rest);

/* Runs the table's insert statement. */
bool record_write(sqlite3_stmt *insert, const struct table *table, uint64_t place,
                  const void *item);
/* Fills `item` from the current row of the table's select statement. False if the row does not
 * match its checksum. */
bool record_read(struct arena *arena, sqlite3_stmt *select, const struct table *table, int format,
                 uint64_t *place, void *item);

#endif
