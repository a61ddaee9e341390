#include "report/draft_report.h"

#include "report/matrix_json.h"
#include "report/table.h"

enum { LISTED_OUTRANKED = 3 };

static double cost_ms(const struct matrix *matrix, const struct candidate *candidate)
{
    double total_ms = 0;
    for (size_t i = 0; i < candidate->tests.count; i++)
        total_ms += matrix->tests.items[candidate->tests.items[i]].cost_ms;
    return total_ms;
}

static const char *outranked_words(struct arena *arena, struct strings outranks)
{
    struct strings names = outranks;
    if (names.count <= LISTED_OUTRANKED)
        return names.count ? strings_join(arena, names, ", ") : "-";
    names.count = LISTED_OUTRANKED;
    return arena_printf(arena, "%s and %zu more", strings_join(arena, names, ", "),
                        outranks.count - LISTED_OUTRANKED);
}

static struct text_table *kept_table(struct arena *arena, const struct candidates *candidates,
                                     const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    struct text_table *table = table_new(arena, ">rank|kept|verdict|>kills|>new|>cost_ms|outranks");
    for (size_t r = 0; r < ranking->order.count; r++)
        for (size_t i = 0; i < candidates->all.count; i++) {
            const struct candidate *candidate = &candidates->all.items[i];
            if (candidate->drop || candidate->best != ranking->order.items[r])
                continue;
            const struct test_rank *ranked = &ranking->ranks[candidate->best];
            table_add(table, arena_printf(arena, "%u/%zu", ranked->rank, ranking->order.count),
                      candidate->name, verdict_name(ranked->judgement.verdict),
                      table_number(arena, (double)candidate->kills.count, 0),
                      table_number(arena, (double)candidate->new_kills.count, 0),
                      table_number(arena, cost_ms(matrix, candidate), 2),
                      outranked_words(arena, candidate->outranks), NULL);
        }
    return table;
}

void draft_report_print(struct arena *arena, FILE *out, const struct candidates *candidates,
                        const struct ranking *ranking)
{
    struct text_table *dropped = table_new(arena, "dropped|reason|why");
    for (size_t i = 0; i < candidates->all.count; i++) {
        const struct candidate *candidate = &candidates->all.items[i];
        if (candidate->drop)
            table_add(dropped, candidate->name, drop_name(candidate->drop), candidate->detail,
                      NULL);
    }
    size_t kept = candidates_left(candidates);
    if (kept) {
        struct strings lines = text_split(arena, candidates_kept_source(arena, candidates), '\n');
        for (size_t i = 0; i < lines.count; i++) {
            struct strings parts = text_split(arena, lines.items[i], '\t');
            for (size_t k = 0; k < parts.count; k++)
                fprintf(out, "%s%c", text_printable(arena, parts.items[k]),
                        k + 1 < parts.count ? '\t' : '\n');
        }
        table_print(out, kept_table(arena, candidates, ranking));
        fputc('\n', out);
    }
    if (dropped->rows.count) {
        table_print(out, dropped);
        fputc('\n', out);
    }
    fprintf(out, "%zu candidate%s: %zu kept, %zu dropped", candidates->all.count,
            text_plural(candidates->all.count), kept, dropped->rows.count);
    if (ranking)
        fprintf(out, "; measured on %zu mutant%s", ranking->matrix->mutants.count,
                text_plural(ranking->matrix->mutants.count));
    fputc('\n', out);
}

static void put_figures(struct arena *arena, struct json_writer *out,
                        const struct candidate *candidate, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    const struct test_rank *ranked = &ranking->ranks[candidate->best];
    json_put_text(out, "verdict", verdict_name(ranked->judgement.verdict));
    json_put_integer(out, "rank", ranked->rank);
    json_put_integer(out, "kills", (long long)candidate->kills.count);
    json_put_number(out, "cost_ms", cost_ms(matrix, candidate), 3);
    json_put_strings(out, "killed", matrix_mutant_ids_at(arena, matrix, candidate->kills));
    json_put_strings(out, "new_kills", matrix_mutant_ids_at(arena, matrix, candidate->new_kills));
    json_put_strings(out, "outranks", candidate->outranks);
}

void draft_report_json(struct arena *arena, FILE *file, const struct candidates *candidates,
                       const struct ranking *ranking)
{
    struct json_writer out = { .file = file, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_integer(&out, "ranked_tests", ranking ? (long long)ranking->order.count : 0);
    json_put_integer(&out, "mutants", ranking ? (long long)ranking->matrix->mutants.count : 0);
    json_open(&out, "candidates", '[');
    for (size_t i = 0; i < candidates->all.count; i++) {
        const struct candidate *candidate = &candidates->all.items[i];
        json_open(&out, NULL, '{');
        json_put_text(&out, "name", candidate->name);
        json_put_bool(&out, "kept", !candidate->drop);
        json_put_text(&out, "reason", drop_name(candidate->drop));
        json_put_text(&out, "rule", candidate->rule);
        json_put_text(&out, "detail", candidate->detail);
        if (ranking && !candidate->drop)
            put_figures(arena, &out, candidate, ranking);
        json_put_text(&out, "code", candidates_source(arena, candidates, candidate->needs));
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
}
