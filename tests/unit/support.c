#include "support.h"

#include <string.h>

#include "base/buffer.h"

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

struct matrix *matrix_at_random(struct arena *arena, struct rng *rng, size_t tests, size_t mutants,
                                const char *choice)
{
    struct buffer rows = { 0 };
    for (size_t m = 0; m < mutants; m++) {
        buffer_add_text(&rows, m ? " " : "");
        for (size_t t = 0; t < tests; t++)
            buffer_add_char(&rows, choice[rng_below(rng, strlen(choice))]);
    }
    return matrix_from(arena, buffer_finish(&rows, arena));
}

void need_fixture(struct matrix *matrix, uint32_t test, const char *name, double cost_ms)
{
    uint32_t fixture = matrix_add_fixture(matrix, name);
    matrix->fixtures.items[fixture].cost_ms = cost_ms;
    LIST_PUSH(matrix->arena, &matrix->tests.items[test].fixtures, fixture);
    ids_sort(&matrix->tests.items[test].fixtures);
}
