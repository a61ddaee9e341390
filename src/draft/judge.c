#include "draft/judge.h"

#include <string.h>

#include "analysis/outrank.h"

static bool belongs(const struct test *test, const struct candidate *candidate, bool bench)
{
    if (bench)
        return text_equal(test->id, candidate->name);
    const char *name = strrchr(candidate->file, '/'), *colons = strstr(test->id, "::");
    name = name ? name + 1 : candidate->file;
    const char *found = strstr(test->id, name);
    return found && found + strlen(name) == colons;
}

static bool is_import_failure(const struct test *test)
{
    const char *detail = test->clean_detail ? test->clean_detail : "";
    return test->clean_outcome == OUTCOME_LOAD_ERROR ||
           (test->clean_outcome == OUTCOME_ERROR &&
            (strstr(detail, "ImportError") || strstr(detail, "ModuleNotFoundError")));
}

static void judge_stability(struct arena *arena, const struct ranking *ranking, uint32_t t,
                            struct candidate *candidate)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    const char *detail = test->clean_detail && *test->clean_detail
                             ? test->clean_detail
                             : outcome_name(test->clean_outcome);
    switch (test_stability(test)) {
    case STABILITY_BROKEN:
        if (is_import_failure(test))
            candidate_drop(candidate, DROP_CANNOT_IMPORT,
                           arena_printf(arena, "it cannot import: %s", detail));
        candidate_drop(candidate, DROP_FAILS_ON_CLEAN,
                       arena_printf(arena, "it fails on clean code: %s", detail));
        break;
    case STABILITY_FLAKY:
        candidate_drop(candidate, DROP_FLAKY,
                       arena_printf(arena, "it passed only %.0f%% of its runs on clean code",
                                    100 * test_pass_share(test)));
        break;
    case STABILITY_ORDER_DEPENDENT:
        candidate_drop(candidate, DROP_FLAKY, "it passes after other tests, but not alone");
        break;
    case STABILITY_SKIPPED:
        candidate_drop(candidate, DROP_NOT_RUN, "it is skipped or expected to fail");
        break;
    case STABILITY_STABLE:
        if (ranking->ranks[t].evidence.unknown)
            candidate_drop(candidate, DROP_FLAKY, "its results on mutants did not repeat");
        break;
    }
}

static bool suite_kills(const struct ranking *ranking, uint32_t m, struct ids new_tests)
{
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    struct ids catchers = ranking->catches.by_mutant[m];
    for (size_t i = 0; i < catchers.count; i++)
        if (!ids_contain(new_tests, catchers.items[i]) &&
            outcome_kills(row_outcome(&mutant->row, catchers.items[i]), mutant))
            return true;
    return false;
}

static void judge(struct arena *arena, const struct ranking *ranking, struct ids new_tests,
                  struct candidate *candidate)
{
    if (!candidate->tests.count) {
        candidate_drop(
            candidate, DROP_NOT_RUN,
            "the runner did not collect it: check its settings and the arguments after --");
        return;
    }
    uint32_t catches = 0;
    candidate->best = candidate->tests.items[0];
    for (size_t i = 0; i < candidate->tests.count; i++) {
        uint32_t t = candidate->tests.items[i];
        struct ids kills = ranking_kills_of(arena, ranking, t);
        judge_stability(arena, ranking, t, candidate);
        for (size_t k = 0; k < kills.count; k++)
            LIST_PUSH(arena, &candidate->kills, kills.items[k]);
        catches += ranking->ranks[t].evidence.catches;
        if (ranking->ranks[t].rank < ranking->ranks[candidate->best].rank)
            candidate->best = t;
    }
    ids_sort(&candidate->kills);
    if (!candidate->kills.count)
        candidate_drop(candidate, DROP_KILLS_NOTHING,
                       catches ? "it kills nothing: it notices only crashes and blunt mutants"
                               : "it kills nothing: it passes on every mutant");
    for (size_t i = 0; i < candidate->kills.count; i++)
        if (!suite_kills(ranking, candidate->kills.items[i], new_tests))
            LIST_PUSH(arena, &candidate->new_kills, candidate->kills.items[i]);
    candidate->outranks =
        outrank_compare(arena, ranking, NULL, candidate->best, new_tests).outranked;
}

void candidates_judge(struct arena *arena, const struct ranking *ranking,
                      struct candidates *candidates)
{
    const struct matrix *matrix = ranking->matrix;
    struct ids new_tests = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        for (size_t i = 0; i < candidates->all.count; i++) {
            struct candidate *candidate = &candidates->all.items[i];
            if (!candidate->drop &&
                belongs(&matrix->tests.items[t], candidate, candidates->bench)) {
                LIST_PUSH(arena, &candidate->tests, t);
                LIST_PUSH(arena, &new_tests, t);
            }
        }
    for (size_t i = 0; i < candidates->all.count; i++)
        if (!candidates->all.items[i].drop)
            judge(arena, ranking, new_tests, &candidates->all.items[i]);
}
