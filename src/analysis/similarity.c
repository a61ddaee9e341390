#include "analysis/similarity.h"

#include <math.h>

enum { ROUNDS = 12 };

/* The tests or the mutants. */
struct side {
    struct ids order;
    const struct ids *links; /* for each, its partners on the other side */
    const bool *may_be_twin; /* for each test; NULL for mutants */
    uint32_t *places;        /* for each, its place in `order` */
};

struct spot {
    double centre;
    uint64_t links_hash; /* keeps twins together among those with one centre */
    uint32_t id;
};

static int compare_spots(const void *left, const void *right)
{
    const struct spot *a = left, *b = right;
    if (a->centre != b->centre)
        return COMPARE(a->centre, b->centre);
    return a->links_hash != b->links_hash ? COMPARE(a->links_hash, b->links_hash)
                                          : COMPARE(a->id, b->id);
}

/* A partner that nearly all share says little, so each weighs the inverse of its links. */
static double centre_of(struct ids links, const struct side *other)
{
    double sum = 0, weights = 0;
    for (size_t i = 0; i < links.count; i++) {
        double weight = 1.0 / (double)other->links[links.items[i]].count;
        sum += weight * other->places[links.items[i]];
        weights += weight;
    }
    return links.count ? sum / weights : INFINITY;
}

/* The barycentre heuristic: each moves to the middle of its partners. */
static void move_to_partners(struct side *side, const struct side *other, struct spot *spots)
{
    for (size_t i = 0; i < side->order.count; i++) {
        uint32_t id = side->order.items[i];
        struct ids links = side->links[id];
        spots[i] = (struct spot){ centre_of(links, other),
                                  hash_bytes(links.items, links.count * sizeof id,
                                             side->may_be_twin && !side->may_be_twin[id]),
                                  id };
    }
    sort_items(spots, side->order.count, sizeof *spots, compare_spots);
    for (uint32_t i = 0; i < side->order.count; i++) {
        side->order.items[i] = spots[i].id;
        side->places[spots[i].id] = i;
    }
}

static int compare_groups(const void *left, const void *right)
{
    const struct ids *a = left, *b = right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(*a->items, *b->items);
}

static void find_twins(struct arena *arena, const struct side *side, struct similarity *similarity)
{
    uint32_t *tests = side->order.items;
    for (size_t first = 0, end; first < side->order.count; first = end) {
        end = first + 1;
        while (end < side->order.count && side->may_be_twin[tests[first]] &&
               side->may_be_twin[tests[end]] &&
               ids_equal(side->links[tests[first]], side->links[tests[end]]))
            end++;
        if (end - first > 1)
            LIST_PUSH(arena, &similarity->twins, (struct ids){ tests + first, end - first, 0 });
    }
    sort_items(similarity->twins.items, similarity->twins.count, sizeof(struct ids),
               compare_groups);
}

static bool has_load_error(const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.items[i].outcome == OUTCOME_LOAD_ERROR)
            return true;
    return false;
}

struct similarity similarity_find(struct arena *arena, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    const struct catches *catches = &ranking->catches;
    size_t test_count = matrix->tests.count, mutant_count = matrix->mutants.count;
    struct ids *caught = ARENA_ARRAY(arena, struct ids, test_count);
    bool *may_be_twin = ARENA_ARRAY(arena, bool, test_count);
    struct side tests = { .links = caught,
                          .may_be_twin = may_be_twin,
                          .places = ids_up_to(arena, test_count).items };
    struct side mutants = { .links = catches->by_mutant,
                            .places = ids_up_to(arena, mutant_count).items };
    for (uint32_t m = 0; m < mutant_count; m++) {
        if (matrix->mutants.items[m].rejection || has_load_error(&matrix->mutants.items[m].row))
            continue;
        LIST_PUSH(arena, &mutants.order, m);
        for (size_t i = 0; i < catches->by_mutant[m].count; i++)
            LIST_PUSH(arena, &caught[catches->by_mutant[m].items[i]], m);
    }
    for (uint32_t t = 0; t < test_count; t++) {
        struct evidence evidence = ranking->ranks[t].evidence;
        may_be_twin[t] = evidence.kills && caught[t].count && !evidence.unknown;
        if (catches->votes[t])
            LIST_PUSH(arena, &tests.order, t);
    }
    struct spot *spots = ARENA_ARRAY(arena, struct spot, test_count + mutant_count);
    for (int round = 0; round < ROUNDS; round++) {
        move_to_partners(&tests, &mutants, spots);
        move_to_partners(&mutants, &tests, spots);
    }
    struct similarity similarity = { .tests = tests.order,
                                     .mutants = mutants.order,
                                     .load_errors =
                                         catches_sound_mutants(catches) - mutants.order.count };
    find_twins(arena, &tests, &similarity);
    return similarity;
}
