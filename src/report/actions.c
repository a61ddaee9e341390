#include "report/actions.h"

#include <string.h>

#include "base/shell.h"

/* Where the tests that leave the gate go. */
static const char *moves_text(struct arena *arena, const struct proposal *proposal)
{
    static const char *const verbs[PLACEMENT_COUNT] = { [PLACEMENT_NIGHTLY] = "nightly",
                                                        [PLACEMENT_ATTIC] = "in the attic",
                                                        [PLACEMENT_FROZEN] = "frozen" };
    struct strings parts = { 0 };
    for (enum placement placement = PLACEMENT_NIGHTLY; placement < PLACEMENT_COUNT; placement++)
        if (proposal->counts[placement])
            LIST_PUSH(arena, &parts,
                      arena_printf(arena, "%s %s", number_text(arena, proposal->counts[placement]),
                                   verbs[placement]));
    return arena_printf(arena, "Takes the other tests out of the gate: %s. None is deleted.",
                        strings_join(arena, parts, ", "));
}

static void add_step(struct arena *arena, struct statements *steps, const char *topic,
                     const char *command, const char *options, const char *text)
{
    LIST_PUSH(arena, steps,
              (struct statement){ topic, arena_printf(arena, "%s%s", command, options), text });
}

struct statements actions_steps(struct arena *arena, const struct assessment *assessment)
{
    struct objection objection = assessment->doubts.objection;
    const struct matrix *matrix = assessment->ranking->matrix;
    const char *options =
        arena_printf(arena, "%s%s", assessment->verdict_option, assessment->store_option);
    struct statements steps = { 0 };
    if (objection.cause) {
        /* The store of a shard must not become that of the whole. */
        add_step(arena, &steps, "measure", objection.command,
                 matrix->run.shards > 1 ? "" : assessment->store_option, objection.effect);
        return steps;
    }
    if (!assessment->proposal->choice.tests.count) {
        add_step(arena, &steps, "report", "killrate report --budget 100% -o report.html", options,
                 "Tries a larger budget.");
        return steps;
    }
    if (!assessment_proposes(assessment)) {
        add_step(arena, &steps, "rank", "killrate rank --all", options,
                 "Gives the reason of each UNMEASURED test. Mend those, and measure again.");
        return steps;
    }
    const char *budget = strchr(assessment->budget, ' ') ? shell_quote(arena, assessment->budget)
                                                         : assessment->budget;
    add_step(arena, &steps, "select",
             arena_printf(arena, "killrate select --budget %s -o keep.txt", budget), options,
             "Chooses the gate's tests, and writes them to a list.");
    if (matrix_is_partial(matrix))
        add_step(arena, &steps, "prove",
                 "killrate prove --quick --keep-list keep.txt --max-time 10x",
                 assessment->store_option,
                 "Measures what the list misses. Go on only if you accept that.");
    add_step(arena, &steps, "apply", "killrate apply --keep-list keep.txt", options,
             moves_text(arena, assessment->proposal));
    add_step(arena, &steps, "gate", "killrate gate", "",
             "Runs the gate. With --nightly it runs the demoted tests too.");
    return steps;
}

/* What becomes of the tests with that verdict, which by itself sends them `away`. */
static const char *fate_text(struct arena *arena, const struct assessment *assessment,
                             enum verdict verdict, const char *away)
{
    const struct ranking *ranking = assessment->ranking;
    size_t all = ranking->verdict_counts[verdict], kept = 0;
    if (assessment->doubts.objection.cause || !assessment->proposal->choice.tests.count)
        return "This run is no grounds to demote any.";
    for (size_t i = 0; i < assessment->proposal->gate.count; i++)
        kept += ranking->ranks[assessment->proposal->gate.items[i]].judgement.verdict == verdict;
    if (kept == all)
        return arena_printf(arena, "The gate still needs %s.", all == 1 ? "it" : "them");
    if (!kept)
        return arena_printf(arena, "%s %s.", all == 1 ? "It goes" : "They go", away);
    return arena_printf(arena, "The gate still needs %s; the rest go %s.", number_text(arena, kept),
                        away);
}

struct statements actions_needed(struct arena *arena, const struct assessment *assessment,
                                 const struct survivors *survivors)
{
    const struct ranking *ranking = assessment->ranking;
    const size_t *verdicts = ranking->verdict_counts;
    size_t expired = 0, strays = 0, frozen = 0;
    for (size_t i = 0; i < assessment->ledger.freezes.count; i++) {
        const struct freeze *freeze = &assessment->ledger.freezes.items[i];
        bool is_stray = map_get(&ranking->matrix->test_ids, freeze->test) == NOT_FOUND;
        expired += freeze->expired;
        strays += is_stray;
        frozen += !freeze->expired && !is_stray;
    }
    size_t ordered = 0;
    for (size_t t = 0; t < ranking->order.count; t++)
        ordered += text_equal(ranking->ranks[t].judgement.reason, "order-dependent");
    size_t tied = assessment_tied_tests(assessment);
    const struct {
        size_t count;
        const char *topic, *noun, *state, *text;
    } rows[] = {
        { ranking->catches.status_counts[STATUS_INVALID], "limits", "mutant", "invalid",
          "Not measured. 'killrate mutants' says what to mend." },
        { expired, "freezes", "freeze", "expired",
          "The gate fails until you fix the test and lift the freeze, or renew it." },
        { strays, "freezes", "freeze", "without a test",
          "This run has no test of that name. Correct the name, or lift the freeze." },
        { verdicts[VERDICT_QUARANTINE] - frozen, "QUARANTINE", "test", "red on clean code",
          "Fix, or freeze with an owner and an expiry. Never retry." },
        { tied ? ordered : 0, "order-dependent", "test", "failing when run alone",
          arena_printf(arena,
                       "The gate must keep the tests that run before them. Make them independent, "
                       "and up to %s more can leave it.",
                       number_text(arena, tied)) },
        { verdicts[VERDICT_TAUTOLOGY], "TAUTOLOGY", "test", "without a kill",
          arena_printf(arena, "No check fired on the mutants tried, so add one. %s",
                       fate_text(arena, assessment, VERDICT_TAUTOLOGY,
                                 "to the attic, which runs only nightly")) },
        { verdicts[VERDICT_DEFER], "DEFER", "test", "over budget",
          arena_printf(arena, "Useful, but slower than %s. %s",
                       text_duration(arena, ranking->budget_ms),
                       fate_text(arena, assessment, VERDICT_DEFER, "to the nightly run")) },
        { survivors->counts[SURVIVOR_UNNOTICED], "survivors", "mutant", "survived",
          "No test noticed the change. Add a check where it matters." },
        { survivors->counts[SURVIVOR_FROZEN], "frozen", "mutant", "uncaught during a freeze",
          "Only a frozen test catches it. Fix that test, and lift its freeze." },
        { survivors->counts[SURVIVOR_UNREACHED], "unreached", "mutant", "unreached",
          "No test executes that code. Write one, or remove the code." },
        { verdicts[VERDICT_UNMEASURED], "UNMEASURED", "test", "unmeasured",
          "The run says too little here, so none is demoted. Each has its reason." },
    };
    struct statements actions = { 0 };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].count)
            LIST_PUSH(
                arena, &actions,
                (struct statement){ rows[i].topic,
                                    arena_printf(arena, "%s %s",
                                                 count_text(arena, rows[i].count, rows[i].noun),
                                                 rows[i].state),
                                    rows[i].text });
    return actions;
}
