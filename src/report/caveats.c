#include "report/caveats.h"

#include <math.h>

#include "base/buffer.h"

struct mutated_files mutated_files_of(struct arena *arena, const struct matrix *matrix)
{
    struct bitset mutated = bitset_new(arena, matrix->files.count);
    struct bitset executed = bitset_new(arena, matrix->files.count);
    for (size_t m = 0; m < matrix->mutants.count; m++)
        for (size_t i = 0;
             !matrix->mutants.items[m].rejection && i < matrix->mutants.items[m].edits.count; i++)
            bitset_add(mutated, matrix->mutants.items[m].edits.items[i].file);
    for (size_t i = 0; i < matrix->lines.count; i++)
        bitset_add(executed, matrix->lines.items[i].file);
    struct mutated_files files = { 0 };
    for (size_t f = 0; f < matrix->files.count; f++)
        if (bitset_has(mutated, f))
            LIST_PUSH(arena, &files.with, matrix->files.items[f].path);
        else if (matrix->files.items[f].mutable || bitset_has(executed, f))
            LIST_PUSH(arena, &files.without, matrix->files.items[f].path);
    return files;
}

static const char *corpus_text(struct arena *arena, const struct ranking *ranking)
{
    const size_t *counts = ranking->catches.status_counts;
    size_t sound = catches_sound_mutants(&ranking->catches);
    struct buffer text = { 0 };
    buffer_printf(&text,
                  "Every result holds for %s and no further: a test without a kill may guard a "
                  "defect that none of them has.",
                  count_text(arena, sound, "mutant"));
    if (ranking->matrix->run.left_out)
        buffer_add_text(&text,
                        " A test is a tautology only if no mutant of its own code was left out.");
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
        return NULL;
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

/* Those that a partial run has not got to are among its doubts. */
static const char *unknown_text(struct arena *arena, const struct ranking *ranking)
{
    size_t unknown = 0;
    for (size_t t = 0; t < ranking->matrix->tests.count; t++) {
        struct evidence evidence = ranking->ranks[t].evidence;
        if (ranking->catches.votes[t])
            unknown += ranking->matrix->run.finished ? evidence.unknown : evidence.no_result;
    }
    return unknown ? arena_printf(
                         arena,
                         "The result of %s is unknown, and counts neither for nor against a test.",
                         count_text(arena, unknown, "cell"))
                   : NULL;
}

static const char *isolation_text(struct arena *arena, const struct ranking *ranking)
{
    (void)arena;
    return ranking->matrix->run.isolated || ranking->matrix->run.imported
               ? NULL
               : "The cells were not isolated: tests ran only within the whole suite, so one may "
                 "have changed another's result.";
}

static const char *hardware_text(struct arena *arena, const struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    struct strings machines = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const char *machine = matrix->mutants.items[m].row.machine;
        if (machine && !text_equal(machine, matrix->run.machine) &&
            !strings_contain(machines, machine))
            LIST_PUSH(arena, &machines, machine);
    }
    return machines.count
               ? arena_printf(arena, "Some cells, but no costs, are from other hardware: %s.",
                              strings_join(arena, machines, "; "))
               : NULL;
}

static struct statements caveats_of(struct arena *arena, const struct ranking *ranking, bool usual)
{
    static const struct {
        bool usual;
        const char *topic, *title;
        const char *(*text)(struct arena *arena, const struct ranking *ranking);
    } rows[] = {
        { true, "corpus", "The corpus", corpus_text },
        { true, "repeats", "The repeats", repeats_text },
        { true, "machine", "The machine", machine_text },
        { true, "audit", "The audit", audit_text },
        { false, "unknown", "Unknown", unknown_text },
        { false, "isolation", "Isolation", isolation_text },
        { false, "hardware", "Hardware", hardware_text },
    };
    struct statements caveats = { 0 };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *text = rows[i].usual == usual ? rows[i].text(arena, ranking) : NULL;
        if (text)
            LIST_PUSH(arena, &caveats, (struct statement){ rows[i].topic, rows[i].title, text });
    }
    return caveats;
}

struct statements caveats_usual(struct arena *arena, const struct ranking *ranking)
{
    return caveats_of(arena, ranking, true);
}

struct statements caveats_unusual(struct arena *arena, const struct ranking *ranking)
{
    return caveats_of(arena, ranking, false);
}
