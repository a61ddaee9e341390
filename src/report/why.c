#include "report/why.h"

#include <math.h>

#include "model/edits.h"
#include "report/findings.h"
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

static const char *cover_of(const struct ranking *ranking, uint32_t t)
{
    uint32_t cover = ranking->ranks[t].covered_by;
    return cover == NOT_FOUND ? NULL : ranking->matrix->tests.items[cover].id;
}

static void write_test_json(const struct why *why, const struct assessment *assessment, uint32_t t)
{
    const struct matrix *matrix = why->ranking->matrix;
    struct json_writer out = { .file = why->out, .line_depth = 1 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    matrix_json_test(&out, why->ranking, t);
    json_put_text(&out, "advice", assessment_advice(why->arena, assessment, t));
    json_put_text(&out, "freeze", assessment_freeze(why->arena, assessment, t));
    json_put_text(&out, "covered_by", cover_of(why->ranking, t));
    json_put_text(&out, "clean_failure", matrix->tests.items[t].clean_detail);
    for (enum finding f = 0; f < FINDING_COUNT; f++) {
        json_open(&out, finding_key(f), '[');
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
    const struct test_rank *ranked = &why->ranking->ranks[t];
    struct evidence evidence = ranked->evidence;
    struct tally alone = test->alone, suite = test->suite;
    say(why, "rank      %u of %zu", ranked->rank, why->ranking->order.count);
    say(why, "kills     %u, among %u catch%s, %u of them unique%s", evidence.kills,
        evidence.catches, evidence.catches == 1 ? "" : "es", evidence.unique,
        test->traced ? arena_printf(why->arena, "; it reaches %u mutants", evidence.reached) : "");
    if (ranked->estimated && !why->ranking->matrix->run.finished)
        say(why,
            "estimate  %s%.0f to %.0f kills in all, from %u random cell%s; the counts above are "
            "those so far",
            isnan(ranked->estimate.kills)
                ? ""
                : arena_printf(why->arena, "about %.0f, or ", ranked->estimate.kills),
            ranked->estimate.low, ranked->estimate.high, test->drawn, text_plural(test->drawn));
    if (!isnan(test->cost_ms))
        say(why, "cost      %.2f ms, so %s%.2f kills/s; shared set-up %.1f ms; budget %g ms",
            test->cost_ms, ranked->estimated ? "about " : "", ranked->rate, test->setup_ms,
            why->ranking->budget_ms);
    if (!isnan(test_pass_share(test)))
        say(why, "clean     failed %u of %u runs alone, and %u of %u in the suite", alone.failed,
            alone.passed + alone.failed + alone.skipped, suite.failed,
            suite.passed + suite.failed + suite.skipped);
    if (test->clean_outcome)
        say(why, "failure   %s", test_clean_failure(why->arena, test));
    if (cover_of(why->ranking, t))
        say(why, "covered   by %s, which catches all of this and costs no more",
            cover_of(why->ranking, t));
}

void why_test(const struct why *why, const struct assessment *assessment, uint32_t t)
{
    if (why->json) {
        write_test_json(why, assessment, t);
        return;
    }
    const struct matrix *matrix = why->ranking->matrix;
    const struct test_rank *ranked = &why->ranking->ranks[t];
    const char *remarks = test_rank_remarks(why->arena, ranked);
    say(why, "%s: %s%s%s%s", matrix->tests.items[t].id, verdict_name(ranked->judgement.verdict),
        *remarks ? " (" : "", remarks, *remarks ? ")" : "");
    say(why, "%s", assessment_advice(why->arena, assessment, t));
    fputc('\n', why->out);
    const char *freeze = assessment_freeze(why->arena, assessment, t);
    if (freeze)
        say(why, "freeze    %s", freeze);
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
        print_list(why, finding_title(f), table);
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

static void write_mutant_json(const struct why *why, uint32_t m)
{
    const struct matrix *matrix = why->ranking->matrix;
    struct ids blind = witnesses_of(why->arena, &matrix->mutants.items[m], WITNESSES_BLIND);
    struct json_writer out = { .file = why->out, .line_depth = 1 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    matrix_json_mutant(&out, matrix, &why->ranking->catches, m);
    json_open(&out, "missed_by", '[');
    for (size_t i = 0; i < blind.count; i++)
        json_put_text(&out, NULL, matrix->tests.items[blind.items[i]].id);
    json_close(&out, ']');
    json_close(&out, '}');
}

void why_mutant(const struct why *why, uint32_t m)
{
    if (why->json) {
        write_mutant_json(why, m);
        return;
    }
    const struct matrix *matrix = why->ranking->matrix;
    const struct mutant *mutant = &matrix->mutants.items[m];
    const char *reason = mutant_reason(why->ranking, m);
    say(why, "%s: %s%s%s", mutant->id, status_name(why->ranking->catches.status[m]),
        reason ? ": " : "", reason ? reason : "");
    say(why, "%s", mutant_background(why->arena, mutant));
    print_diff(why, mutant);
    for (enum witnesses kind = 0; kind < WITNESSES_COUNT; kind++) {
        struct text_table *table = table_new(why->arena, "outcome|test");
        struct ids tests = witnesses_of(why->arena, mutant, kind);
        for (size_t i = 0; i < tests.count; i++) {
            uint32_t t = tests.items[i];
            table_add(table, outcome_name(row_outcome(&mutant->row, t)),
                      arena_printf(why->arena, "%s%s", matrix->tests.items[t].id,
                                   why->ranking->catches.votes[t] ? "" : "  (no vote)"),
                      NULL);
        }
        print_list(why, witnesses_title(kind), table);
    }
}
