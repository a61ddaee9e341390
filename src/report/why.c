#include "report/why.h"

#include <math.h>

#include "corpus/edits.h"
#include "report/matrix_json.h"
#include "report/mutant_table.h"
#include "report/ranking_table.h"

enum { LISTED_ROWS = 12 };

PRINTF_LIKE(2, 3) static void say(const struct why *why, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(why->out, "%s\n", text_printable(why->arena, arena_vprintf(why->arena, format, args)));
    va_end(args);
}

static void print_list(const struct why *why, const char *title, struct text_table *table)
{
    size_t count = table->rows.count;
    if (!count)
        return;
    fprintf(why->out, "\n%s (%zu):\n", title, count);
    if (!why->all && count > LISTED_ROWS) {
        table->rows.count = LISTED_ROWS;
        table_add(table,
                  arena_printf(why->arena, "... %zu more (--all shows them)", count - LISTED_ROWS),
                  NULL);
    }
    table_print(why->out, table);
}

enum finding {
    FINDING_UNIQUE,
    FINDING_KILL,
    FINDING_CATCH,
    FINDING_MISS,
    FINDING_UNKNOWN,
    FINDING_COUNT
};

static const struct {
    const char *key, *title;
} findings[FINDING_COUNT] = {
    { "only_it_catches", "Only this test catches" },
    { "also_kills", "It kills, as others catch" },
    { "also_catches", "It catches without a kill (an error, a crash or a blunt mutant)" },
    { "misses", "It executes these and does not notice" },
    { "unknown", "Its result is unknown" },
};

static enum finding finding_of(const struct ranking *ranking, uint32_t t, uint32_t m)
{
    const struct mutant *mutant = &ranking->matrix->mutants.items[m];
    enum outcome outcome = row_outcome(&mutant->row, t);
    if (mutant->defect || !ranking->catches.votes[t])
        return FINDING_COUNT;
    if (outcome == OUTCOME_UNKNOWN)
        return FINDING_UNKNOWN;
    if (!outcome_catches(outcome))
        return ids_contain(mutant->reached, t) ? FINDING_MISS : FINDING_COUNT;
    if (ranking->catches.by_mutant[m].count == 1)
        return FINDING_UNIQUE;
    return outcome_kills(outcome, mutant) ? FINDING_KILL : FINDING_CATCH;
}

static const char *cover_of(const struct ranking *ranking, uint32_t t)
{
    uint32_t cover = ranking->standings[t].covered_by;
    return cover == NOT_FOUND ? NULL : ranking->matrix->tests.items[cover].id;
}

static void write_test_json(const struct why *why, uint32_t t)
{
    const struct matrix *matrix = why->ranking->matrix;
    struct json_writer out = { .file = why->out, .line_depth = 1 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    matrix_json_test(&out, why->ranking, t);
    json_put_text(&out, "advice", verdict_advice(why->ranking->standings[t].judgement));
    json_put_text(&out, "covered_by", cover_of(why->ranking, t));
    json_put_text(&out, "clean_failure", matrix->tests.items[t].clean_detail);
    for (enum finding f = 0; f < FINDING_COUNT; f++) {
        json_open(&out, findings[f].key, '[');
        for (uint32_t m = 0; m < matrix->mutants.count; m++)
            if (finding_of(why->ranking, t, m) == f)
                json_put_text(&out, NULL, matrix->mutants.items[m].id);
        json_close(&out, ']');
    }
    json_close(&out, '}');
}

static void print_figures(const struct why *why, uint32_t t)
{
    const struct test *test = &why->ranking->matrix->tests.items[t];
    const struct standing *standing = &why->ranking->standings[t];
    struct evidence evidence = standing->evidence;
    struct tally alone = test->alone, suite = test->suite;
    say(why, "rank      %u of %zu", standing->rank, why->ranking->order.count);
    say(why, "kills     %u, among %u catches, %u of them unique%s", evidence.kills,
        evidence.catches, evidence.unique,
        test->traced ? arena_printf(why->arena, "; it reaches %u mutants", evidence.reached) : "");
    if (!isnan(test->cost_ms))
        say(why, "cost      %.2f ms, so %.2f kills/s; shared set-up %.1f ms; budget %g ms",
            test->cost_ms, standing->rate, test->setup_ms, why->ranking->budget_ms);
    if (!isnan(test_stability(test)))
        say(why, "clean     failed %u of %u runs alone, and %u of %u in the suite", alone.failed,
            alone.passed + alone.failed + alone.skipped, suite.failed,
            suite.passed + suite.failed + suite.skipped);
    if (test->clean_outcome)
        say(why, "failure   %s%s%s", outcome_name(test->clean_outcome),
            test->clean_detail ? ": " : "", test->clean_detail ? test->clean_detail : "");
    if (cover_of(why->ranking, t))
        say(why, "covered   by %s, which catches all of this and costs no more",
            cover_of(why->ranking, t));
}

void why_test(const struct why *why, uint32_t t)
{
    if (why->json) {
        write_test_json(why, t);
        return;
    }
    const struct matrix *matrix = why->ranking->matrix;
    const struct standing *standing = &why->ranking->standings[t];
    const char *remarks = standing_remarks(why->arena, standing);
    say(why, "%s: %s%s%s%s", matrix->tests.items[t].id, verdict_name(standing->judgement.verdict),
        *remarks ? " (" : "", remarks, *remarks ? ")" : "");
    fprintf(why->out, "%s\n\n", verdict_advice(standing->judgement));
    print_figures(why, t);
    for (enum finding f = 0; f < FINDING_COUNT; f++) {
        struct text_table *table = table_new(why->arena, "outcome|mutant|where|change");
        for (uint32_t m = 0; m < matrix->mutants.count; m++) {
            const struct mutant *mutant = &matrix->mutants.items[m];
            if (finding_of(why->ranking, t, m) == f)
                table_add(table, outcome_name(row_outcome(&mutant->row, t)), mutant->id,
                          mutant_place(why->arena, matrix, mutant),
                          mutant_change(why->arena, matrix, mutant), NULL);
        }
        print_list(why, findings[f].title, table);
    }
}

static void print_diff(const struct why *why, const struct mutant *mutant)
{
    const struct matrix *matrix = why->ranking->matrix;
    for (size_t i = 0; i < mutant->edits.count; i++) {
        struct edit_lines lines = edit_lines(why->arena, matrix, mutant->edits.items[i]);
        fputc('\n', why->out);
        say(why, "%s:%u", matrix->files.items[mutant->edits.items[i].file].path, lines.first);
        for (size_t k = 0; k < lines.before.count; k++)
            say(why, "- %s", lines.before.items[k]);
        for (size_t k = 0; k < lines.after.count; k++)
            say(why, "+ %s", lines.after.items[k]);
    }
}

static struct strings missers_of(const struct why *why, const struct mutant *mutant)
{
    struct strings missers = { 0 };
    for (size_t i = 0; !mutant->defect && i < mutant->reached.count; i++)
        if (row_outcome(&mutant->row, mutant->reached.items[i]) == OUTCOME_PASS)
            LIST_PUSH(why->arena, &missers,
                      why->ranking->matrix->tests.items[mutant->reached.items[i]].id);
    return missers;
}

void why_mutant(const struct why *why, uint32_t m)
{
    const struct matrix *matrix = why->ranking->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    struct strings missers = missers_of(why, mutant);
    if (why->json) {
        struct json_writer out = { .file = why->out, .line_depth = 1 };
        json_open(&out, NULL, '{');
        json_put_integer(&out, "format", JSON_FORMAT);
        matrix_json_mutant(&out, matrix, &why->ranking->catches, m);
        json_put_strings(&out, "missed_by", missers);
        json_close(&out, '}');
        return;
    }
    say(why, "%s: %s%s%s", mutant->id, status_name(why->ranking->catches.status[m]),
        mutant->reason ? ": " : "", mutant->reason ? mutant->reason : "");
    say(why, "%s%s%s%s%s%s", origin_name(mutant->origin), mutant->class ? "; " : "",
        mutant->class ? mutant->class : "", mutant->proof ? "; " : "",
        mutant->proof ? mutant->proof : "", mutant->blunt ? "; blunt, so a catch is no kill" : "");
    print_diff(why, mutant);
    struct text_table *cells = table_new(why->arena, "outcome|test");
    for (size_t i = 0; i < mutant->row.cells.count; i++) {
        struct cell cell = mutant->row.cells.items[i];
        if (cell.outcome != OUTCOME_SKIP)
            table_add(cells, outcome_name(cell.outcome),
                      arena_printf(why->arena, "%s%s", matrix->tests.items[cell.test].id,
                                   why->ranking->catches.votes[cell.test] ? "" : "  (no vote)"),
                      NULL);
    }
    print_list(why, "Tests that do not pass", cells);
    struct text_table *missed = table_new(why->arena, "outcome|test");
    for (size_t i = 0; i < missers.count; i++)
        table_add(missed, "pass", missers.items[i], NULL);
    print_list(why, "Tests that execute it and do not notice", missed);
}
