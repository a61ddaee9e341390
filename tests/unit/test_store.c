#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "reuse/stored_cells.h"
#include "store/cache.h"
#include "support.h"

static char folder[] = "/tmp/killrate-store-XXXXXX";
static struct error err;

static const char *new_path(struct arena *arena)
{
    static int count;
    return arena_printf(arena, "%s/%d.db", folder, count++);
}

static struct store *saved(const char *path, const struct matrix *matrix)
{
    struct store *store;
    uint64_t roster;
    assert_true(store_open(path, &store, &err) && store_save(store, matrix, &err));
    assert_true(cache_save_roster(store, &(struct test_keys){ 1, 2 }, 1, matrix->run.inputs.code,
                                  &roster, &err));
    for (size_t m = 0; m < matrix->mutants.count; m++)
        assert_true(
            cache_save(store, m, roster, &matrix->mutants.items[m], (struct ids){ 0 }, &err));
    return store;
}

static void test_matrix_comes_back_while_its_writer_works(void **state)
{
    const char *path = new_path(*state);
    struct matrix *matrix = matrix_from(*state, "F.- TS?"), *loaded;
    matrix->tests.items[1].cost_ms = NAN;
    matrix->run.inputs.code = UINT64_MAX;
    row_find(&matrix->mutants.items[1].row, 0)->confirmed = true;
    row_find(&matrix->mutants.items[1].row, 0)->searched = true;
    uint32_t file = matrix_add_file(matrix, "a.py");
    matrix->files.items[file].content = (struct bytes){ "a\0b", 3 };
    LIST_PUSH(*state, &matrix->mutants.items[1].edits,
              (struct edit){ .end = 3, .text = { "\0\xff", 2 } });
    struct store *store = saved(path, matrix), *second;
    row_set(*state, &matrix->mutants.items[0].row, 2, OUTCOME_CRASH, true);
    assert_true(store_save_mutant(store, 0, matrix->mutants.items, &err));

    assert_true(store_load(*state, path, &loaded, &err));
    assert_string_equal(row_letters(*state, loaded, 0), "F.C");
    assert_string_equal(row_letters(*state, loaded, 1), "TS?");
    assert_true(isnan(loaded->tests.items[1].cost_ms));
    assert_memory_equal(loaded->mutants.items[1].edits.items->text.data, "\0\xff", 2);
    assert_true(loaded->run.inputs.code == UINT64_MAX);
    const struct cell *cell = row_find(&loaded->mutants.items[1].row, 0);
    assert_true(cell->confirmed && cell->searched &&
                !row_find(&loaded->mutants.items[1].row, 1)->confirmed);
    assert_false(store_open(path, &second, &err));
    assert_non_null(strstr(err.message, "another killrate"));
    store_close(store);
    assert_true(store_is_at(path));
}

static void test_failed_transaction_changes_nothing(void **state)
{
    const char *path = new_path(*state);
    struct store *store = saved(path, matrix_from(*state, "F."));
    struct matrix *loaded;
    assert_true(store_begin(store, &err) && store_save(store, matrix_from(*state, "TTT"), &err));
    assert_false(store_end(store, false, &err));
    assert_true(store_read(*state, store, &loaded, &err));
    assert_string_equal(row_letters(*state, loaded, 0), "F.");
    store_close(store);
}

/* A flipped byte may fall on unused space, but it must never change an answer. */
static void test_damage_is_refused_or_harmless(void **state)
{
    const char *path = new_path(*state);
    store_close(saved(path, matrix_from(*state, "F.-E TS?. ..FF")));
    struct bytes whole, after;
    assert_true(file_read(*state, path, &whole, &err));
    char *bytes = arena_copy(*state, whole.data, whole.size);
    size_t refused = 0;
    for (size_t at = 4096; at < whole.size; at += 3) {
        if (!bytes[at])
            continue;
        bytes[at] ^= 2;
        assert_true(file_write(path, bytes, whole.size, &err));
        struct store *store;
        struct matrix *loaded;
        bool read = store_open(path, &store, &err) && store_read(*state, store, &loaded, &err);
        store_close(store);
        if (read) {
            assert_int_equal(loaded->mutants.count, 3);
            assert_string_equal(row_letters(*state, loaded, 1), "TS?.");
        } else {
            refused++;
            assert_non_null(strstr(err.message, "is damaged"));
            assert_true(file_read(*state, path, &after, &err));
            assert_memory_equal(after.data, bytes, whole.size);
        }
        bytes[at] ^= 2;
    }
    assert_true(refused > 50);
}

/* The rows that a run with clean runs of that identity finds for two mutants and three tests. */
static const char *found_by(struct arena *arena, struct store *store, uint64_t identity, bool fresh)
{
    struct matrix *now = matrix_from(arena, "--- ---");
    now->mutants.items[0].row.complete = now->mutants.items[1].row.complete = false;
    now->tests.items[2].suite.failed = 1;
    assert_true(stored_cells_take(stored_cells_new(store, (struct reuse_scope){ .matrix = now },
                                                   (uint64_t[]){ 10, 30 }, identity, fresh),
                                  false, &err));
    return arena_printf(arena, "%s %s", row_letters(arena, now, 0), row_letters(arena, now, 1));
}

static void test_cells_come_back_for_the_same_mutant_and_sound_tests(void **state)
{
    const char *path = new_path(*state);
    struct store *store;
    assert_true(store_open(path, &store, &err));
    const uint64_t keys[] = { 10, 20 };
    struct stored_cells *cells = stored_cells_new(
        store, (struct reuse_scope){ .matrix = matrix_from(*state, "F.T EEE") }, keys, 7, false);
    assert_true(stored_cells_take(cells, false, &err) && stored_cells_save(cells, 0, &err) &&
                stored_cells_save(cells, 1, &err));
    store_close(store);
    assert_true(store_open(new_path(*state), &store, &err) && cache_adopt(store, path, &err));
    assert_string_equal(found_by(*state, store, 7, false), "F.? ???");
    assert_string_equal(found_by(*state, store, 8, false), "??? ???");
    assert_string_equal(found_by(*state, store, 7, true), "??? ???");
    assert_string_equal(found_by(*state, store, 7, false), "??? ???");
    store_close(store);
}

static void test_pruning_bounds_the_versions_of_a_row(void **state)
{
    struct matrix *matrix = matrix_from(*state, "F");
    struct store *store = saved(new_path(*state), matrix);
    struct mutant *mutant = matrix->mutants.items;
    for (uint64_t key = 0; key < 20; key++)
        assert_true(cache_save(store, key, 1, mutant, (struct ids){ 0 }, &err));
    assert_true(cache_prune(store, &err));
    size_t left = 0;
    for (uint64_t inputs = 0; inputs < 20; inputs++) {
        struct cached_row cached_row;
        assert_true(cache_find(*state, store, inputs, &cached_row, &err));
        left += cached_row.id != NULL;
    }
    assert_in_range(left, 3, 4);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_matrix_comes_back_while_its_writer_works),
        ARENA_TEST(test_failed_transaction_changes_nothing),
        ARENA_TEST(test_damage_is_refused_or_harmless),
        ARENA_TEST(test_cells_come_back_for_the_same_mutant_and_sound_tests),
        ARENA_TEST(test_pruning_bounds_the_versions_of_a_row),
    };
    if (!mkdtemp(folder))
        return 1;
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(folder);
    return failed;
}
