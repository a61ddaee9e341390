/* Writes what the traces show into the matrix. */
#include <string.h>

#include "plan/reach_state.h"

/* Most lines that run at load do so for most files, which is not worth storing. */
enum { MOST_LOADERS = 16 };

static void describe_test(struct reach *reach, uint32_t t, struct bitset files)
{
    struct test *test = &reach->matrix->tests.items[t];
    struct trace trace = reach_trace(reach, t);
    bool exact = trace.quality == TRACE_EXACT, unseen = false;
    const uint32_t owners[] = { t, reach->every_loading, reach->tests[t].group };
    bitset_clear(files);
    for (size_t i = 0; exact && i < COUNT_OF(owners); i++)
        bitset_add_all(files, reach->owners.items[owners[i]].touched[TOUCHED_USED]);
    test->used = bitset_ids(reach->described, files);
    for (size_t i = 0; exact && i < COUNT_OF(owners); i++) {
        const struct trace_owner *owner = &reach->owners.items[owners[i]];
        bitset_add_all(files, owner->touched[TOUCHED_LOADED]);
        trace.anything |= owner->anything;
        trace.spawns |= owner->spawns;
    }
    test->spawns = trace.spawns;
    test->rough = trace.quality == TRACE_ROUGH;
    /* No site shows in code that runs beyond the switch. */
    for (size_t i = 0; reach->can.trace_sites && !trace.lines.count && i < test->used.count; i++)
        unseen |= reach->matrix->files.items[test->used.items[i]].mutable;
    test->traced = (reach->can.trace_lines || reach->can.trace_sites) && trace.quality &&
                   !trace.anything && !unseen;
    test->lines = ids_copy(reach->described, trace.lines);
    test->files = bitset_ids(reach->described, files);
    test->files_known = reach->can.trace_files && exact && !trace.anything;
}

static void describe_mutant(struct arena *scratch, struct reach *reach, uint32_t m, bool all_exact)
{
    struct mutant *mutant = &reach->matrix->mutants.items[m];
    size_t count = reach->matrix->tests.count;
    struct bitset owners = bitset_new(scratch, reach->owners.count),
                  tests = bitset_new(scratch, count);
    reach_add_executors(reach, m, owners);
    struct ids executors = bitset_ids(scratch, owners);
    for (size_t i = 0; i < executors.count && executors.items[i] < 2 * count; i++) {
        uint32_t t = (uint32_t)(executors.items[i] % count);
        if (executors.items[i] == reach_owner_of_test(reach, t, reach->tests[t].quality))
            bitset_add(tests, t);
    }
    mutant->reached = bitset_ids(reach->described, tests);
    mutant->unreached = all_exact && reach_add_affected(reach, m, owners);
    for (uint32_t t = 0; mutant->unreached && t < count; t++)
        mutant->unreached =
            reach->tests[t].quality != TRACE_EXACT || !reach_holds_test(reach, owners, t);
}

static void describe_loading(struct arena *scratch, struct reach *reach)
{
    struct matrix *matrix = reach->matrix;
    uint32_t *file_of = ARENA_ARRAY(scratch, uint32_t, reach->owners.count);
    memset(file_of, 0xff, reach->owners.count * sizeof *file_of);
    for (size_t t = 0; t < matrix->tests.count; t++)
        if (matrix->tests.items[t].file)
            file_of[reach->tests[t].group] =
                map_get(&matrix->file_paths, matrix->tests.items[t].file);
    struct ids load_lines = reach_load_lines(scratch, reach);
    for (size_t i = 0; i < load_lines.count; i++) {
        struct ids owners = reach_owners_of(reach, TOUCHED_LINES, load_lines.items[i]),
                   files = { 0 };
        for (size_t k = 0; k < owners.count && files.count <= MOST_LOADERS; k++)
            if (owners.items[k] >= reach->every_loading && owners.items[k] != reach->rough_loading)
                ids_insert(scratch, &files, file_of[owners.items[k]]);
        struct line *line = &matrix->lines.items[load_lines.items[i]];
        line->at_load = true;
        line->loaders = files.count > MOST_LOADERS || ids_contain(files, NOT_FOUND)
                            ? (struct ids){ 0 }
                            : ids_copy(reach->described, files);
    }
    matrix->run.traced_loading = true;
}

void reach_describe(struct reach *reach)
{
    struct matrix *matrix = reach->matrix;
    if (!reach->undescribed)
        return;
    reach->undescribed = false;
    arena_reset(reach->described);
    struct arena *scratch = arena_new();
    struct bitset files = bitset_new(scratch, matrix->files.count);
    bool all_exact = true;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        describe_test(reach, t, files);
        all_exact &= reach->tests[t].quality == TRACE_EXACT;
    }
    describe_loading(scratch, reach);
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        arena_reset(scratch);
        describe_mutant(scratch, reach, m, all_exact);
    }
    arena_free(scratch);
}
