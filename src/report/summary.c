#include "report/summary.h"

#include "base/buffer.h"
#include "base/shell.h"
#include "report/caveats.h"
#include "report/history_lines.h"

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

static const char *files_line(struct arena *arena, const struct matrix *matrix)
{
    struct mutated_files files = mutated_files_of(arena, matrix);
    return arena_printf(arena, "%zu file%s mutated, %zu unmutated%s%s", files.with.count,
                        text_plural(files.with.count), files.without.count,
                        files.without.count ? ": " : "", list_text(arena, files.without));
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

static void add_limits(struct arena *arena, const struct ranking *ranking, struct doubts doubts,
                       struct strings *lines)
{
    for (const struct statement *doubt = doubts.all.items; doubts.all.count--; doubt++)
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "%s: %s. %s", doubt->topic, doubt->title, doubt->text));
    struct statements caveats = caveats_unusual(arena, ranking);
    for (const struct statement *caveat = caveats.items; caveats.count--; caveat++)
        LIST_PUSH(arena, lines, arena_printf(arena, "%s: %s", caveat->topic, caveat->text));
    if (doubts.objection.cause)
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "demote no test yet: %s", doubts.objection.cause));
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

struct strings summary_lines(struct arena *arena, const struct ranking *ranking,
                             struct doubts doubts)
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
    add_limits(arena, ranking, doubts, &lines);
    LIST_PUSH(arena, &lines,
              doubts.objection.cause ? arena_printf(arena, "next: %s", doubts.objection.command)
                                     : next_line(arena, ranking));
    return lines;
}
