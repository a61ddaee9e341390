#include "analysis/control.h"

#include <math.h>
#include <string.h>

#include "analysis/test_list.h"
#include "base/rng.h"

/* Lists are drawn 64 at a time, as one bit each of a word for each test. One pass over the catches
 * then scores them all. */
enum { BATCH = 64, LEAST_BATCHES = 16, MOST_BATCHES = 160, WORK = 40000000 };

struct lottery {
    const struct proof *proof;
    struct rng rng;
    struct ids order; /* the voters, shuffled as far as a draw needs */
    uint64_t *lists;  /* for each test */
    struct prices prices;
    struct test_list chosen;
    double budget, cheapest;
};

static uint32_t pick(struct lottery *lottery, size_t place)
{
    uint32_t *order = lottery->order.items;
    size_t other = place + rng_below(&lottery->rng, lottery->order.count - place);
    uint32_t test = order[other];
    order[other] = order[place];
    return order[place] = test;
}

static void draw_by_size(struct lottery *lottery, uint64_t bit)
{
    for (size_t i = 0; i < lottery->proof->kept.count; i++)
        lottery->lists[pick(lottery, i)] |= bit;
}

/* Only fixtures need the list, which is several times slower. */
static void draw_by_cost(struct lottery *lottery, uint64_t bit)
{
    struct test_list *chosen = lottery->proof->matrix->fixtures.count ? &lottery->chosen : NULL;
    double cost = 0;
    for (size_t i = 0;
         i < lottery->order.count && cost_within(cost + lottery->cheapest, lottery->budget); i++) {
        uint32_t test = pick(lottery, i);
        double price = chosen ? test_list_price(chosen, test) : lottery->prices.test[test];
        if (!cost_within(cost + price, lottery->budget))
            continue;
        cost += price;
        lottery->lists[test] |= bit;
        if (chosen)
            test_list_add(chosen, test);
    }
    while (chosen && chosen->tests.count)
        test_list_remove(chosen, chosen->tests.items[chosen->tests.count - 1]);
}

/* Counts, for each list of the batch, the catchable mutants that it misses. */
static void count_misses(const struct lottery *lottery, size_t misses[BATCH])
{
    const struct proof *proof = lottery->proof;
    for (size_t m = 0; m < proof->matrix->mutants.count; m++) {
        struct ids catchers = proof->catches.by_mutant[m];
        uint64_t missing = catchers.count ? UINT64_MAX : 0;
        for (size_t i = 0; missing && i < catchers.count; i++)
            missing &= ~lottery->lists[catchers.items[i]];
        for (; missing; missing &= missing - 1)
            misses[__builtin_ctzll(missing)]++;
    }
}

static struct comparison compare(struct lottery *lottery, size_t draws,
                                 void (*draw)(struct lottery *lottery, uint64_t bit))
{
    const struct proof *proof = lottery->proof;
    double as_good = 1, total = 0;
    for (size_t done = 0; done < draws; done += BATCH) {
        size_t misses[BATCH] = { 0 };
        memset(lottery->lists, 0, proof->matrix->tests.count * sizeof(uint64_t));
        for (size_t i = 0; i < BATCH; i++)
            draw(lottery, UINT64_C(1) << i);
        count_misses(lottery, misses);
        for (size_t i = 0; i < BATCH; i++) {
            total += (double)(proof->catchable - misses[i]);
            as_good += proof->catchable - misses[i] >= proof->caught;
        }
    }
    return (struct comparison){ total / (double)draws, as_good / (double)(draws + 1) };
}

static void set_prices(struct arena *arena, struct lottery *lottery)
{
    const struct proof *proof = lottery->proof;
    lottery->prices = prices_new(arena, proof->matrix, false);
    lottery->cheapest = INFINITY;
    for (size_t i = 0; i < proof->voters.count; i++) {
        double *price = &lottery->prices.test[proof->voters.items[i]];
        *price = fmax(*price, 1);
        lottery->cheapest = fmin(lottery->cheapest, *price);
    }
    lottery->budget = prices_total(&lottery->prices, proof->kept);
    lottery->chosen = test_list_new(arena, &lottery->prices, (struct ids){ 0 });
}

static enum claim claim_of(const struct proof *proof, const struct control *control,
                           bool chosen_here)
{
    if (!proof->catchable)
        return CLAIM_NO_CATCHES;
    if (proof->broad == proof->catchable)
        return CLAIM_ALL_BROAD;
    if (chosen_here)
        return CLAIM_CHOSEN_HERE;
    if (control->same_size.p_value >= CONTROL_SIGNIFICANCE)
        return CLAIM_LIKE_CHANCE;
    return control->same_cost.p_value >= CONTROL_SIGNIFICANCE ? CLAIM_ONLY_BY_SIZE
                                                              : CLAIM_BEATS_CHANCE;
}

struct control control_run(const struct proof *proof, uint64_t seed, bool chosen_here)
{
    if (proof->partial)
        return (struct control){ .seed = seed,
                                 .same_size = { NAN, NAN },
                                 .same_cost = { NAN, NAN },
                                 .claim = CLAIM_PARTIAL };
    const struct matrix *matrix = proof->matrix;
    struct arena *arena = arena_new();
    struct lottery lottery = { .proof = proof,
                               .rng = { seed },
                               .order = ids_copy(arena, proof->voters),
                               .lists = ARENA_ARRAY(arena, uint64_t, matrix->tests.count) };
    size_t batches = WORK / BATCH / (matrix->tests.count + matrix->mutants.count + 1);
    batches = batches < LEAST_BATCHES  ? LEAST_BATCHES
              : batches > MOST_BATCHES ? MOST_BATCHES
                                       : batches;
    struct control control = { .draws = batches * BATCH, .seed = seed, .same_cost = { NAN, NAN } };
    control.same_size = compare(&lottery, control.draws, draw_by_size);
    if (matrix->run.timed) {
        set_prices(arena, &lottery);
        control.same_cost = compare(&lottery, control.draws, draw_by_cost);
    }
    control.claim = claim_of(proof, &control, chosen_here);
    arena_free(arena);
    return control;
}
