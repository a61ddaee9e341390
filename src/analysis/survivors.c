#include "analysis/survivors.h"

enum survivor_kind survivor_kind(const struct ranking *ranking, uint32_t m)
{
    enum status status = ranking->catches.status[m];
    struct cells cells = ranking->matrix->mutants.items[m].row.cells;
    if (status != STATUS_SURVIVED && status != STATUS_UNREACHED)
        return SURVIVOR_KIND_COUNT;
    for (size_t i = 0; i < cells.count; i++) {
        const struct test *test = &ranking->matrix->tests.items[cells.items[i].test];
        if (outcome_catches(cells.items[i].outcome) && test->frozen && test_is_sound(test))
            return SURVIVOR_FROZEN;
    }
    return status == STATUS_SURVIVED ? SURVIVOR_UNNOTICED : SURVIVOR_UNREACHED;
}

const char *survivor_kind_name(enum survivor_kind kind)
{
    static const char *const names[SURVIVOR_KIND_COUNT] = { "survived", "unreached", "frozen" };
    return names[kind];
}

bool survivor_group_is_unchecked(const struct survivor_group *group)
{
    return group->blunt_unnoticed && !group->blunt_caught;
}

static int compare_groups(const void *left, const void *right)
{
    const struct survivor_group *a = left, *b = right;
    size_t of_a = a->unnoticed * a->unnoticed * b->tried;
    size_t of_b = b->unnoticed * b->unnoticed * a->tried;
    if (survivor_group_is_unchecked(a) != survivor_group_is_unchecked(b))
        return survivor_group_is_unchecked(a) ? -1 : 1;
    if (of_a != of_b)
        return COMPARE(of_b, of_a);
    return a->mutants.count != b->mutants.count ? COMPARE(b->mutants.count, a->mutants.count)
                                                : COMPARE(*a->mutants.items, *b->mutants.items);
}

/* Groups the mutants by function, or by line. Groups without a survivor are dropped. */
static struct survivors group_mutants(struct arena *arena, const struct ranking *ranking,
                                      struct ids mutants, bool by_line)
{
    const struct matrix *matrix = ranking->matrix;
    struct survivors all = { 0 };
    struct map places = { 0 };
    for (size_t i = 0; i < mutants.count; i++) {
        const struct mutant *mutant = &matrix->mutants.items[mutants.items[i]];
        const struct edit *edit = mutant->edits.count ? mutant->edits.items : NULL;
        const char *key = arena_printf(arena, "%u %u %s", edit ? edit->file : NOT_FOUND,
                                       edit && by_line ? edit->line : 0,
                                       mutant->function ? mutant->function : "");
        if (!all.groups.count || map_get(&places, key) == NOT_FOUND) {
            map_put(arena, &places, key, (uint32_t)all.groups.count);
            LIST_PUSH(
                arena, &all.groups,
                (struct survivor_group){ .file = edit ? matrix->files.items[edit->file].path : NULL,
                                         .function = mutant->function });
        }
        struct survivor_group *group = &all.groups.items[map_get(&places, key)];
        enum survivor_kind kind = survivor_kind(ranking, mutants.items[i]);
        group->tried += ranking->catches.status[mutants.items[i]] < STATUS_UNKNOWN;
        group->blunt_caught +=
            mutant->blunt && ranking->catches.status[mutants.items[i]] == STATUS_CAUGHT;
        if (kind == SURVIVOR_KIND_COUNT)
            continue;
        all.counts[kind]++;
        group->unnoticed += kind == SURVIVOR_UNNOTICED;
        group->blunt_unnoticed += kind == SURVIVOR_UNNOTICED && mutant->blunt;
        LIST_PUSH(arena, &group->mutants, mutants.items[i]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < all.groups.count; i++)
        if (all.groups.items[i].mutants.count)
            all.groups.items[kept++] = all.groups.items[i];
    all.groups.count = kept;
    sort_items(all.groups.items, kept, sizeof *all.groups.items, compare_groups);
    return all;
}

struct survivors survivors_find(struct arena *arena, const struct ranking *ranking)
{
    struct survivors functions =
        group_mutants(arena, ranking, ids_up_to(arena, ranking->matrix->mutants.count), false);
    for (size_t f = 0; f < functions.groups.count; f++) {
        struct ids *mutants = &functions.groups.items[f].mutants;
        struct survivors lines = group_mutants(arena, ranking, *mutants, true);
        mutants->count = 0;
        for (size_t l = 0; l < lines.groups.count; l++)
            for (size_t i = 0; i < lines.groups.items[l].mutants.count; i++)
                LIST_PUSH(arena, mutants, lines.groups.items[l].mutants.items[i]);
    }
    return functions;
}
