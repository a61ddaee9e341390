#include "support.h"

#include <string.h>

/* In the order of enum outcome. */
static const char letters[] = "?.S-FTECML";

int support_setup(void **state)
{
    *state = arena_new();
    return 0;
}

int support_teardown(void **state)
{
    arena_free(*state);
    return 0;
}

struct matrix *matrix_from(struct arena *arena, const char *rows)
{
    struct matrix *matrix = matrix_new(arena);
    matrix->run = (struct run_facts){
        .runner = "fake", .machine = "a machine", .timed = true, .isolated = true, .finished = true
    };
    struct strings words = text_split(arena, rows, ' ');
    for (size_t t = 0; t < strlen(words.items[0]); t++) {
        uint32_t place = matrix_add_test(matrix, arena_printf(arena, "t%zu", t));
        matrix->tests.items[place].cost_ms = 1;
        matrix->tests.items[place].alone.passed = 1;
        matrix->tests.items[place].suite.passed = 4;
    }
    for (size_t m = 0; m < words.count; m++) {
        struct mutant mutant = { .id = arena_printf(arena, "m%zu", m), .row.complete = true };
        for (uint32_t t = 0; words.items[m][t]; t++) {
            enum outcome outcome = (enum outcome)(strchr(letters, words.items[m][t]) - letters);
            row_set(arena, &mutant.row, t, outcome, true);
            if (outcome != OUTCOME_UNREACHED)
                LIST_PUSH(arena, &mutant.reached, t);
        }
        matrix_add_mutant(matrix, mutant);
    }
    return matrix;
}

const char *row_letters(struct arena *arena, const struct matrix *matrix, uint32_t mutant)
{
    char *text = ARENA_ARRAY(arena, char, matrix->tests.count + 1);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        text[t] = letters[row_outcome(&matrix->mutants.items[mutant].row, t)];
    return text;
}
