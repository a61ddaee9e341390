#include "report/proof_report.h"

#include <math.h>

#include "analysis/sampling.h"
#include "base/json.h"
#include "report/matrix_json.h"
#include "report/mutant_table.h"

enum { SHOWN_ROWS = 40, NAMED_TESTS = 3 };

static const char *const split_names[SPLIT_COUNT] = { "site", "function" };

static const struct {
    const char *name, *sentence;
} claims[] = {
    [CLAIM_PARTIAL] = { "partial", "the list is not compared with random ones, since that needs "
                                   "the whole matrix" },
    [CLAIM_NO_CATCHES] = { "no-catches", "the whole suite catches none of these mutants, so the "
                                         "corpus cannot judge the selection" },
    [CLAIM_ALL_BROAD] = { "all-broad",
                          "every caught mutant is broad, so the corpus cannot judge the selection: "
                          "narrow mutants are needed, which only a few tests catch" },
    [CLAIM_CHOSEN_HERE] = { "chosen-from-these",
                            "killrate chose this list from these mutants, so they flatter it; only "
                            "the held-out figure counts" },
    [CLAIM_LIKE_CHANCE] = { "like-chance", "the list is not shown to be better than a random one" },
    [CLAIM_ONLY_BY_SIZE] = { "only-by-size",
                             "the list is better than random lists of its size, but is not shown "
                             "to be better than those of its cost" },
    [CLAIM_BEATS_CHANCE] = { "beats-chance",
                             "the list beats chance (p < 0.05); this counts only if "
                             "it was not chosen from these mutants" },
};

/* The first few of the tests. */
static const char *name_tests(struct arena *arena, const struct matrix *matrix, struct ids tests)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < tests.count && i < NAMED_TESTS; i++)
        LIST_PUSH(arena, &names, matrix->tests.items[tests.items[i]].id);
    if (tests.count > NAMED_TESTS)
        LIST_PUSH(arena, &names, arena_printf(arena, "and %zu more", tests.count - NAMED_TESTS));
    return strings_join(arena, names, ", ");
}

static const char *row_note(struct arena *arena, const struct proof *proof,
                            const struct proof_row *row)
{
    const struct mutant *mutant = &proof->matrix->mutants.items[row->mutant];
    struct strings notes = { 0 };
    if (row->broad)
        LIST_PUSH(arena, &notes, "broad");
    if (row->finding == FINDING_LOST)
        LIST_PUSH(
            arena, &notes,
            arena_printf(arena, "caught by %s",
                         name_tests(arena, proof->matrix, proof->catches.by_mutant[row->mutant])));
    if (mutant->reason)
        LIST_PUSH(arena, &notes, mutant->reason);
    if (mutant->proof && !mutant->rejection)
        LIST_PUSH(arena, &notes, mutant->proof);
    return strings_join(arena, notes, "; ");
}

static void add_row(struct text_table *table, const struct proof *proof,
                    const struct proof_row *row)
{
    struct arena *arena = table->arena;
    const struct mutant *mutant = &proof->matrix->mutants.items[row->mutant];
    double known = row->finding == FINDING_ERROR ? NAN : 1;
    table_add(table, mutant->id, finding_name(row->finding),
              table_number(arena, row->full * known, 0), table_number(arena, row->kept * known, 0),
              table_number(arena, row->random_chance * known, 3),
              mutant_place(arena, proof->matrix, mutant), row_note(arena, proof, row), NULL);
}

struct text_table *proof_table(struct arena *arena, const struct proof *proof, bool all)
{
    static const enum finding order[] = { FINDING_ERROR, FINDING_LOST, FINDING_UNKNOWN, FINDING_GAP,
                                          FINDING_KEPT };
    struct text_table *table = table_new(arena, "mutant|finding|>suite|>list|>random|where|note");
    for (size_t f = 0; f < COUNT_OF(order); f++)
        for (size_t i = 0; i < proof->rows.count && (all || table->rows.count < SHOWN_ROWS); i++)
            if (proof->rows.items[i].finding == order[f])
                add_row(table, proof, &proof->rows.items[i]);
    if (table->rows.count < proof->rows.count)
        table_add(table,
                  arena_printf(arena, "... and %zu more; --all shows them",
                               proof->rows.count - table->rows.count),
                  NULL);
    return table;
}

static const char *findings_line(struct arena *arena, const struct proof *proof)
{
    static const char *const words[FINDING_COUNT] = {
        [FINDING_KEPT] = "kept",
        [FINDING_LOST] = "lost",
        [FINDING_GAP] = "in a gap of the whole suite (no credit or blame to the list)",
        [FINDING_ERROR] = "with a harness error",
        [FINDING_UNKNOWN] = "unknown",
    };
    size_t unviable = proof->catches.status_counts[STATUS_UNVIABLE];
    struct buffer line = { 0 };
    buffer_printf(&line, "%zu mutant%s", proof->rows.count, text_plural(proof->rows.count));
    for (int f = 0; f < FINDING_COUNT; f++)
        if (proof->finding_counts[f] || f <= FINDING_LOST)
            buffer_printf(&line, "%s %zu %s", f ? "," : ":", proof->finding_counts[f], words[f]);
    if (unviable)
        buffer_printf(&line, "; %zu unviable dropped", unviable);
    return buffer_finish(&line, arena);
}

static bool is_estimate(const struct proof *proof)
{
    return proof->matrix->run.proof_drawn && proof->finding_counts[FINDING_UNKNOWN];
}

static void add_list_lines(struct arena *arena, const struct proof *proof, struct strings *lines)
{
    const struct matrix *matrix = proof->matrix;
    LIST_PUSH(arena, lines,
              arena_printf(arena, "the list keeps %zu of the %zu test%s that vote",
                           proof->kept.count, proof->voters.count,
                           text_plural(proof->voters.count)));
    if (proof->voteless.count)
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "listed, but frozen or failing on clean code, so no vote: %s",
                               name_tests(arena, matrix, proof->voteless)));
    LIST_PUSH(arena, lines, findings_line(arena, proof));
    if (is_estimate(proof)) {
        const struct run_facts *run = &matrix->run;
        struct range range = share_range(run->proof_lost, run->proof_drawn);
        LIST_PUSH(
            arena, lines,
            arena_printf(
                arena,
                "estimate, not a proof: the list loses %u of %u caught mutants drawn at random, "
                "so %.1f%% to %.1f%% of all (95%% range)",
                run->proof_lost, run->proof_drawn, 100 * range.low, 100 * range.high));
    } else if (!matrix->run.finished) {
        LIST_PUSH(arena, lines,
                  proof->finding_counts[FINDING_UNKNOWN] || !matrix->run.quick
                      ? "partial: the run stopped before its end"
                      : "only the cells that decide were run, so 'suite' and 'list' count the "
                        "catchers so far");
    }
    if (matrix->run.left_out)
        LIST_PUSH(arena, lines, "mutants were left out, and the list may lose some of those");
    if (!matrix->run.isolated && !matrix->run.imported)
        LIST_PUSH(arena, lines, "cells were not isolated: tests ran only within the whole suite");
}

static void add_held_out(struct arena *arena, const struct provenance *held_out,
                         struct strings *lines)
{
    size_t before = lines->count;
    for (int s = 0; s < SPLIT_COUNT; s++)
        if (!isnan(held_out->caught[s]))
            LIST_PUSH(arena, lines,
                      arena_printf(arena,
                                   "held out by %s: lists chosen this way catch %.0f%%, "
                                   "random ones %.0f%%",
                                   split_names[s], held_out->caught[s] * 100,
                                   held_out->random[s] * 100));
    if (lines->count == before)
        LIST_PUSH(arena, lines, "there were too few mutants for a held-out figure");
}

struct strings proof_summary(struct arena *arena, const struct proof_report *report)
{
    const struct proof *proof = report->proof;
    const struct control *control = &report->control;
    struct strings lines = { 0 };
    add_list_lines(arena, proof, &lines);
    if (proof->partial) {
        LIST_PUSH(arena, &lines, claims[control->claim].sentence);
        return lines;
    }
    strings_add(arena, &lines,
                arena_printf(arena,
                             "control: the list catches %zu of the %zu that the suite "
                             "catches (%zu broad)",
                             proof->caught, proof->catchable, proof->broad),
                arena_printf(arena, "  a random list of the same size: %.2f expected, p = %.4f",
                             proof->random_expected, control->same_size.p_value),
                isnan(control->same_cost.mean)
                    ? "  a random list of the same cost: not drawn, as there are no durations"
                    : arena_printf(arena,
                                   "  a random list of the same cost: %.2f on average, p = %.4f",
                                   control->same_cost.mean, control->same_cost.p_value),
                claims[control->claim].sentence, NULL);
    if (report->held_out)
        add_held_out(arena, report->held_out, &lines);
    return lines;
}

static void put_row(struct json_writer *out, const struct proof *proof, const struct proof_row *row)
{
    const struct mutant *mutant = &proof->matrix->mutants.items[row->mutant];
    json_open(out, NULL, '{');
    json_put_text(out, "id", mutant->id);
    json_put_text(out, "finding", finding_name(row->finding));
    json_put_integer(out, "full", row->full);
    json_put_integer(out, "kept", row->kept);
    json_put_number(out, "random_chance", row->random_chance, 6);
    json_put_bool(out, "broad", row->broad);
    json_put_text(out, "reason", mutant->reason);
    json_put_text(out, "proof", mutant->proof);
    json_close(out, '}');
}

static void put_held_out(struct json_writer *out, const struct provenance *held_out)
{
    json_open(out, "held_out", '{');
    for (int s = 0; s < SPLIT_COUNT; s++) {
        json_open(out, split_names[s], '{');
        json_put_number(out, "caught", held_out->caught[s], 4);
        json_put_number(out, "random", held_out->random[s], 4);
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void put_control(struct json_writer *out, const struct proof_report *report)
{
    const struct control *control = &report->control;
    json_open(out, "control", '{');
    json_put_integer(out, "caught", (long long)report->proof->caught);
    json_put_number(out, "random_expected", report->proof->random_expected, 6);
    json_put_number(out, "p_value", control->same_size.p_value, 6);
    json_put_bool(out, "beats_chance", control->claim == CLAIM_BEATS_CHANCE);
    json_put_number(out, "same_cost_expected", control->same_cost.mean, 4);
    json_put_number(out, "same_cost_p_value", control->same_cost.p_value, 6);
    json_put_integer(out, "catchable", (long long)report->proof->catchable);
    json_put_integer(out, "broad", (long long)report->proof->broad);
    json_put_integer(out, "draws", (long long)control->draws);
    json_put_integer(out, "seed", (long long)control->seed);
    json_put_text(out, "claim", claims[control->claim].name);
    json_put_text(out, "note", claims[control->claim].sentence);
    if (report->held_out)
        put_held_out(out, report->held_out);
    else
        json_put_null(out, "held_out");
    json_close(out, '}');
}

static void put_estimate(struct json_writer *out, const struct proof *proof)
{
    const struct run_facts *run = &proof->matrix->run;
    struct range range = share_range(run->proof_lost, run->proof_drawn);
    if (!is_estimate(proof)) {
        json_put_null(out, "estimate");
        return;
    }
    json_open(out, "estimate", '{');
    json_put_integer(out, "drawn", run->proof_drawn);
    json_put_integer(out, "lost", run->proof_lost);
    json_put_number(out, "loss_low", range.low, 4);
    json_put_number(out, "loss_high", range.high, 4);
    json_close(out, '}');
}

void proof_write_json(FILE *file, const struct proof_report *report)
{
    const struct proof *proof = report->proof;
    const struct matrix *matrix = proof->matrix;
    struct json_writer out = { .file = file, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_integer(&out, "kept_tests", (long long)proof->kept.count);
    json_put_integer(&out, "all_tests", (long long)proof->voters.count);
    json_open(&out, "no_vote", '[');
    for (size_t i = 0; i < proof->voteless.count; i++)
        json_put_text(&out, NULL, matrix->tests.items[proof->voteless.items[i]].id);
    json_close(&out, ']');
    json_open(&out, "lost", '[');
    for (size_t i = 0; i < proof->rows.count; i++)
        if (proof->rows.items[i].finding == FINDING_LOST)
            json_put_text(&out, NULL, matrix->mutants.items[proof->rows.items[i].mutant].id);
    json_close(&out, ']');
    json_open(&out, "mutants", '[');
    for (size_t i = 0; i < proof->rows.count; i++)
        put_row(&out, proof, &proof->rows.items[i]);
    json_close(&out, ']');
    json_put_integer(&out, "unviable", (long long)proof->catches.status_counts[STATUS_UNVIABLE]);
    json_put_bool(&out, "isolated", matrix->run.isolated);
    put_estimate(&out, proof);
    put_control(&out, report);
    json_close(&out, '}');
}
