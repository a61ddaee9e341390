#include "report/admission.h"

bool admission_refuses(const struct admission *admission, uint32_t test)
{
    enum verdict verdict = admission->ranking->ranks[test].judgement.verdict;
    return verdict == VERDICT_TAUTOLOGY || verdict == VERDICT_QUARANTINE;
}

static struct ids in_order(const struct admission *admission)
{
    struct ids order = { 0 };
    for (int refused = 1; refused >= 0 && admission->tests.count; refused--)
        for (size_t i = 0; i < admission->ranking->order.count; i++) {
            uint32_t t = admission->ranking->order.items[i];
            if (ids_contain(admission->tests, t) && admission_refuses(admission, t) == refused)
                LIST_PUSH(admission->arena, &order, t);
        }
    return order;
}

static struct strings left_open(const struct admission *admission)
{
    struct arena *arena = admission->arena;
    struct strings notes = { 0 };
    size_t unjudged = 0, unranked = 0, catches = 0, mutants = admission->uncaught.open;
    bool is_exact = true, is_estimated = false, others_have_rates = false;
    for (size_t i = 0; i < admission->tests.count; i++) {
        uint32_t t = admission->tests.items[i];
        struct comparison comparison = admission->comparisons[t];
        struct judgement judgement = admission->ranking->ranks[t].judgement;
        unjudged += text_equal(judgement.reason, "incomplete");
        unranked += !comparison_has_rank(comparison) && judgement.verdict != VERDICT_UNMEASURED;
        catches += comparison.open;
        is_exact &= comparison.is_exact;
        is_estimated |= !comparison.is_exact && comparison_has_rank(comparison);
        others_have_rates |= comparison.others_have_rates;
    }
    if (unjudged)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena, "The verdict of %zu new test%s is open.", unjudged,
                               text_plural(unjudged)));
    if (!is_exact && !others_have_rates)
        LIST_PUSH(
            arena, &notes,
            "No current test has a rate to compare with. 'killrate run --quick' stores those.");
    if (is_estimated)
        LIST_PUSH(arena, &notes, "Ranks are estimates, among the tests that have a rate.");
    if (unranked && others_have_rates)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena, "There was no time to rank %zu new test%s.", unranked,
                               text_plural(unranked)));
    if (catches)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena,
                               "For %zu of the new tests' catches, it is open whether a "
                               "current test has them too.",
                               catches));
    if (mutants)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena,
                               "For %zu mutant%s on changed lines, it is open whether any "
                               "test catches them.",
                               mutants, text_plural(mutants)));
    return notes;
}

void admission_review(struct admission *admission)
{
    struct arena *arena = admission->arena;
    const struct ranking *ranking = admission->ranking;
    if (admission->tests.count)
        admission->comparisons = ARENA_ARRAY(arena, struct comparison, ranking->order.count);
    for (size_t i = 0; i < admission->tests.count; i++) {
        uint32_t t = admission->tests.items[i];
        admission->comparisons[t] =
            outrank_compare(arena, ranking, admission->background, t, admission->tests);
        admission->refused += admission_refuses(admission, t);
    }
    admission->order = in_order(admission);
    admission->uncaught = outrank_uncaught(arena, ranking, admission->changed);
    admission->left_open = left_open(admission);
}
