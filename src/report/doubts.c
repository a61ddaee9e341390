#include "report/doubts.h"

#include "base/buffer.h"
#include "report/caveats.h"

struct doubting {
    struct arena *arena;
    const struct ranking *ranking;
    const struct matrix *matrix;
    const struct run_facts *run;
    struct doubts doubts;
};

static void add(struct doubting *doubting, const char *topic, const char *title, const char *text)
{
    LIST_PUSH(doubting->arena, &doubting->doubts.all, (struct statement){ topic, title, text });
}

/* The first objection stands. */
static void object(struct doubting *doubting, const char *cause, const char *command,
                   const char *effect)
{
    if (!doubting->doubts.objection.cause)
        doubting->doubts.objection = (struct objection){ cause, command, effect };
}

static void doubt_stale(struct doubting *doubting, struct strings changed)
{
    if (!changed.count)
        return;
    add(doubting, "stale", "The results are stale",
        arena_printf(doubting->arena, "Changed since the run: %s.",
                     list_text(doubting->arena, changed)));
    object(doubting, "the code has changed since it was measured",
           doubting->run->quick ? "killrate run --quick" : "killrate run",
           "Measures again, and reuses what still holds. Add the options that you gave before.");
}

static void doubt_shard(struct doubting *doubting)
{
    struct arena *arena = doubting->arena;
    const struct run_facts *run = doubting->run;
    if (run->shards < 2)
        return;
    add(doubting, "shard", arena_printf(arena, "Shard %u of %u", run->shard, run->shards),
        arena_printf(arena, "It holds %s of %s. 'killrate merge' gives the verdicts.",
                     number_text(arena, doubting->matrix->mutants.count),
                     count_text(arena, run->generated, "mutant")));
    object(doubting, "this is only one shard of a run", "killrate merge shard-*.db",
           "Joins the shards. Name the stores of all of them.");
}

static void doubt_since(struct doubting *doubting)
{
    struct arena *arena = doubting->arena;
    const char *since = doubting->run->since;
    size_t changed = 0;
    if (!since)
        return;
    for (size_t t = 0; t < doubting->matrix->tests.count; t++)
        changed += !doubting->matrix->tests.items[t].unchanged;
    add(doubting, "since", arena_printf(arena, "Only the changes since %s", since),
        arena_printf(arena, "The run measured changed lines and %s, so it condemns no other test.",
                     count_text(arena, changed, "new or changed test")));
    object(doubting, "only changed code was measured", "killrate run --quick",
           "Measures the whole project, from which a gate can be chosen.");
}

/* Where the mutants are, and which source files that the tests run have none. */
static const char *extent_text(struct arena *arena, const struct matrix *matrix)
{
    struct mutated_files files = mutated_files_of(arena, matrix);
    struct strings classes = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        strings_add(arena, &classes, matrix->mutants.items[m].class, NULL);
    strings_sort(&classes);
    struct buffer text = { 0 };
    buffer_printf(&text, "Files with mutants: %s.", list_text(arena, files.with));
    if (files.without.count)
        buffer_printf(&text, " Files without: %s.", list_text(arena, files.without));
    if (classes.count)
        buffer_printf(&text, " Defect classes tried: %s.", list_text(arena, classes));
    return buffer_finish(&text, arena);
}

static void doubt_left_out(struct doubting *doubting)
{
    struct arena *arena = doubting->arena;
    const struct run_facts *run = doubting->run;
    size_t count = doubting->matrix->mutants.count;
    const char *command = "killrate run --quick";
    if (run->generated > count && run->shards < 2) {
        const char *part = arena_printf(arena, "%s of %s", number_text(arena, count),
                                        count_text(arena, run->generated, "mutant"));
        add(doubting, "sample", arena_printf(arena, "Only %s", part),
            "The others were left out by --sample or --only, and any test may be the one that "
            "catches them.");
        object(doubting, arena_printf(arena, "the run tried only %s", part), command,
               "Without --sample and --only, it judges each test by all of the code that it runs.");
    } else if (run->left_out) {
        add(doubting, "left-out", "Mutants were left out",
            arena_printf(arena,
                         "The run was narrowed, as by --source, --exclude or --operators. %s",
                         extent_text(arena, doubting->matrix)));
        if (count < SMALL_CORPUS)
            object(doubting,
                   arena_printf(arena, "the run was narrowed to %s",
                                count_text(arena, count, "mutant")),
                   command, "Without those options, it judges each test by all of the code.");
    }
}

static void doubt_partial(struct doubting *doubting)
{
    struct arena *arena = doubting->arena;
    const struct ranking *ranking = doubting->ranking;
    size_t tests = ranking->order.count, judged = tests, whole = 0;
    if (doubting->run->finished)
        return;
    for (size_t t = 0; t < doubting->matrix->tests.count; t++) {
        const char *reason = ranking->ranks[t].judgement.reason;
        judged -= text_equal(reason, "incomplete") || text_equal(reason, "skipped");
        tests -= text_equal(reason, "skipped");
    }
    for (size_t m = 0; m < doubting->matrix->mutants.count; m++)
        whole += doubting->matrix->mutants.items[m].row.complete;
    const char *verdicts = arena_printf(arena, "%s of %s", number_text(arena, judged),
                                        count_text(arena, tests, "test"));
    add(doubting, "partial", doubting->run->quick ? "A quick run" : "The run stopped early",
        arena_printf(arena,
                     "It judged %s. Other figures are estimates (~) or counts so far (+), since %s "
                     "of %s met all their tests. 'killrate run' %s makes them exact.",
                     verdicts,
                     whole ? arena_printf(arena, "only %s", number_text(arena, whole)) : "none",
                     count_text(arena, catches_sound_mutants(&ranking->catches), "mutant"),
                     doubting->run->quick ? "without --quick" : "with the same options"));
    if (judged * 2 < tests)
        object(doubting, arena_printf(arena, "the run judged only %s", verdicts),
               "killrate run --quick", "Goes on where the run stopped, and judges more tests.");
}

static void doubt_results(struct doubting *doubting)
{
    const struct run_facts *run = doubting->run;
    if (run->audit_disagreed)
        add(doubting, "disagreement", "The audit found wrong results",
            "Others may be wrong too, so check with --engine reference.");
    if (!doubting->ranking->tells_kills)
        add(doubting, "kinds", "Crashes count as kills",
            "The imported report does not tell a failed check from a crash, so a test that checks "
            "nothing may still be KEEP.");
    if (!run->timed)
        add(doubting, "untimed", "There are no durations",
            "Tests are ranked by their count of kills, and nothing is known of their time.");
}

struct doubts doubts_of(struct arena *arena, const struct ranking *ranking, struct strings changed)
{
    struct doubting doubting = {
        .arena = arena, .ranking = ranking, .matrix = ranking->matrix, .run = &ranking->matrix->run
    };
    doubt_stale(&doubting, changed);
    doubt_shard(&doubting);
    doubt_since(&doubting);
    doubt_left_out(&doubting);
    doubt_partial(&doubting);
    doubt_results(&doubting);
    if (!ranking->catches.status_counts[STATUS_CAUGHT])
        object(&doubting, "no test is known to catch a mutant", "killrate mutants --survived",
               "Lists the mutants that the tests miss.");
    return doubting.doubts;
}
