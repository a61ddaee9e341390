#include "report/ranking_table.h"

#include <math.h>

enum { SHORT_TESTS = 50, TOP_ROWS = 15, BOTTOM_ROWS = 5, ROWS_PER_VERDICT = 15 };

char *test_rank_remarks(struct arena *arena, const struct test_rank *ranked)
{
    struct strings remarks = { 0 };
    strings_add(arena, &remarks, ranked->judgement.reason, NULL);
    strings_extend(arena, &remarks, ranked->notes);
    return strings_join(arena, remarks, ", ");
}

/* An estimate has a "~" before it, and a count that more cells could raise a "+" after it. */
static const char *figure(struct arena *arena, const struct ranking *ranking,
                          const struct test_rank *ranked, double number, int decimals,
                          bool is_estimated)
{
    const char *text = table_number(arena, number, decimals);
    if (!ranked->estimated || ranking->matrix->run.finished || isnan(number))
        return text;
    return arena_printf(arena, is_estimated && !isnan(ranked->estimate.kills) ? "~%s" : "%s+",
                        text);
}

static bool is_shown(const struct ranking *ranking, enum verdict verdict, size_t nth)
{
    if (verdict == VERDICT_KEEP)
        return nth < TOP_ROWS || nth + BOTTOM_ROWS >= ranking->verdict_counts[VERDICT_KEEP];
    return nth < (verdict == VERDICT_UNMEASURED ? BOTTOM_ROWS : ROWS_PER_VERDICT);
}

static void add_gap(struct text_table *table, size_t *hidden)
{
    struct strings parts = { 0 };
    for (int v = 0; v < VERDICT_COUNT; v++) {
        if (hidden[v])
            LIST_PUSH(table->arena, &parts,
                      arena_printf(table->arena, "%zu more %s", hidden[v], verdict_name(v)));
        hidden[v] = 0;
    }
    if (parts.count)
        table_add(table,
                  arena_printf(table->arena, "... %s (--all shows them)",
                               strings_join(table->arena, parts, ", ")),
                  NULL);
}

struct text_table *ranking_table(struct arena *arena, const struct ranking *ranking, bool all)
{
    struct text_table *table =
        table_new(arena, ">rank|verdict|>kills/s|>kills|>unique|>cost ms|>stable|test");
    size_t seen[VERDICT_COUNT] = { 0 }, hidden[VERDICT_COUNT] = { 0 };
    for (size_t i = 0; i < ranking->order.count; i++) {
        const struct test *test = &ranking->matrix->tests.items[ranking->order.items[i]];
        const struct test_rank *ranked = &ranking->ranks[ranking->order.items[i]];
        enum verdict verdict = ranked->judgement.verdict;
        if (!is_shown(ranking, verdict, seen[verdict]++) && !all &&
            ranking->order.count > SHORT_TESTS) {
            hidden[verdict]++;
            continue;
        }
        if (verdict == VERDICT_KEEP)
            add_gap(table, hidden);
        const char *remarks = test_rank_remarks(arena, ranked);
        table_add(table, table_number(arena, ranked->rank, 0), verdict_name(verdict),
                  figure(arena, ranking, ranked, ranked->rate,
                         ranked->rate && ranked->rate < 10 ? 2 : 0, true),
                  figure(arena, ranking, ranked, test_rank_kills(ranked), 0, true),
                  figure(arena, ranking, ranked, ranked->evidence.unique, 0, false),
                  table_number(arena, test->cost_ms, 1),
                  table_number(arena, test_pass_share(test), 2),
                  *remarks ? arena_printf(arena, "%s  (%s)", test->id, remarks) : test->id, NULL);
    }
    add_gap(table, hidden);
    return table;
}

struct text_table *ranking_table_full(struct arena *arena, const struct ranking *ranking)
{
    struct text_table *table =
        table_new(arena, "property|>stability|>kills|killed_by|>cost_ms|verdict|reason|notes|>rate|"
                         ">catches|>unique|>added|>reached|>setup_ms|estimated");
    for (size_t i = 0; i < ranking->order.count; i++) {
        uint32_t t = ranking->order.items[i];
        const struct test *test = &ranking->matrix->tests.items[t];
        const struct test_rank *ranked = &ranking->ranks[t];
        struct evidence evidence = ranked->evidence;
        struct arena *scratch = arena_new();
        struct ids kills = ranking_kills_of(scratch, ranking, t);
        struct strings killed = { 0 };
        for (size_t k = 0; k < kills.count; k++)
            LIST_PUSH(scratch, &killed, ranking->matrix->mutants.items[kills.items[k]].id);
        const char *reason = ranked->judgement.reason;
        table_add(table, test->id, table_number(arena, test_pass_share(test), 2),
                  table_number(arena, evidence.kills, 0), strings_join(arena, killed, ";"),
                  table_number(arena, test->cost_ms, 3), verdict_name(ranked->judgement.verdict),
                  reason ? reason : "", strings_join(arena, ranked->notes, ";"),
                  table_number(arena, ranked->rate, 3), table_number(arena, evidence.catches, 0),
                  table_number(arena, evidence.unique, 0), table_number(arena, ranked->added, 0),
                  table_number(arena, test->traced ? (double)evidence.reached : NAN, 0),
                  table_number(arena, test->setup_ms, 3), ranked->estimated ? "true" : "false",
                  NULL);
        arena_free(scratch);
    }
    return table;
}
