#include "run/unmutated_checks.h"

#include <string.h>

struct reading {
    struct arena *arena;
    const struct matrix *matrix;
    const struct test_sources *sources;
    const struct test *test;
    const char *code;
    struct ids words;
};

/* Many functions have the same condition, which is slow to try. */
static bool checks_result(const struct reading *reading)
{
    struct map tried = { 0 };
    for (size_t i = 0; i < reading->test->lines.count; i++) {
        struct line line = reading->matrix->lines.items[reading->test->lines.items[i]];
        struct unmutated_list all = test_sources_unmutated(reading->sources, line.file);
        for (size_t k = 0; k < all.count; k++) {
            const struct unmutated *function = &all.items[k];
            if (!function->is_result || !line_range_holds(function->lines, line.number) ||
                map_get(&tried, function->checked_by) != NOT_FOUND)
                continue;
            if (unmutated_is_checked_by(function, reading->code))
                return true;
            map_put(reading->arena, &tried, function->checked_by, 0);
        }
    }
    return false;
}

static bool checks_declaration(const struct reading *reading)
{
    for (uint32_t f = 0; f < reading->matrix->files.count; f++) {
        struct unmutated_list all = test_sources_unmutated(reading->sources, f);
        for (size_t i = 0; i < all.count; i++) {
            const struct unmutated *found = &all.items[i];
            if (!found->is_result &&
                ids_contain(reading->words, name_number(found->name, strlen(found->name))) &&
                unmutated_is_checked_by(found, reading->code))
                return true;
        }
    }
    return false;
}

static enum own_mutants read_test(struct reading reading)
{
    const struct test *test = reading.test;
    bool runs_code = test->own == OWN_MET;
    for (size_t i = 0; !runs_code && i < test->lines.count; i++)
        runs_code = !test_sources_is_test_code(reading.sources,
                                               reading.matrix->lines.items[test->lines.items[i]]);
    reading.code = test_sources_code(reading.arena, reading.sources, test, &reading.words);
    if (runs_code ? checks_result(&reading) : checks_declaration(&reading))
        return OWN_UNMUTATED;
    return test->lines.count && !runs_code ? OWN_ONLY_TEST_CODE : test->own;
}

void unmutated_checks_mark(struct matrix *matrix, struct code_files *files,
                           struct test_sources **sources)
{
    struct arena *arena = arena_new();
    struct bitset killers = bitset_new(arena, matrix->tests.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; i < mutant->row.cells.count; i++)
            if (outcome_kills(mutant->row.cells.items[i].outcome, mutant))
                bitset_add(killers, mutant->row.cells.items[i].test);
    }
    for (size_t t = 0; t < matrix->tests.count; t++) {
        struct test *test = &matrix->tests.items[t];
        if ((test->own != OWN_NONE && test->own != OWN_MET) || !test->traced ||
            bitset_has(killers, t))
            continue;
        *sources = *sources ? *sources : test_sources_read(files);
        struct arena *scratch = arena_new();
        test->own = read_test((struct reading){
            .arena = scratch, .matrix = matrix, .sources = *sources, .test = test });
        arena_free(scratch);
    }
    arena_free(arena);
}
