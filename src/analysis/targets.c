#include "analysis/targets.h"

#include <stdlib.h>
#include <string.h>

struct named {
    const char *id;
    uint32_t test;
};

static int compare_named(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->id, ((const struct named *)b)->id);
}

static void order_voters(struct arena *arena, struct arena *scratch, struct targets *targets)
{
    const struct matrix *matrix = targets->matrix;
    LIST_OF(struct named) voters = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (targets->catches->votes[t])
            LIST_PUSH(scratch, &voters, (struct named){ matrix->tests.items[t].id, t });
    sort_items(voters.items, voters.count, sizeof *voters.items, compare_named);
    for (uint32_t i = 0; i < voters.count; i++) {
        uint32_t t = voters.items[i].test;
        struct ids fixtures = matrix->tests.items[t].fixtures;
        LIST_PUSH(arena, &targets->voters, t);
        targets->precedence[t] = i;
        for (size_t f = 0; f < fixtures.count; f++)
            LIST_PUSH(arena, &targets->users[fixtures.items[f]], t);
    }
}

struct keyed {
    uint64_t key;
    uint32_t place;
};

static int compare_keyed(const void *left, const void *right)
{
    const struct keyed *a = left, *b = right;
    return COMPARE(a->key, b->key);
}

/* Gives each of `count` things a target, or NOT_FOUND. A thing's key is the sum of the hashes of
 * its tests' ids, so the targets come in the same order however the matrix is arranged. */
static uint32_t *merge_alike(struct arena *arena, struct targets *targets, size_t count,
                             const struct ids *things_of_test)
{
    struct keyed *keys = ARENA_ARRAY(arena, struct keyed, count);
    uint32_t *target_of = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < targets->voters.count; i++) {
        uint32_t t = targets->voters.items[i];
        uint64_t hash = hash_text(targets->matrix->tests.items[t].id, 0);
        for (size_t k = 0; k < things_of_test[t].count; k++)
            keys[things_of_test[t].items[k]].key += hash;
    }
    for (uint32_t i = 0; i < count; i++)
        keys[i].place = i;
    sort_items(keys, count, sizeof *keys, compare_keyed);
    for (size_t i = 0; i < count; i++) {
        targets->count += keys[i].key && (!i || keys[i].key != keys[i - 1].key);
        target_of[keys[i].place] = keys[i].key ? (uint32_t)targets->count - 1 : NOT_FOUND;
        if (keys[i].key)
            targets->size[targets->count - 1]++;
    }
    return target_of;
}

static uint64_t key_of_line(uint32_t file, uint32_t number)
{
    return (uint64_t)file << 32 | number;
}

static uint32_t *find_sites(struct arena *arena, struct arena *scratch, const struct matrix *matrix,
                            const uint32_t *of_line)
{
    struct keyed *lines = ARENA_ARRAY(scratch, struct keyed, matrix->lines.count);
    for (uint32_t i = 0; i < matrix->lines.count; i++) {
        struct line line = matrix->lines.items[i];
        lines[i] = (struct keyed){ key_of_line(line.file, line.number), i };
    }
    sort_items(lines, matrix->lines.count, sizeof *lines, compare_keyed);
    uint32_t *of_site = ARENA_ARRAY(arena, uint32_t, matrix->mutants.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        struct edits edits = matrix->mutants.items[m].edits;
        const struct keyed *found = NULL;
        if (edits.count && matrix->lines.count)
            found = bsearch(&(struct keyed){ key_of_line(edits.items->file, edits.items->line), 0 },
                            lines, matrix->lines.count, sizeof *lines, compare_keyed);
        of_site[m] = found ? of_line[found->place] : NOT_FOUND;
    }
    return of_site;
}

/* Counts the test into each of its targets once; with room made, also lists it there. */
static void enter(struct targets *targets, uint32_t test, struct ids things,
                  const uint32_t *target_of, uint32_t *last)
{
    for (size_t i = 0; i < things.count; i++) {
        uint32_t target = target_of[things.items[i]];
        if (last[target] == test + 1)
            continue;
        last[target] = test + 1;
        struct ids *tests = &targets->tests[target];
        if (tests->items) {
            tests->items[tests->count++] = test;
        } else {
            tests->capacity++;
            targets->of_test[test].capacity++;
        }
    }
}

static void make_room(struct arena *arena, struct ids *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lists[i].items = ARENA_ARRAY(arena, uint32_t, lists[i].capacity);
}

struct targets *targets_new(struct arena *arena, const struct matrix *matrix,
                            const struct catches *catches)
{
    struct arena *scratch = arena_new();
    size_t tests = matrix->tests.count;
    struct targets *targets = ARENA_NEW(arena, struct targets);
    *targets = (struct targets){
        .matrix = matrix,
        .catches = catches,
        .size = ARENA_ARRAY(arena, uint32_t, matrix->mutants.count + matrix->lines.count),
        .of_test = ARENA_ARRAY(arena, struct ids, tests),
        .precedence = ARENA_ARRAY(arena, uint32_t, tests),
        .users = ARENA_ARRAY(arena, struct ids, matrix->fixtures.count),
    };
    order_voters(arena, scratch, targets);
    struct ids *lines = ARENA_ARRAY(scratch, struct ids, tests);
    for (size_t t = 0; t < tests; t++)
        lines[t] = matrix->tests.items[t].lines;
    targets->of_mutant = merge_alike(arena, targets, matrix->mutants.count, catches->by_test);
    targets->first_line = targets->count;
    const uint32_t *of_line = merge_alike(scratch, targets, matrix->lines.count, lines);
    targets->of_site = find_sites(arena, scratch, matrix, of_line);

    targets->tests = ARENA_ARRAY(arena, struct ids, targets->count);
    for (int pass = 0; pass < 2; pass++) {
        uint32_t *last = ARENA_ARRAY(scratch, uint32_t, targets->count);
        if (pass)
            make_room(arena, targets->tests, targets->count);
        for (size_t i = 0; i < targets->voters.count; i++) {
            uint32_t t = targets->voters.items[i];
            enter(targets, t, catches->by_test[t], targets->of_mutant, last);
            enter(targets, t, lines[t], of_line, last);
        }
    }
    make_room(arena, targets->of_test, tests);
    for (uint32_t target = 0; target < targets->count; target++)
        for (size_t i = 0; i < targets->tests[target].count; i++) {
            struct ids *covered = &targets->of_test[targets->tests[target].items[i]];
            covered->items[covered->count++] = target;
        }
    arena_free(scratch);
    return targets;
}

uint32_t *targets_covered(struct arena *arena, const struct targets *targets, struct ids tests)
{
    uint32_t *times = ARENA_ARRAY(arena, uint32_t, targets->count);
    for (size_t i = 0; i < tests.count; i++) {
        struct ids covered = targets->of_test[tests.items[i]];
        for (size_t k = 0; k < covered.count; k++)
            times[covered.items[k]]++;
    }
    return times;
}
