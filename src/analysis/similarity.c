#include "analysis/similarity.h"

#include <math.h>

enum { ROUNDS = 12 };

/* The tests or the mutants. */
struct side {
    struct ids order;
    const struct ids *links; /* for each, its partners on the other side */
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
                                  hash_bytes(links.items, links.count * sizeof id, 0), id };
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

static void find_twins(struct arena *arena, const struct ids *caught, struct similarity *similarity)
{
    uint32_t *tests = similarity->tests.items;
    for (size_t first = 0, end; first < similarity->tests.count; first = end) {
        end = first + 1;
        while (end < similarity->tests.count && ids_equal(caught[tests[first]], caught[tests[end]]))
            end++;
        if (end - first > 1 && caught[tests[first]].count)
            LIST_PUSH(arena, &similarity->twins, (struct ids){ tests + first, end - first, 0 });
    }
    sort_items(similarity->twins.items, similarity->twins.count, sizeof(struct ids),
               compare_groups);
}

struct similarity similarity_find(struct arena *arena, const struct matrix *matrix,
                                  const struct catches *catches)
{
    size_t test_count = matrix->tests.count, mutant_count = matrix->mutants.count;
    struct side tests = { .links = catches->by_test, .places = ids_up_to(arena, test_count).items };
    struct side mutants = { .links = catches->by_mutant,
                            .places = ids_up_to(arena, mutant_count).items };
    for (uint32_t t = 0; t < test_count; t++)
        if (catches->votes[t])
            LIST_PUSH(arena, &tests.order, t);
    for (uint32_t m = 0; m < mutant_count; m++)
        if (!matrix->mutants.items[m].rejection)
            LIST_PUSH(arena, &mutants.order, m);
    struct spot *spots = ARENA_ARRAY(arena, struct spot, test_count + mutant_count);
    for (int round = 0; round < ROUNDS; round++) {
        move_to_partners(&tests, &mutants, spots);
        move_to_partners(&mutants, &tests, spots);
    }
    struct similarity similarity = { .tests = tests.order, .mutants = mutants.order };
    find_twins(arena, catches->by_test, &similarity);
    return similarity;
}
