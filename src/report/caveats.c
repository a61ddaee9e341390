#include "report/caveats.h"

#include <math.h>

#include "base/buffer.h"

enum { SMALL_CORPUS = 200 };

static const char *corpus_text(struct arena *arena, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    const size_t *counts = ranking->catches.status_counts;
    size_t sound = matrix->mutants.count - counts[STATUS_UNVIABLE] - counts[STATUS_INVALID];
    struct buffer text = { 0 };
    buffer_printf(&text, "Every result holds for these %zu mutant%s and no further", sound,
                  text_plural(sound));
    buffer_add_text(&text, ": a test without a kill may guard a defect that none of them has.");
    if (matrix->run.generated > matrix->mutants.count)
        buffer_printf(&text, " They were taken from %u.", matrix->run.generated);
    if (matrix->run.since)
        buffer_printf(&text, " They lie only in lines changed since %s.", matrix->run.since);
    else if (matrix->run.narrowed || matrix->run.left_out)
        buffer_add_text(&text, " They cover only a part of the code.");
    if (sound < SMALL_CORPUS)
        buffer_printf(&text, " With under %d, good tests often look like tautologies.",
                      SMALL_CORPUS);
    if (counts[STATUS_UNVIABLE] || counts[STATUS_INVALID])
        buffer_printf(&text, " Left out: %zu unviable and %zu invalid.", counts[STATUS_UNVIABLE],
                      counts[STATUS_INVALID]);
    return buffer_finish(&text, arena);
}

static const char *repeats_text(struct arena *arena, const struct ranking *ranking)
{
    const struct run_facts *run = &ranking->matrix->run;
    if (run->imported || !run->repeats)
        return "No clean runs are recorded, so a flaky test's failures count as catches.";
    uint32_t repeats = run->repeats;
    for (size_t t = 0; !run->finished && t < ranking->matrix->tests.count; t++) {
        struct tally alone = ranking->matrix->tests.items[t].alone,
                     suite = ranking->matrix->tests.items[t].suite;
        uint32_t runs = alone.passed + alone.failed + alone.skipped + suite.passed + suite.failed +
                        suite.skipped;
        repeats = runs && runs < repeats ? runs : repeats;
    }
    return arena_printf(arena,
                        "Each test ran %u time%s on clean code. That sees a test which fails one "
                        "run in ten %.0f%% of the time, and one run in a hundred %.0f%%.",
                        repeats, text_plural(repeats), 100 - 100 * pow(0.9, repeats),
                        100 - 100 * pow(0.99, repeats));
}

static const char *machine_text(struct arena *arena, const struct ranking *ranking)
{
    const struct run_facts *run = &ranking->matrix->run;
    if (!run->timed)
        return "There are no durations, so tests are ranked by their count of kills.";
    if (run->imported)
        return "Costs come from the imported file, which does not name its machine.";
    return arena_printf(arena, "Costs compare only within this run, with %u job%s on %s.",
                        run->jobs, text_plural(run->jobs), run->machine);
}

static const char *audit_text(struct arena *arena, const struct ranking *ranking)
{
    const struct run_facts *run = &ranking->matrix->run;
    if (run->imported)
        return arena_printf(arena, "Imported from %s: killrate checked no cell.", run->runner);
    if (!run->audited)
        return text_equal(run->engine, "reference")
                   ? "The reference engine takes no shortcuts, so it needs no audit."
                   : "No cell was repeated in a fresh process to check the engine's shortcuts.";
    return arena_printf(arena, "Cells repeated in fresh processes: %u. %s", run->audited,
                        run->audit_disagreed
                            ? arena_printf(arena,
                                           "%u disagreed and were corrected. Others may be wrong, "
                                           "so check with --engine reference.",
                                           run->audit_disagreed)
                            : "All agreed.");
}

static const char *unknown_text(struct arena *arena, const struct ranking *ranking)
{
    size_t unknown = 0;
    for (size_t t = 0; t < ranking->matrix->tests.count; t++)
        unknown += ranking->catches.votes[t] ? ranking->ranks[t].evidence.unknown : 0;
    return unknown ? arena_printf(arena,
                                  "Cells without a result: %zu. They count neither for nor "
                                  "against a test.",
                                  unknown)
                   : NULL;
}

static const char *isolation_text(struct arena *arena, const struct ranking *ranking)
{
    (void)arena;
    return ranking->matrix->run.isolated || ranking->matrix->run.imported
               ? NULL
               : "Tests ran only within the whole suite, so one may have changed another's result.";
}

struct statements caveats_of(struct arena *arena, const struct ranking *ranking)
{
    static const struct {
        const char *topic, *title;
        const char *(*text)(struct arena *arena, const struct ranking *ranking);
    } rows[] = {
        { "corpus", "The corpus", corpus_text },    { "repeats", "The repeats", repeats_text },
        { "machine", "The machine", machine_text }, { "audit", "The audit", audit_text },
        { "unknown", "Unknown", unknown_text },     { "isolation", "Isolation", isolation_text },
    };
    struct statements caveats = { 0 };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *text = rows[i].text(arena, ranking);
        if (text)
            LIST_PUSH(arena, &caveats, (struct statement){ rows[i].topic, rows[i].title, text });
    }
    return caveats;
}

const char *caveats_doubt(const struct ranking *ranking)
{
    if (!ranking->matrix->run.finished)
        return "The run is partial, so its rates are estimates and its counts are those so far.";
    if (ranking->matrix->run.shards)
        return "This is one shard of a run.";
    if (ranking->matrix->run.since)
        return "Only changed lines were measured.";
    return ranking->matrix->run.audit_disagreed ? "The audit found wrong cells." : NULL;
}
