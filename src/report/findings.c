#include "report/findings.h"

#include "analysis/survivors.h"

static const struct {
    const char *key, *title;
} findings[FINDING_COUNT] = {
    { "only_it_catches", "Only this test catches" },
    { "also_kills", "It kills these, which others catch or may catch" },
    { "also_catches", "It catches without a kill (an error, a crash or a blunt mutant)" },
    { "misses", "It executes these and does not notice" },
    { "unknown", "Its result is unknown" },
};

enum finding finding_of(const struct ranking *ranking, uint32_t t, uint32_t m)
{
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    enum outcome outcome = row_outcome(&mutant->row, t);
    if (mutant->rejection || !ranking->catches.votes[t])
        return FINDING_COUNT;
    if (outcome == OUTCOME_UNKNOWN)
        return !ranking->matrix->tests.items[t].traced || row_has(&mutant->row, t) ||
                       ids_contain(mutant->reached, t)
                   ? FINDING_UNKNOWN
                   : FINDING_COUNT;
    if (!outcome_catches(outcome))
        return ids_contain(mutant->reached, t) ? FINDING_MISS : FINDING_COUNT;
    if (ranking->catches.by_mutant[m].count == 1 && ranking_is_decided(ranking, &mutant->row))
        return FINDING_UNIQUE;
    return outcome_kills(outcome, mutant) ? FINDING_KILL : FINDING_CATCH;
}

const char *finding_key(enum finding finding)
{
    return findings[finding].key;
}

const char *finding_title(enum finding finding)
{
    return findings[finding].title;
}

struct ids witnesses_of(struct arena *arena, const struct mutant *mutant, enum witnesses kind)
{
    struct ids tests = { 0 };
    for (size_t i = 0; kind == WITNESSES_RED && i < mutant->row.cells.count; i++)
        if (mutant->row.cells.items[i].outcome != OUTCOME_SKIP)
            LIST_PUSH(arena, &tests, mutant->row.cells.items[i].test);
    for (size_t i = 0; kind == WITNESSES_BLIND && !mutant->rejection && i < mutant->reached.count;
         i++)
        if (row_outcome(&mutant->row, mutant->reached.items[i]) == OUTCOME_PASS)
            LIST_PUSH(arena, &tests, mutant->reached.items[i]);
    return tests;
}

const char *witnesses_title(enum witnesses kind)
{
    return kind == WITNESSES_RED ? "Tests that do not pass"
                                 : "Tests that execute it and do not notice";
}

const char *mutant_reason(const struct ranking *ranking, uint32_t m)
{
    return survivor_kind(ranking, m) == SURVIVOR_FROZEN ? "Only a frozen test catches it"
                                                        : ranking->matrix->mutants.items[m].reason;
}

char *test_clean_failure(struct arena *arena, const struct test *test)
{
    return arena_printf(arena, "%s%s%s", outcome_name(test->clean_outcome),
                        test->clean_detail ? ": " : "",
                        test->clean_detail ? test->clean_detail : "");
}
