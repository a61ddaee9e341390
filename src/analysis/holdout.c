#include "analysis/holdout.h"

#include <math.h>

#include "base/rng.h"

/* A bit of a word for each random list. */
enum { FOLDS = 5, DRAWS = 64 };

struct dealt {
    uint64_t group;
    uint32_t mutant;
};

static int compare_dealt(const void *a, const void *b)
{
    return COMPARE(((const struct dealt *)a)->group, ((const struct dealt *)b)->group);
}

static uint64_t group_of(const struct matrix *matrix, const struct mutant *mutant, enum split split)
{
    const struct edit *edit = mutant->edits.count ? mutant->edits.items : NULL;
    uint64_t file = edit ? hash_text(matrix->files.items[edit->file].path, 0) : 0;
    if (split == SPLIT_FUNCTION)
        return mutant->function ? hash_text(mutant->function, file) : file;
    return edit ? hash_bytes(&edit->line, sizeof edit->line, file) : hash_text(mutant->id, 0);
}

/* Gives each caught mutant a fold from 1, and the others 0. Returns the number of folds, which is
 * 0 where the catches that are known are too few, or no fair sample. */
static size_t deal(struct arena *arena, const struct targets *targets, enum split split,
                   uint8_t **fold_of)
{
    const struct matrix *matrix = targets->matrix;
    LIST_OF(struct dealt) deck = { 0 };
    bool possible = split == SPLIT_SITE;
    for (uint32_t m = 0; m < matrix->mutants.count; m++)
        if (targets->of_mutant[m] != NOT_FOUND) {
            const struct mutant *mutant = &matrix->mutants.items[m];
            LIST_PUSH(arena, &deck, (struct dealt){ group_of(matrix, mutant, split), m });
            possible |= mutant->function != NULL;
        }
    sort_items(deck.items, deck.count, sizeof *deck.items, compare_dealt);
    *fold_of = ARENA_ARRAY(arena, uint8_t, matrix->mutants.count);
    size_t groups = 0;
    for (size_t i = 0; i < deck.count; i++) {
        groups += !i || deck.items[i].group != deck.items[i - 1].group;
        (*fold_of)[deck.items[i].mutant] = (uint8_t)((groups - 1) % FOLDS + 1);
    }
    return !possible || groups < 2 || matrix_is_partial(matrix) ? 0
           : groups < FOLDS                                     ? groups
                                                                : FOLDS;
}

static const bool *hide(struct arena *arena, const struct matrix *matrix, const uint8_t *fold_of,
                        size_t fold)
{
    bool *hidden = ARENA_ARRAY(arena, bool, matrix->mutants.count);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        hidden[m] = fold_of[m] == fold;
    return hidden;
}

static int compare_shares(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double share(double part, size_t whole)
{
    return whole ? part / (double)whole : NAN;
}

/* Sorts `caught`. */
static struct band band_of(double caught[DRAWS], size_t mutants)
{
    double sum = 0;
    for (size_t draw = 0; draw < DRAWS; draw++)
        sum += caught[draw];
    sort_items(caught, DRAWS, sizeof *caught, compare_shares);
    return (struct band){ share(sum / DRAWS, mutants), share(caught[DRAWS / 20], mutants),
                          share(caught[DRAWS - 1 - DRAWS / 20], mutants) };
}

size_t holdout_narrow_catchers(const struct selector *selector)
{
    size_t hundredth = selector->targets->voters.count / 100;
    return hundredth > 2 ? hundredth : 2;
}

/* For each test, a bit for each list that holds it. */
struct lists {
    uint64_t *methods, *random;
};

static void enlist(uint64_t *lists, struct ids tests, size_t list)
{
    for (size_t i = 0; i < tests.count; i++)
        lists[tests.items[i]] |= UINT64_C(1) << list;
}

static struct lists draw_lists(struct arena *arena, const struct selector *selector,
                               const struct goal *goal, const bool *hidden, struct rng *rng)
{
    const struct targets *targets = selector->targets;
    const struct prices *prices = selector_prices(selector, goal->aim);
    struct lists lists = { ARENA_ARRAY(arena, uint64_t, targets->matrix->tests.count),
                           ARENA_ARRAY(arena, uint64_t, targets->matrix->tests.count) };
    struct ids ours = select_tests(arena, selector, goal, hidden).tests;
    double limit = prices_total(prices, ours);
    enlist(lists.methods, ours, METHOD_OURS);
    for (enum method method = METHOD_GREEDY; method < METHOD_COUNT; method++) {
        struct greedy greedy = select_method(arena, selector, method, hidden);
        struct test_list chosen = test_list_new(arena, prices, goal->pins);
        greedy_extend(&greedy, &chosen, limit);
        enlist(lists.methods, chosen.tests, method);
    }
    struct ids order = ids_copy(arena, targets->voters);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        struct test_list chosen = test_list_new(arena, prices, goal->pins);
        rng_shuffle(rng, order);
        for (size_t i = 0; i < order.count; i++)
            if (test_list_affords(&chosen, order.items[i], limit))
                test_list_add(&chosen, order.items[i]);
        enlist(lists.random, chosen.tests, draw);
    }
    return lists;
}

struct score {
    size_t mutants;
    double methods[METHOD_COUNT], random[DRAWS];
    double gate, random_gate[DRAWS];
};

static void score_mutant(struct score *score, struct lists lists, struct ids catchers,
                         struct ids staying)
{
    uint64_t methods = 0, random = 0;
    bool stays = false;
    for (size_t i = 0; i < catchers.count; i++) {
        methods |= lists.methods[catchers.items[i]];
        random |= lists.random[catchers.items[i]];
        stays = stays || ids_contain(staying, catchers.items[i]);
    }
    score->mutants++;
    for (size_t method = 0; method < METHOD_COUNT; method++)
        score->methods[method] += (double)(methods >> method & 1);
    score->gate += stays || methods >> METHOD_OURS & 1;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        score->random[draw] += (double)(random >> draw & 1);
        score->random_gate[draw] += stays || random >> draw & 1;
    }
}

static struct shares shares_of(struct score *score, const struct targets *targets)
{
    struct shares shares = { score->mutants, .random = band_of(score->random, score->mutants),
                             .gate = share(score->gate, score->mutants),
                             .random_gate = band_of(score->random_gate, score->mutants) };
    for (size_t method = 0; method < METHOD_COUNT; method++)
        shares.caught[method] = share(score->methods[method], score->mutants);
    if (targets->first_line == targets->count)
        shares.caught[METHOD_REACH] = NAN;
    return shares;
}

struct holdout holdout_measure(const struct selector *selector, const struct goal *goal,
                               enum split split)
{
    const struct targets *targets = selector->targets;
    struct arena *arena = arena_new(), *scratch = arena_new();
    struct goal unbiased = { .aim = goal->aim, .limit = goal->limit, .pins = goal->pins };
    struct score all = { 0 }, narrow = { 0 };
    struct rng rng = { 1 };
    uint8_t *fold_of;
    size_t folds = deal(arena, targets, split, &fold_of);
    for (size_t fold = 1; fold <= folds; fold++) {
        const bool *hidden = hide(scratch, targets->matrix, fold_of, fold);
        struct lists lists = draw_lists(scratch, selector, &unbiased, hidden, &rng);
        for (size_t m = 0; m < targets->matrix->mutants.count; m++) {
            struct ids catchers = targets->catches->by_mutant[m];
            if (hidden[m])
                score_mutant(&all, lists, catchers, goal->staying);
            if (hidden[m] && catchers.count <= holdout_narrow_catchers(selector))
                score_mutant(&narrow, lists, catchers, goal->staying);
        }
        arena_reset(scratch);
    }
    arena_free(scratch);
    arena_free(arena);
    return (struct holdout){ folds, shares_of(&all, targets), shares_of(&narrow, targets) };
}

struct plot {
    const struct selector *selector;
    struct curve_point *points;
    size_t count;
};

/* Adds, for each point, how many mutants the tests of `order` catch within its cost. `only` marks
 * the mutants that count; NULL for all. */
static void plot_order(const struct plot *plot, struct ids order, const bool *only, double *caught)
{
    const struct targets *targets = plot->selector->targets;
    struct arena *arena = arena_new();
    struct test_list chosen = test_list_new(arena, &plot->selector->time, (struct ids){ 0 });
    struct bitset seen = bitset_new(arena, targets->matrix->mutants.count);
    size_t next = 0, total = 0;
    for (size_t point = 0; point < plot->count; point++) {
        while (next < order.count &&
               test_list_affords(&chosen, order.items[next], plot->points[point].cost)) {
            struct ids mutants = targets->catches->by_test[order.items[next]];
            test_list_add(&chosen, order.items[next++]);
            for (size_t i = 0; i < mutants.count; i++) {
                total += !bitset_has(seen, mutants.items[i]) && (!only || only[mutants.items[i]]);
                bitset_add(seen, mutants.items[i]);
            }
        }
        caught[point] += (double)total;
    }
    arena_free(arena);
}

static void plot_ours(const struct plot *plot, const bool *hidden, double *caught)
{
    struct arena *arena = arena_new();
    struct greedy greedy = select_method(arena, plot->selector, METHOD_OURS, hidden);
    struct test_list chosen = test_list_new(arena, &plot->selector->time, (struct ids){ 0 });
    greedy.fill = true;
    greedy_extend(&greedy, &chosen, INFINITY);
    plot_order(plot, chosen.tests, hidden, caught);
    arena_free(arena);
}

struct curve_point *holdout_curve(struct arena *arena, const struct selector *selector,
                                  size_t count)
{
    const struct targets *targets = selector->targets;
    struct plot plot = { selector, ARENA_ARRAY(arena, struct curve_point, count), count };
    double suite_cost = selector_suite_cost(selector);
    for (size_t point = 0; point < count; point++)
        plot.points[point].cost = suite_cost * pow((double)point / (double)(count - 1), 2);

    struct arena *scratch = arena_new();
    double *in_sight = ARENA_ARRAY(scratch, double, count);
    double *held_out = ARENA_ARRAY(scratch, double, count);
    double *random = ARENA_ARRAY(scratch, double, count *DRAWS);
    uint8_t *fold_of;
    size_t folds = deal(scratch, targets, SPLIT_SITE, &fold_of);
    plot_ours(&plot, NULL, in_sight);
    for (size_t fold = 1; fold <= folds; fold++)
        plot_ours(&plot, hide(scratch, targets->matrix, fold_of, fold), held_out);
    struct ids order = ids_copy(scratch, targets->voters);
    struct rng rng = { 1 };
    for (size_t draw = 0; draw < DRAWS; draw++) {
        rng_shuffle(&rng, order);
        plot_order(&plot, order, NULL, random + draw * count);
    }

    size_t mutants = targets->catches->status_counts[STATUS_CAUGHT];
    for (size_t point = 0; point < count; point++) {
        double draws[DRAWS];
        for (size_t draw = 0; draw < DRAWS; draw++)
            draws[draw] = random[draw * count + point];
        plot.points[point].in_sight = share(in_sight[point], mutants);
        plot.points[point].held_out = share(held_out[point], folds ? mutants : 0);
        plot.points[point].random = band_of(draws, mutants);
    }
    arena_free(scratch);
    return plot.points;
}
