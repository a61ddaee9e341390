#include "report/summary.h"

#include <string.h>

#include "base/buffer.h"
#include "base/shell.h"
#include "report/history_lines.h"

enum { LISTED_FILES = 3 };

static const char *tests_line(struct arena *arena, const struct ranking *ranking)
{
    struct buffer line = { 0 };
    buffer_printf(&line, "%zu test%s:", ranking->order.count, text_plural(ranking->order.count));
    for (int v = 0; v < VERDICT_COUNT; v++)
        buffer_printf(&line, "%s %zu %s", v ? "," : "", ranking->verdict_counts[v],
                      verdict_name(v));
    return buffer_finish(&line, arena);
}

static const char *mutants_line(struct arena *arena, const struct ranking *ranking)
{
    size_t count = ranking->matrix->mutants.count;
    struct buffer line = { 0 };
    buffer_printf(&line, "%zu mutant%s", count, text_plural(count));
    if (ranking->matrix->run.generated > count)
        buffer_printf(&line, " of %u", ranking->matrix->run.generated);
    for (int s = 0; s < STATUS_COUNT; s++)
        if (ranking->catches.status_counts[s] || s <= STATUS_SURVIVED)
            buffer_printf(&line, "%s %zu %s", s ? "," : ":", ranking->catches.status_counts[s],
                          status_name(s));
    return buffer_finish(&line, arena);
}

/* Source files, and others that tests execute, which hold no mutant. */
static const char *files_line(struct arena *arena, const struct matrix *matrix)
{
    struct bitset mutated = bitset_new(arena, matrix->files.count);
    struct bitset executed = bitset_new(arena, matrix->files.count);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        for (size_t i = 0;
             !matrix->mutants.items[m].rejection && i < matrix->mutants.items[m].edits.count; i++)
            bitset_add(mutated, matrix->mutants.items[m].edits.items[i].file);
    for (size_t i = 0; i < matrix->lines.count; i++)
        bitset_add(executed, matrix->lines.items[i].file);
    struct strings named = { 0 };
    size_t count = 0;
    for (size_t f = 0; f < matrix->files.count; f++)
        if (!bitset_has(mutated, f) &&
            (matrix->files.items[f].mutable || bitset_has(executed, f)) && ++count <= LISTED_FILES)
            LIST_PUSH(arena, &named, matrix->files.items[f].path);
    size_t edited = bitset_ids(arena, mutated).count;
    return arena_printf(arena, "%zu file%s mutated, %zu unmutated%s%s%s", edited,
                        text_plural(edited), count, count ? ": " : "",
                        strings_join(arena, named, ", "), count > LISTED_FILES ? ", ..." : "");
}

static const char *audit_line(struct arena *arena, const struct run_facts *run)
{
    if (!run->audited)
        return text_equal(run->engine, "reference") ? "audit: not needed by the reference engine"
                                                    : "audit: none";
    return arena_printf(arena, "audit: %u cell%s repeated in fresh processes, %s", run->audited,
                        text_plural(run->audited),
                        run->audit_disagreed
                            ? arena_printf(arena,
                                           "%u disagreed and were corrected; others may be "
                                           "wrong, so check with %s--engine reference",
                                           run->audit_disagreed,
                                           run->reused || run->serial ? "--fresh or " : "")
                            : "all agreed");
}

static const char *partial_line(struct arena *arena, const struct matrix *matrix)
{
    size_t done = 0, all = 0, cells = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct row *row = &matrix->mutants.items[m].row;
        all += !matrix->mutants.items[m].rejection;
        done += row->complete;
        cells += row->passed.count + row->cells.count;
    }
    if (matrix->run.imported)
        return "partial: the run stopped before its end";
    return arena_printf(
        arena,
        "partial: %zu cell%s ran, and %zu of %zu mutants met all their tests; '~' marks "
        "an estimate from random cells, and '+' a count so far; 'killrate run' %s goes on",
        cells, text_plural(cells), done, all,
        matrix->run.quick ? "without --quick" : "with the same options");
}

static void add_scope(struct arena *arena, const struct matrix *matrix, struct strings *lines)
{
    const struct run_facts *run = &matrix->run;
    size_t changed = 0;
    for (size_t t = 0; t < matrix->tests.count; t++)
        changed += !matrix->tests.items[t].unchanged;
    if (run->since)
        LIST_PUSH(arena, lines,
                  arena_printf(arena,
                               "since %s: only changed lines and %zu new or changed test%s were "
                               "measured, so no other test is condemned",
                               run->since, changed, text_plural(changed)));
    if (run->shards)
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "shard %u/%u: 'killrate merge' gives the verdicts",
                               run->shard, run->shards));
    struct strings machines = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const char *machine = matrix->mutants.items[m].row.machine;
        if (machine && !text_equal(machine, run->machine) && !strings_contain(machines, machine))
            LIST_PUSH(arena, &machines, machine);
    }
    if (machines.count)
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "some cells, but no costs, are from other hardware: %s",
                               strings_join(arena, machines, "; ")));
}

static void add_limits(struct arena *arena, const struct ranking *ranking, struct strings *lines)
{
    const struct matrix *matrix = ranking->matrix;
    size_t unknown = 0;
    for (size_t t = 0; t < matrix->tests.count; t++)
        unknown += ranking->catches.votes[t]
                       ? (matrix->run.finished ? ranking->ranks[t].evidence.unknown
                                               : ranking->ranks[t].evidence.no_result)
                       : 0;
    if (!matrix->run.finished)
        LIST_PUSH(arena, lines, partial_line(arena, matrix));
    add_scope(arena, matrix, lines);
    if (matrix->run.left_out && !matrix->run.since)
        LIST_PUSH(arena, lines,
                  "mutants were left out, so a test is a tautology only if none of them is in its "
                  "own code");
    if (unknown)
        LIST_PUSH(arena, lines,
                  arena_printf(arena,
                               "%zu cell%s unknown, and count%s neither for nor against a test",
                               unknown, unknown == 1 ? " is" : "s are", unknown == 1 ? "s" : ""));
    if (!matrix->run.isolated && !matrix->run.imported)
        LIST_PUSH(arena, lines, "cells were not isolated: tests ran only within the whole suite");
    if (!matrix->run.timed)
        LIST_PUSH(arena, lines,
                  "there are no durations, so tests are ranked by their count of kills");
}

static const char *next_line(struct arena *arena, const struct ranking *ranking)
{
    static const enum verdict urgent[] = { VERDICT_QUARANTINE, VERDICT_TAUTOLOGY, VERDICT_DEFER };
    for (size_t u = 0; u < COUNT_OF(urgent); u++)
        for (size_t i = 0; i < ranking->order.count; i++) {
            uint32_t t = ranking->order.items[i];
            if (ranking->ranks[t].judgement.verdict == urgent[u])
                return arena_printf(arena, "next: killrate why %s",
                                    shell_quote(arena, ranking->matrix->tests.items[t].id));
        }
    if (matrix_is_partial(ranking->matrix))
        return "next: killrate report -o report.html";
    return ranking->catches.status_counts[STATUS_SURVIVED] ? "next: killrate mutants --survived"
                                                           : "next: killrate rank --by added";
}

struct strings summary_lines(struct arena *arena, const struct ranking *ranking)
{
    const struct run_facts *run = &ranking->matrix->run;
    struct strings lines = { 0 };
    strings_add(arena, &lines, tests_line(arena, ranking), mutants_line(arena, ranking), NULL);
    if (run->imported) {
        LIST_PUSH(arena, &lines, arena_printf(arena, "imported from %s", run->runner));
    } else {
        const char *reused = run->reused ? arena_printf(arena, " and %u reused", run->reused) : "";
        strings_add(arena, &lines, files_line(arena, ranking->matrix), audit_line(arena, run),
                    arena_printf(arena, "%u measured%s in %s; stability and costs are from %s",
                                 run->measured, reused, text_duration(arena, run->wall_ms),
                                 run->machine),
                    NULL);
    }
    strings_extend(arena, &lines, history_lines(arena, ranking->matrix, &ranking->catches));
    add_limits(arena, ranking, &lines);
    LIST_PUSH(arena, &lines, next_line(arena, ranking));
    return lines;
}
