#include "store/schema.h"

// clang-format off
#define NAMED(name, type, field, kind) { name, offsetof(struct type, field), COLUMN_##kind, 1, 0 }
#define COLUMN(type, field, kind) NAMED(#field, type, field, kind)
#define SINCE(format, type, field, kind) { #field, offsetof(struct type, field), COLUMN_##kind, format, 0 }
#define UNTIL(format, name, kind) { name, 0, COLUMN_##kind, 1, format }
// clang-format on

static const struct column run_columns[] = {
    COLUMN(run_facts, runner, TEXT),
    COLUMN(run_facts, engine, TEXT),
    COLUMN(run_facts, machine, TEXT),
    COLUMN(run_facts, started, TEXT),
    COLUMN(run_facts, since, TEXT),
    COLUMN(run_facts, inputs.code, U64),
    COLUMN(run_facts, inputs.corpus, U64),
    COLUMN(run_facts, inputs.options, U64),
    COLUMN(run_facts, inputs.environment, U64),
    COLUMN(run_facts, inputs.parts, TEXT),
    COLUMN(run_facts, shard, U32),
    COLUMN(run_facts, shards, U32),
    COLUMN(run_facts, serial, U32),
    COLUMN(run_facts, seed, U64),
    COLUMN(run_facts, repeats, U32),
    COLUMN(run_facts, jobs, U32),
    COLUMN(run_facts, measured, U32),
    COLUMN(run_facts, reused, U32),
    COLUMN(run_facts, audited, U32),
    COLUMN(run_facts, audit_disagreed, U32),
    COLUMN(run_facts, generated, U32),
    COLUMN(run_facts, wall_ms, REAL),
    COLUMN(run_facts, budget_ms, REAL),
    COLUMN(run_facts, bench, BOOL),
    COLUMN(run_facts, imported, BOOL),
    COLUMN(run_facts, timed, BOOL),
    COLUMN(run_facts, isolated, BOOL),
    COLUMN(run_facts, narrowed, BOOL),
    COLUMN(run_facts, finished, BOOL),
    SINCE(2, run_facts, quick, BOOL),
    SINCE(2, run_facts, left_out, BOOL),
    SINCE(2, run_facts, suite_ms, REAL),
    SINCE(2, run_facts, traced_loading, BOOL),
    { 0 },
};

static const struct column file_columns[] = {
    COLUMN(source_file, path, TEXT),
    COLUMN(source_file, hash, U64),
    COLUMN(source_file, content, BYTES),
    COLUMN(source_file, mutable, BOOL),
    { 0 },
};

static const struct column line_columns[] = {
    COLUMN(line, file, U32),
    COLUMN(line, number, U32),
    SINCE(2, line, at_load, BOOL),
    SINCE(5, line, loaders, IDS),
    { 0 },
};

static const struct column fixture_columns[] = {
    COLUMN(fixture, name, TEXT),
    COLUMN(fixture, cost_ms, REAL),
    { 0 },
};

static const struct column test_columns[] = {
    COLUMN(test, id, TEXT),
    COLUMN(test, file, TEXT),
    COLUMN(test, line, U32),
    COLUMN(test, alone.passed, U32),
    COLUMN(test, alone.failed, U32),
    COLUMN(test, alone.skipped, U32),
    COLUMN(test, suite.passed, U32),
    COLUMN(test, suite.failed, U32),
    COLUMN(test, suite.skipped, U32),
    COLUMN(test, clean_outcome, U32),
    COLUMN(test, clean_detail, TEXT),
    COLUMN(test, cost_ms, REAL),
    COLUMN(test, setup_ms, REAL),
    COLUMN(test, traced, BOOL),
    COLUMN(test, files_known, BOOL),
    COLUMN(test, spawns, BOOL),
    COLUMN(test, lines, IDS),
    COLUMN(test, files, IDS),
    COLUMN(test, fixtures, IDS),
    NAMED("spared", test, unchanged, BOOL),
    COLUMN(test, inputs, U64),
    SINCE(2, test, rough, BOOL),
    SINCE(2, test, own, U32),
    SINCE(2, test, drawn, U32),
    SINCE(2, test, drawn_kills, U32),
    SINCE(2, test, needs, U32),
    SINCE(2, test, shifts, BOOL),
    SINCE(2, test, used, IDS),
    { 0 },
};

static const struct column mutant_columns[] = {
    COLUMN(mutant, id, TEXT),         COLUMN(mutant, class, TEXT),
    COLUMN(mutant, operator, TEXT),   COLUMN(mutant, function, TEXT),
    COLUMN(mutant, proof, TEXT),      COLUMN(mutant, origin, U32),
    COLUMN(mutant, blunt, BOOL),      NAMED("defect", mutant, rejection, U32),
    COLUMN(mutant, reason, TEXT),     COLUMN(mutant, unreached, BOOL),
    COLUMN(mutant, reached, IDS),     COLUMN(mutant, row.cells, CELLS),
    COLUMN(mutant, row.passed, IDS),  COLUMN(mutant, row.complete, BOOL),
    COLUMN(mutant, row.reused, BOOL), COLUMN(mutant, row.isolation, U32),
    COLUMN(mutant, row.engine, TEXT), COLUMN(mutant, row.machine, TEXT),
    UNTIL(1, "row.inputs", U64),      COLUMN(mutant, row.cut, BOOL),
    UNTIL(1, "row.settled", BOOL),    COLUMN(mutant, ordinal, U32),
    SINCE(4, mutant, drawn, BOOL),    { 0 },
};

static const struct column edit_columns[] = {
    COLUMN(edit, kind, U32),
    COLUMN(edit, file, U32),
    COLUMN(edit, line, U32),
    COLUMN(edit, start, U32),
    COLUMN(edit, end, U32),
    COLUMN(edit, text, BYTES),
    COLUMN(edit, site_first, U32),
    COLUMN(edit, site_last, U32),
    COLUMN(edit, unit_start, U32),
    COLUMN(edit, unit_end, U32),
    { 0 },
};

static const struct column cached_row_columns[] = {
    COLUMN(cached_row, id, TEXT),           COLUMN(cached_row, roster, U64),
    COLUMN(cached_row, rejection, U32),     COLUMN(cached_row, reason, TEXT),
    COLUMN(cached_row, row.cells, CELLS),   COLUMN(cached_row, row.passed, IDS),
    COLUMN(cached_row, row.timed_out, IDS), COLUMN(cached_row, row.cut, BOOL),
    COLUMN(cached_row, row.isolation, U32), COLUMN(cached_row, row.engine, TEXT),
    COLUMN(cached_row, row.machine, TEXT),  COLUMN(cached_row, written, U64),
    SINCE(3, cached_row, strays, IDS),      { 0 },
};

static const struct column roster_columns[] = {
    COLUMN(roster, tests, BYTES),
    { 0 },
};

static const struct column clean_run_columns[] = {
    COLUMN(clean_run, record, BYTES),
    { 0 },
};

const struct table schema_tables[TABLE_COUNT] = {
    [TABLE_RUN] = { "run", run_columns, sizeof(struct run_facts), false },
    [TABLE_FILE] = { "file", file_columns, sizeof(struct source_file), false },
    [TABLE_LINE] = { "line", line_columns, sizeof(struct line), false },
    [TABLE_FIXTURE] = { "fixture", fixture_columns, sizeof(struct fixture), false },
    [TABLE_TEST] = { "test", test_columns, sizeof(struct test), false },
    [TABLE_MUTANT] = { "mutant", mutant_columns, sizeof(struct mutant), false },
    [TABLE_EDIT] = { "edit", edit_columns, sizeof(struct edit), true },
    [TABLE_CACHE] = { "cached_row", cached_row_columns, sizeof(struct cached_row), false },
    [TABLE_ROSTER] = { "roster", roster_columns, sizeof(struct roster), false },
    [TABLE_CLEAN_RUN] = { "clean_run", clean_run_columns, sizeof(struct clean_run), false },
};

static bool ids_below(struct ids list, size_t bound)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i] >= bound)
            return false;
    return true;
}

/* Whether every place in the row is below `test_count`. */
static bool schema_row_holds(const struct row *row, size_t test_count)
{
    bool ok = ids_below(row->passed, test_count);
    for (size_t i = 0; ok && i < row->cells.count; i++)
        ok = row->cells.items[i].test < test_count && row->cells.items[i].outcome < OUTCOME_COUNT;
    return ok;
}

static bool mutant_holds(const struct matrix *matrix, const struct mutant *mutant)
{
    size_t tests = matrix->tests.count;
    bool ok = mutant->origin < ORIGIN_COUNT && ids_below(mutant->reached, tests) &&
              schema_row_holds(&mutant->row, tests);
    for (size_t i = 0; ok && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        ok = edit->file < matrix->files.count && edit->start <= edit->end;
        if (ok && matrix->files.items[edit->file].content.data)
            ok = edit->end <= matrix->files.items[edit->file].content.size;
    }
    return ok;
}

bool schema_holds(const struct matrix *matrix)
{
    bool ok = true;
    for (size_t i = 0; ok && i < matrix->lines.count; i++)
        ok = matrix->lines.items[i].file < matrix->files.count &&
             ids_below(matrix->lines.items[i].loaders, matrix->files.count);
    for (size_t i = 0; ok && i < matrix->tests.count; i++) {
        const struct test *test = &matrix->tests.items[i];
        ok = test->clean_outcome < OUTCOME_COUNT && test->own < OWN_COUNT &&
             test->needs < NEEDS_COUNT && ids_below(test->lines, matrix->lines.count) &&
             ids_below(test->files, matrix->files.count) &&
             ids_below(test->used, matrix->files.count) &&
             ids_below(test->fixtures, matrix->fixtures.count);
    }
    for (size_t i = 0; ok && i < matrix->mutants.count; i++)
        ok = mutant_holds(matrix, &matrix->mutants.items[i]);
    return ok;
}
