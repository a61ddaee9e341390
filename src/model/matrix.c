#include "model/matrix.h"

#include <math.h>
#include <string.h>

static const char *const outcome_names[OUTCOME_COUNT] = {
    [OUTCOME_UNKNOWN] = "unknown",       [OUTCOME_PASS] = "pass",   [OUTCOME_SKIP] = "skip",
    [OUTCOME_UNREACHED] = "unreached",   [OUTCOME_FAIL] = "fail",   [OUTCOME_TIMEOUT] = "timeout",
    [OUTCOME_ERROR] = "error",           [OUTCOME_CRASH] = "crash", [OUTCOME_MEMORY] = "memory",
    [OUTCOME_LOAD_ERROR] = "load-error",
};

static const char *const origin_names[ORIGIN_COUNT] = {
    [ORIGIN_GENERATED] = "generated",     [ORIGIN_TREE] = "tree",
    [ORIGIN_REPLACEMENT] = "replacement", [ORIGIN_PATCH] = "patch",
    [ORIGIN_HISTORY] = "history",         [ORIGIN_IMPORTED] = "imported",
};

const char *outcome_name(enum outcome outcome)
{
    return outcome_names[outcome];
}

bool outcome_from_name(const char *name, enum outcome *outcome)
{
    for (int i = 0; i < OUTCOME_COUNT; i++)
        if (text_equal(outcome_names[i], name)) {
            *outcome = (enum outcome)i;
            return true;
        }
    return false;
}

const char *origin_name(enum origin origin)
{
    return origin_names[origin];
}

struct matrix *matrix_new(struct arena *arena)
{
    struct matrix *matrix = ARENA_NEW(arena, struct matrix);
    matrix->arena = arena;
    return matrix;
}

/* The place of `*name` in `names`. A new name takes `next`, and is replaced by a lasting copy. */
static uint32_t place_of(struct matrix *matrix, struct map *names, const char **name, size_t next)
{
    uint32_t place = map_get(names, *name);
    if (place != NOT_FOUND)
        return place;
    *name = arena_strdup(matrix->arena, *name);
    map_put(matrix->arena, names, *name, (uint32_t)next);
    return (uint32_t)next;
}

uint32_t matrix_add_test(struct matrix *matrix, const char *id)
{
    uint32_t place = place_of(matrix, &matrix->test_ids, &id, matrix->tests.count);
    if (place == matrix->tests.count)
        LIST_PUSH(matrix->arena, &matrix->tests, (struct test){ .id = id, .cost_ms = NAN });
    return place;
}

uint32_t matrix_add_file(struct matrix *matrix, const char *path)
{
    uint32_t place = place_of(matrix, &matrix->file_paths, &path, matrix->files.count);
    if (place == matrix->files.count)
        LIST_PUSH(matrix->arena, &matrix->files, (struct source_file){ .path = path });
    return place;
}

uint32_t matrix_add_fixture(struct matrix *matrix, const char *name)
{
    uint32_t place = place_of(matrix, &matrix->fixture_names, &name, matrix->fixtures.count);
    if (place == matrix->fixtures.count)
        LIST_PUSH(matrix->arena, &matrix->fixtures, (struct fixture){ .name = name });
    return place;
}

uint32_t matrix_add_mutant(struct matrix *matrix, struct mutant mutant)
{
    uint32_t place = (uint32_t)matrix->mutants.count;
    map_put(matrix->arena, &matrix->mutant_ids, mutant.id, place);
    LIST_PUSH(matrix->arena, &matrix->mutants, mutant);
    return place;
}

void matrix_keep_mutants(struct matrix *matrix, struct ids kept)
{
    const struct mutant *all = matrix->mutants.items;
    matrix->mutants.items = ARENA_ARRAY(matrix->arena, struct mutant, kept.count);
    matrix->mutants.capacity = kept.count;
    matrix->mutants.count = 0;
    matrix->mutant_ids = (struct map){ 0 };
    for (size_t i = 0; i < kept.count; i++)
        matrix_add_mutant(matrix, all[kept.items[i]]);
}

bool matrix_is_partial(const struct matrix *matrix)
{
    return !matrix->run.finished && !matrix->run.imported;
}

struct ids matrix_tests_of_same_files(struct arena *arena, const struct matrix *matrix,
                                      struct ids tests, struct ids among)
{
    struct map files = { 0 };
    struct ids found = ids_copy(arena, tests);
    for (size_t i = 0; i < tests.count; i++)
        if (matrix->tests.items[tests.items[i]].file)
            map_put(arena, &files, matrix->tests.items[tests.items[i]].file, 0);
    for (size_t i = 0; i < among.count; i++) {
        const char *file = matrix->tests.items[among.items[i]].file;
        if (file && map_get(&files, file) != NOT_FOUND)
            LIST_PUSH(arena, &found, among.items[i]);
    }
    ids_sort(&found);
    return found;
}

const char *matrix_doctest_line(const struct matrix *matrix, const char *id)
{
    return text_equal(matrix->run.runner, "cargo") ? strstr(id, "(line ") : NULL;
}

struct strings matrix_test_ids(struct arena *arena, const struct matrix *matrix)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < matrix->tests.count; i++)
        LIST_PUSH(arena, &ids, matrix->tests.items[i].id);
    return ids;
}

struct strings matrix_mutant_ids_at(struct arena *arena, const struct matrix *matrix,
                                    struct ids places)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < places.count; i++)
        LIST_PUSH(arena, &ids, matrix->mutants.items[places.items[i]].id);
    return ids;
}

struct strings matrix_mutant_ids(struct arena *arena, const struct matrix *matrix)
{
    struct strings ids = { 0 };
    for (size_t i = 0; i < matrix->mutants.count; i++)
        LIST_PUSH(arena, &ids, matrix->mutants.items[i].id);
    return ids;
}

/* Where the test's cell is, or would go. */
static size_t cell_place(const struct row *row, uint32_t test)
{
    size_t low = 0, high = row->cells.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (row->cells.items[middle].test < test)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct cell *row_find(const struct row *row, uint32_t test)
{
    size_t at = cell_place(row, test);
    return at < row->cells.count && row->cells.items[at].test == test ? &row->cells.items[at]
                                                                      : NULL;
}

bool row_has(const struct row *row, uint32_t test)
{
    return ids_contain(row->passed, test) || row_find(row, test);
}

enum outcome row_outcome(const struct row *row, uint32_t test)
{
    const struct cell *cell = row_find(row, test);
    if (cell)
        return (enum outcome)cell->outcome;
    if (ids_contain(row->passed, test))
        return OUTCOME_PASS;
    return row->complete ? OUTCOME_UNREACHED : OUTCOME_UNKNOWN;
}

bool row_is_caught(const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (outcome_catches(row->cells.items[i].outcome))
            return true;
    return false;
}

void row_set(struct arena *arena, struct row *row, uint32_t test, enum outcome outcome, bool alone)
{
    ids_remove(&row->passed, test);
    struct cells *cells = &row->cells;
    size_t at = cell_place(row, test);
    if (at < cells->count && cells->items[at].test == test) {
        cells->count--;
        memmove(cells->items + at, cells->items + at + 1,
                (cells->count - at) * sizeof(struct cell));
    }
    if (outcome == OUTCOME_PASS) {
        ids_insert(arena, &row->passed, test);
    } else if (outcome != OUTCOME_UNREACHED) {
        struct cell cell = { .test = test, .outcome = outcome, .alone = alone };
        LIST_PUSH(arena, cells, cell);
        memmove(cells->items + at + 1, cells->items + at, (cells->count - 1 - at) * sizeof cell);
        cells->items[at] = cell;
    }
}

static int compare_cells(const void *a, const void *b)
{
    return COMPARE(((const struct cell *)a)->test, ((const struct cell *)b)->test);
}

void row_sort(struct row *row)
{
    ids_sort(&row->passed);
    sort_items(row->cells.items, row->cells.count, sizeof(struct cell), compare_cells);
}

bool outcomes_agree(enum outcome a, enum outcome b)
{
    static const struct mutant sharp;
    /* A loop that appends for ever meets whichever limit comes first. */
    bool exhausted = outcome_is_hang(a) && outcome_is_hang(b);
    return exhausted || (outcome_catches(a) == outcome_catches(b) &&
                         outcome_kills(a, &sharp) == outcome_kills(b, &sharp) &&
                         (a == OUTCOME_UNKNOWN) == (b == OUTCOME_UNKNOWN));
}

bool mutant_is_hand_written(const struct mutant *mutant)
{
    return mutant->origin == ORIGIN_TREE || mutant->origin == ORIGIN_REPLACEMENT ||
           mutant->origin == ORIGIN_PATCH;
}

void mutant_reject(struct mutant *mutant, const char *reason)
{
    mutant->rejection = mutant_is_hand_written(mutant) ? REJECTION_INVALID : REJECTION_UNVIABLE;
    mutant->reason = reason;
    mutant->row = (struct row){ 0 };
}
