#include "report/heat_map.h"

enum { MOST_ROWS = 440, MOST_COLUMNS = 1080, LEVELS = 8 };

struct block {
    size_t cells, catches, unknown;
};

static size_t divide_up(size_t count, size_t by)
{
    return (count + by - 1) / by;
}

static char level_of(struct block block)
{
    if (!block.catches)
        return block.unknown ? '?' : '0';
    return (char)(block.catches == block.cells
                      ? '9'
                      : '0' + divide_up(block.catches * LEVELS, block.cells));
}

/* Adds one mutant to its column. `row_of` gives NOT_FOUND for a test without a vote. */
static void add_mutant(struct block *column, const uint32_t *row_of, const size_t *row_sizes,
                       size_t row_count, const struct row *results)
{
    /* Every test is unknown in an open row; those that do have a result are taken off. */
    size_t open = !results->complete;
    for (size_t r = 0; r < row_count; r++) {
        column[r].cells += row_sizes[r];
        column[r].unknown += open * row_sizes[r];
    }
    for (size_t i = 0; open && i < results->passed.count; i++)
        if (row_of[results->passed.items[i]] != NOT_FOUND)
            column[row_of[results->passed.items[i]]].unknown--;
    for (size_t i = 0; i < results->cells.count; i++) {
        struct cell cell = results->cells.items[i];
        if (row_of[cell.test] == NOT_FOUND)
            continue;
        column[row_of[cell.test]].catches += outcome_catches(cell.outcome);
        column[row_of[cell.test]].unknown += (size_t)(cell.outcome == OUTCOME_UNKNOWN) - open;
    }
}

struct heat_map heat_map_new(struct arena *arena, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    struct heat_map map = { .similarity = similarity_find(arena, ranking) };
    struct ids tests = map.similarity.tests, mutants = map.similarity.mutants;
    if (!tests.count || !mutants.count)
        return map;
    map.tests_per_row = divide_up(tests.count, MOST_ROWS);
    map.mutants_per_column = divide_up(mutants.count, MOST_COLUMNS);
    size_t rows = divide_up(tests.count, map.tests_per_row);
    size_t columns = divide_up(mutants.count, map.mutants_per_column);

    uint32_t *row_of = ARENA_ARRAY(arena, uint32_t, matrix->tests.count);
    size_t *row_sizes = ARENA_ARRAY(arena, size_t, rows);
    for (size_t t = 0; t < matrix->tests.count; t++)
        row_of[t] = NOT_FOUND;
    for (size_t i = 0; i < tests.count; i++) {
        row_of[tests.items[i]] = (uint32_t)(i / map.tests_per_row);
        row_sizes[i / map.tests_per_row]++;
    }
    struct block *blocks = ARENA_ARRAY(arena, struct block, rows * columns);
    for (size_t i = 0; i < mutants.count; i++)
        add_mutant(blocks + i / map.mutants_per_column * rows, row_of, row_sizes, rows,
                   &matrix->mutants.items[mutants.items[i]].row);
    for (size_t r = 0; r < rows; r++) {
        char *line = ARENA_ARRAY(arena, char, columns + 1);
        for (size_t c = 0; c < columns; c++)
            line[c] = level_of(blocks[c * rows + r]);
        LIST_PUSH(arena, &map.rows, line);
    }
    return map;
}
