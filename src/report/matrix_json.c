#include "report/matrix_json.h"

#include <math.h>

void matrix_json_test_at(struct json_writer *out, const struct ranking *ranking, uint32_t t,
                         size_t rank)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    const struct test_rank *ranked = &ranking->ranks[t];
    json_put_text(out, "id", test->id);
    json_put_text(out, "verdict", verdict_name(ranked->judgement.verdict));
    json_put_text(out, "reason", ranked->judgement.reason);
    json_put_strings(out, "notes", ranked->notes);
    json_put_number(out, "stability", test_pass_share(test), 4);
    json_put_number(out, "cost_ms", test->cost_ms, 3);
    json_put_number(out, "setup_ms", test->setup_ms, 3);
    json_put_integer(out, "kills", ranked->evidence.kills);
    json_put_integer(out, "catches", ranked->evidence.catches);
    json_put_integer(out, "unique", ranked->evidence.unique);
    json_put_integer(out, "added", ranked->added);
    json_put_number(out, "reached", test->traced ? (double)ranked->evidence.reached : NAN, 0);
    json_put_number(out, "rate", ranked->rate, 3);
    json_put_integer(out, "rank", (long long)rank);
    json_put_bool(out, "estimated", ranked->estimated);
    bool ranged = ranked->estimated && !ranking->matrix->run.finished;
    json_put_number(out, "kills_estimate", ranged ? ranked->estimate.kills : NAN, 1);
    json_put_number(out, "kills_low", ranged ? ranked->estimate.low : NAN, 1);
    json_put_number(out, "kills_high", ranged ? ranked->estimate.high : NAN, 1);
}

void matrix_json_test(struct json_writer *out, const struct ranking *ranking, uint32_t t)
{
    matrix_json_test_at(out, ranking, t, ranking->ranks[t].rank);
}

static void put_edits(struct json_writer *out, const struct matrix *matrix, struct edits edits)
{
    json_open(out, "edits", '[');
    for (size_t i = 0; i < edits.count; i++) {
        const struct edit *edit = &edits.items[i];
        json_open(out, NULL, '{');
        json_put_text(out, "file", matrix->files.items[edit->file].path);
        json_put_integer(out, "line", edit->line);
        json_put_integer(out, "start", edit->start);
        json_put_integer(out, "end", edit->end);
        json_put_bytes(out, "text", edit->text);
        if (edit->kind != EDIT_REPLACE)
            json_put_text(out, "kind", edit->kind == EDIT_CREATE_FILE ? "create" : "delete");
        json_close(out, '}');
    }
    json_close(out, ']');
}

void matrix_json_mutant(struct json_writer *out, const struct matrix *matrix,
                        const struct catches *catches, uint32_t m)
{
    const struct mutant *mutant = &matrix->mutants.items[m];
    json_put_text(out, "id", mutant->id);
    json_put_text(out, "class", mutant->class);
    json_put_text(out, "status", status_name(catches->status[m]));
    json_put_text(out, "reason", mutant->reason);
    json_put_bool(out, "complete", mutant->row.complete);
    json_put_text(out, "source", origin_name(mutant->origin));
    json_put_text(out, "operator", mutant->operator);
    json_put_text(out, "function", mutant->function);
    json_put_bool(out, "blunt", mutant->blunt);
    json_put_text(out, "proof", mutant->proof);
    put_edits(out, matrix, mutant->edits);
    json_open(out, "cells", '{');
    for (size_t i = 0; i < mutant->row.cells.count; i++) {
        struct cell cell = mutant->row.cells.items[i];
        json_put_text(out, matrix->tests.items[cell.test].id, outcome_name(cell.outcome));
    }
    json_close(out, '}');
    if (mutant->row.complete || mutant->rejection)
        return;
    json_open(out, "passed", '[');
    for (size_t i = 0; i < mutant->row.passed.count; i++)
        json_put_text(out, NULL, matrix->tests.items[mutant->row.passed.items[i]].id);
    json_close(out, ']');
}

static void put_mutants(struct json_writer *out, const struct matrix *matrix,
                        const struct catches *catches, struct ids mutants)
{
    json_open(out, "mutants", '[');
    for (size_t i = 0; i < mutants.count; i++) {
        json_open(out, NULL, '{');
        matrix_json_mutant(out, matrix, catches, mutants.items[i]);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static void put_facts(struct json_writer *out, const struct ranking *ranking)
{
    const struct run_facts *run = &ranking->matrix->run;
    json_open(out, "run", '{');
    json_put_integer(out, "measured", run->measured);
    json_put_integer(out, "reused", run->reused);
    json_put_integer(out, "audited", run->audited);
    json_put_integer(out, "audit_disagreed", run->audit_disagreed);
    json_put_text(out, "runner", run->runner);
    json_put_text(out, "engine", run->engine);
    json_put_text(out, "machine", run->machine);
    json_put_text(out, "started", run->started);
    json_put_integer(out, "seed", (long long)run->seed);
    json_put_integer(out, "repeats", run->repeats);
    json_put_integer(out, "jobs", run->jobs);
    json_put_number(out, "wall_ms", run->wall_ms, 0);
    json_put_number(out, "budget_ms", ranking->budget_ms, 3);
    json_put_bool(out, "isolated", run->isolated);
    json_put_bool(out, "partial", !run->finished);
    json_put_bool(out, "quick", run->quick);
    json_put_number(out, "suite_ms", run->suite_ms ? run->suite_ms : NAN, 0);
    json_open(out, "statuses", '{');
    for (int s = 0; s < STATUS_COUNT; s++)
        json_put_integer(out, status_name(s), (long long)ranking->catches.status_counts[s]);
    json_close(out, '}');
    json_close(out, '}');
}

void matrix_json_write(FILE *file, const struct ranking *ranking, bool with_mutants)
{
    struct arena *arena = arena_new();
    struct json_writer out = { .file = file, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_open(&out, "tests", '[');
    for (size_t i = 0; i < ranking->order.count; i++) {
        json_open(&out, NULL, '{');
        matrix_json_test(&out, ranking, ranking->order.items[i]);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    if (with_mutants)
        put_mutants(&out, ranking->matrix, &ranking->catches,
                    ids_up_to(arena, ranking->matrix->mutants.count));
    put_facts(&out, ranking);
    json_close(&out, '}');
    arena_free(arena);
}

void matrix_json_write_mutants(FILE *file, const struct matrix *matrix,
                               const struct catches *catches, struct ids mutants)
{
    struct json_writer out = { .file = file, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    put_mutants(&out, matrix, catches, mutants);
    json_close(&out, '}');
}
