#include <math.h>

#include "report/matrix_export.h"
#include "report/table.h"

struct writer {
    FILE *out;
    const struct matrix *matrix;
    struct ids voters;
    struct bitset named; /* the tests that have a record */
    size_t records;
    bool any_blunt, any_unreached;
};

static void write_record(struct writer *writer, const struct mutant *mutant, uint32_t t)
{
    const struct test *test = &writer->matrix->tests.items[t];
    enum outcome outcome = row_outcome(&mutant->row, t);
    /* An imported row need not list its passes. */
    if (outcome == OUTCOME_UNREACHED && mutant->origin == ORIGIN_IMPORTED && !mutant->unreached)
        outcome = OUTCOME_PASS;
    csv_print_text(writer->out, test->id);
    fputc(',', writer->out);
    csv_print_text(writer->out, mutant->id);
    fprintf(writer->out, ",%s", outcome_name(outcome));
    if (writer->matrix->run.timed)
        fputc(',', writer->out);
    if (writer->matrix->run.timed && !isnan(test->cost_ms))
        fprintf(writer->out, "%.10g", test->cost_ms);
    if (writer->any_blunt)
        fputs(mutant->blunt ? ",true" : ",", writer->out);
    /* A pair that is left out passed, so the outcomes alone cannot say this. */
    if (writer->any_unreached)
        fputs(mutant->unreached ? ",true" : ",", writer->out);
    fputc('\n', writer->out);
    bitset_add(writer->named, t);
    writer->records++;
}

static void write_row(struct writer *writer, const struct mutant *mutant, const bool *votes)
{
    const struct row *row = &mutant->row;
    size_t before = writer->records;
    for (size_t i = 0; row->complete && i < row->cells.count; i++)
        if (votes[row->cells.items[i].test])
            write_record(writer, mutant, row->cells.items[i].test);
    for (size_t i = 0; !row->complete && i < writer->voters.count; i++)
        write_record(writer, mutant, writer->voters.items[i]);
    if (writer->records == before && writer->voters.count)
        write_record(writer, mutant, writer->voters.items[0]);
}

void matrix_export_csv(FILE *out, const struct matrix *matrix, const struct catches *catches)
{
    struct arena *arena = arena_new();
    struct writer writer = { out, matrix, .named = bitset_new(arena, matrix->tests.count) };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (catches->votes[t])
            LIST_PUSH(arena, &writer.voters, t);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        writer.any_blunt |= matrix->mutants.items[m].blunt;
    writer.any_unreached = catches->status_counts[STATUS_UNREACHED] > 0;
    fprintf(out, "test,mutant,outcome%s%s%s\n", matrix->run.timed ? ",cost_ms" : "",
            writer.any_blunt ? ",blunt" : "", writer.any_unreached ? ",unreached" : "");
    const struct mutant *last = NULL;
    for (size_t m = 0; m < matrix->mutants.count; m++)
        if (!matrix->mutants.items[m].rejection)
            write_row(&writer, last = &matrix->mutants.items[m], catches->votes);
    for (size_t i = 0; last && i < writer.voters.count; i++)
        if (!bitset_has(writer.named, writer.voters.items[i]))
            write_record(&writer, last, writer.voters.items[i]);
    arena_free(arena);
}
