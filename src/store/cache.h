/* cache.h: what the store remembers beside its matrix, so that nothing is measured twice. All of it
 * is found by the hash of what it depends on, so none of it can be stale; it can only go unused. */
#ifndef KILLRATE_STORE_CACHE_H
#define KILLRATE_STORE_CACHE_H

#include "store/store.h"

struct test_keys {
    uint64_t cells, named; /* the `key` and the code's `named` of struct test_needs */
};

/* The tests of one run. */
struct roster {
    struct bytes tests; /* a struct test_keys for each, in the order of their places */
};

/* The results of a row so far, under the hash of what they depend on. */
struct cached_row {
    const char *id;  /* the mutant's */
    uint64_t roster; /* the key of the roster that the row's places refer to */
    enum rejection rejection;
    const char *reason;
    struct row row;
    struct ids strays; /* packed; see reuse/strays.h */
    uint64_t written;  /* in milliseconds since 1970; each run that uses it writes it again */
};

/* A part of what the runs on clean code showed; run/stored_runs.c gives it its meaning. */
struct clean_run {
    struct bytes record;
};

/* Saves a roster, and gives its key. `files` stands for the state of the project. */
bool cache_save_roster(struct store *store, const struct test_keys *tests, size_t count,
                       uint64_t files, uint64_t *key, struct error *err);
bool cache_find_roster(struct arena *arena, struct store *store, uint64_t key,
                       const struct test_keys **tests, size_t *count, struct error *err);

bool cache_save(struct store *store, uint64_t key, uint64_t roster, const struct mutant *mutant,
                struct ids strays, struct error *err);
/* `cached_row->id` is NULL if there is none. */
bool cache_find(struct arena *arena, struct store *store, uint64_t inputs,
                struct cached_row *cached_row, struct error *err);
bool cache_forget(struct store *store, uint64_t inputs, struct error *err);
/* Drops rows that no run has used for a month, and all but the last few versions of a mutant's. */
bool cache_prune(struct store *store, struct error *err);
/* Copies in the rows of the store at `path`. Of two with one key, the later one stays. */
bool cache_adopt(struct store *store, const char *path, struct error *err);

bool cache_save_clean_run(struct store *store, uint64_t key, struct bytes record,
                          struct error *err);
/* `record->data` is NULL if there are none. */
bool cache_find_clean_run(struct arena *arena, struct store *store, uint64_t key,
                          struct bytes *record, struct error *err);
bool cache_forget_clean_runs(struct store *store, struct error *err);

#endif
