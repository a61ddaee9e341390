#include "analysis/outrank.h"

#include "model/stability.h"

#define LIKE_CORPUS_RATIO 1.1

static double rate_of(const struct ranking *ranking, uint32_t test)
{
    return test_rank_kills(&ranking->ranks[test]) /
           test_floored_cost_ms(&ranking->matrix->tests.items[test]);
}

/* Chosen cells show that a test kills, but only drawn ones show how often. */
static bool has_rate(const struct ranking *ranking, uint32_t test)
{
    const struct test_rank *ranked = &ranking->ranks[test];
    if (ranked->judgement.verdict == VERDICT_UNMEASURED)
        return !ranked->evidence.unknown;
    return !ranked->estimated || ranked->judgement.verdict == VERDICT_TAUTOLOGY ||
           ranking->matrix->tests.items[test].drawn;
}

static bool is_settled(const struct ranking *ranking, uint32_t test)
{
    return has_rate(ranking, test) && !ranking->ranks[test].estimated;
}

/* Kills grow with the number of mutants, so those among a sample would flatter any newcomer. */
static bool have_like_corpora(const struct matrix *a, const struct matrix *b)
{
    double ratio = (double)a->mutants.count / (double)b->mutants.count;
    return !(a->run.left_out || a->run.since || b->run.left_out || b->run.since) ||
           (ratio <= LIKE_CORPUS_RATIO && ratio >= 1 / LIKE_CORPUS_RATIO);
}

static bool outranks(const struct ranking *ranking, uint32_t test, const struct ranking *others,
                     uint32_t other)
{
    bool keep = ranking->ranks[test].judgement.verdict == VERDICT_KEEP;
    bool keep_other = others->ranks[other].judgement.verdict == VERDICT_KEEP;
    return keep != keep_other ? keep : rate_of(ranking, test) > rate_of(others, other);
}

static bool is_decided(const struct ranking *ranking, uint32_t m)
{
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    return mutant->tried || ranking_is_decided(ranking, &mutant->row);
}

static void compare_catches(struct arena *arena, const struct ranking *ranking, uint32_t test,
                            struct ids new_tests, struct comparison *comparison)
{
    struct ids caught = ranking->catches.by_test[test];
    for (size_t i = 0; i < caught.count; i++) {
        struct ids catchers = ranking->catches.by_mutant[caught.items[i]];
        if (!ids_within(catchers, new_tests))
            continue;
        if (!is_decided(ranking, caught.items[i])) {
            comparison->open++;
            continue;
        }
        LIST_PUSH(arena, &comparison->new_catches, caught.items[i]);
        if (catchers.count == 1)
            LIST_PUSH(arena, &comparison->only, caught.items[i]);
    }
}

struct comparison outrank_compare(struct arena *arena, const struct ranking *ranking,
                                  const struct ranking *background, uint32_t test,
                                  struct ids new_tests)
{
    const struct ranking *others = background ? background : ranking;
    const struct test *own = &ranking->matrix->tests.items[test];
    struct comparison comparison = { .is_exact = !background && is_settled(ranking, test),
                                     .ranked = 1 };
    bool has_own_rate = has_rate(ranking, test);
    bool are_alike = have_like_corpora(ranking->matrix, others->matrix);
    for (size_t i = 0; i < others->order.count; i++) {
        uint32_t other = others->order.items[i];
        const struct test *theirs = &others->matrix->tests.items[other];
        if (ids_contain(new_tests, map_get(&ranking->matrix->test_ids, theirs->id)) ||
            !others->catches.votes[other])
            continue;
        bool is_rated = are_alike && has_rate(others, other);
        bool is_comparable = is_rated && has_own_rate;
        comparison.is_exact &= is_settled(others, other);
        comparison.others_have_rates |= is_rated;
        comparison.ranked += is_comparable;
        if (!is_comparable || !outranks(ranking, test, others, other))
            continue;
        LIST_PUSH(arena, &comparison.outranked, theirs->id);
        struct ids caught = others->catches.by_test[other];
        if (!background && ranking_knows_all_catches(others, other) && caught.count &&
            ids_within(caught, ranking->catches.by_test[test]) &&
            test_floored_cost_ms(theirs) >= test_floored_cost_ms(own))
            LIST_PUSH(arena, &comparison.replaced, theirs->id);
    }
    comparison.rank = comparison.is_exact ? ranking->ranks[test].rank
                                          : comparison.ranked - comparison.outranked.count;
    comparison.ranked = comparison.is_exact ? ranking->matrix->tests.count : comparison.ranked;
    compare_catches(arena, ranking, test, new_tests, &comparison);
    return comparison;
}

bool comparison_has_rank(struct comparison comparison)
{
    return comparison.is_exact || comparison.ranked > 1;
}

static int compare_lines(const void *left, const void *right)
{
    const struct uncaught_line *a = left, *b = right;
    return a->mutants.count != b->mutants.count ? COMPARE(b->mutants.count, a->mutants.count)
                                                : COMPARE(*a->mutants.items, *b->mutants.items);
}

struct uncaught outrank_uncaught(struct arena *arena, const struct ranking *ranking,
                                 struct ids mutants)
{
    struct uncaught uncaught = { 0 };
    struct map places = { 0 };
    for (size_t i = 0; i < mutants.count; i++) {
        uint32_t m = mutants.items[i];
        const struct mutant *mutant = &ranking->matrix->mutants.items[m];
        bool caught = ranking->catches.by_mutant[m].count > 0;
        if (mutant->rejection || caught || !is_decided(ranking, m)) {
            uncaught.caught += caught;
            uncaught.open += !caught && !mutant->rejection;
            continue;
        }
        const struct edit *edit = mutant->edits.items;
        const char *key = arena_printf(arena, "%u:%u", edit->file, edit->line);
        if (!uncaught.lines.count || map_get(&places, key) == NOT_FOUND) {
            map_put(arena, &places, key, (uint32_t)uncaught.lines.count);
            LIST_PUSH(arena, &uncaught.lines,
                      (struct uncaught_line){ .file = edit->file, .line = edit->line });
        }
        struct uncaught_line *line = &uncaught.lines.items[map_get(&places, key)];
        LIST_PUSH(arena, &line->mutants, m);
        line->is_run |= mutant->row.passed.count > 0;
    }
    sort_items(uncaught.lines.items, uncaught.lines.count, sizeof *uncaught.lines.items,
               compare_lines);
    return uncaught;
}
