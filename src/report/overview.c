#include "report/overview.h"

#include "report/caveats.h"

/* A share of fewer mutants is mostly luck. */
enum { FEWEST_HELD_OUT = 20 };

/* Only all reads 100%, and only none 0%. */
static const char *percent(struct arena *arena, double share)
{
    if (share > 0.99 && share < 1 - 1e-9)
        return "99%";
    return share > 0 && share < 0.01 ? "under 1%" : arena_printf(arena, "%.0f%%", share * 100);
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, text_plural(count));
}

static void add_suite(struct arena *arena, struct overview *overview)
{
    const struct ranking *ranking = overview->ranking;
    const size_t *counts = ranking->catches.status_counts;
    size_t voters = overview->selector->targets->voters.count;
    size_t sound =
        ranking->matrix->mutants.count - counts[STATUS_UNVIABLE] - counts[STATUS_INVALID];
    const char *tests = counted(arena, voters, "test");
    const char *others =
        voters < ranking->order.count
            ? arena_printf(arena, " Left out: %zu without a vote.", ranking->order.count - voters)
            : "";
    struct statement cost = { "The suite costs", tests,
                              arena_printf(arena, "The matrix has no durations.%s", others) };
    if (ranking->matrix->run.timed) {
        cost.title = text_duration(arena, selector_suite_cost(overview->selector));
        cost.text = arena_printf(arena, "%s and their set-up, without the runner's start.%s", tests,
                                 others);
    }
    LIST_PUSH(arena, &overview->figures, cost);
    LIST_PUSH(arena, &overview->figures,
              (struct statement){
                  "The suite catches",
                  !sound ? "-"
                  : matrix_is_partial(ranking->matrix) && counts[STATUS_UNKNOWN]
                      ? "not known"
                      : percent(arena, (double)counts[STATUS_CAUGHT] / (double)sound),
                  arena_printf(arena, "%zu of %s; %zu survived, %zu unreached, %zu unknown.",
                               counts[STATUS_CAUGHT], counted(arena, sound, "mutant"),
                               counts[STATUS_SURVIVED], counts[STATUS_UNREACHED],
                               counts[STATUS_UNKNOWN]) });
}

/* The gate is judged on mutants that its choice did not see, or not at all. */
static void add_gate_yield(struct arena *arena, struct overview *overview, const struct goal *goal,
                           const char *gate)
{
    struct holdout sites = holdout_measure(overview->selector, goal, SPLIT_SITE);
    struct statement yield = { "A gate would catch", "not known",
                               "Too few mutants are caught to test a choice on held-out ones." };
    overview->headline = arena_printf(arena, "%s cannot be judged on so few mutants.", gate);
    if (matrix_is_partial(overview->ranking->matrix)) {
        yield.text = "The cells so far are no fair sample. 'killrate prove --quick' measures what "
                     "a list loses.";
        overview->headline = arena_printf(arena, "%s cannot be judged on the cells so far.", gate);
    } else if (sites.folds && sites.all.mutants >= FEWEST_HELD_OUT) {
        struct holdout functions = holdout_measure(overview->selector, goal, SPLIT_FUNCTION);
        const char *random = percent(arena, sites.all.random.mean);
        const char *harsher =
            functions.folds
                ? arena_printf(arena, " With whole functions held out: %s (random: %s).",
                               percent(arena, functions.all.caught[METHOD_OURS]),
                               percent(arena, functions.all.random.mean))
                : "";
        yield.title = percent(arena, sites.all.caught[METHOD_OURS]);
        yield.text = arena_printf(
            arena, "Of the suite's catches, on held-out mutants (random: %s).%s", random, harsher);
        overview->headline = arena_printf(
            arena, "%s would catch about %s of what the suite does; random tests would catch %s.%s",
            gate, yield.title, random,
            sites.all.caught[METHOD_OURS] > sites.all.random.high ? ""
                                                                  : " It does not beat chance.");
    }
    LIST_PUSH(arena, &overview->figures, yield);
}

static void add_gate(struct arena *arena, struct overview *overview, const struct goal *goal)
{
    const struct selector *selector = overview->selector;
    if (!overview->ranking->catches.status_counts[STATUS_CAUGHT]) {
        overview->headline = "No test is known to catch a mutant, so no gate can be chosen.";
        return;
    }
    bool timed = overview->ranking->matrix->run.timed;
    struct ids tests = select_tests(arena, selector, goal, NULL).tests;
    const char *budget =
        timed ? text_duration(arena, goal->limit) : counted(arena, (size_t)goal->limit, "test");
    if (!tests.count) {
        overview->headline = arena_printf(
            arena, "No test fits a gate of %s. Give the report a larger --budget.", budget);
        return;
    }
    double cost = prices_total(&selector->time, tests), whole = selector_suite_cost(selector);
    const char *size = counted(arena, tests.count, "test");
    const char *share = percent(arena, whole > 0 ? cost / whole : 1);
    LIST_PUSH(arena, &overview->figures,
              (struct statement){ "A gate would cost", timed ? text_duration(arena, cost) : size,
                                  arena_printf(arena, "%s, %s of the suite, for a budget of %s.",
                                               size, share, budget) });
    add_gate_yield(arena, overview, goal,
                   arena_printf(arena, "A gate of %s, at %s of the suite's %s,", size, share,
                                timed ? "time" : "size"));
}

static void add_actions(struct arena *arena, struct overview *overview)
{
    const struct ranking *ranking = overview->ranking;
    const size_t *verdicts = ranking->verdict_counts, *statuses = ranking->catches.status_counts;
    size_t expired = 0, frozen = 0;
    for (size_t i = 0; i < overview->ledger->freezes.count; i++)
        expired += overview->ledger->freezes.items[i].expired;
    for (size_t t = 0; t < ranking->matrix->tests.count; t++)
        frozen += ranking->matrix->tests.items[t].frozen;
    const struct {
        size_t count;
        const char *topic, *noun, *state, *text;
    } actions[] = {
        { statuses[STATUS_INVALID], "limits", "mutant", "invalid",
          "Not measured. 'killrate mutants' says what to mend." },
        { expired, "freezes", "freeze", "expired",
          "Fix the test and lift the freeze, or renew it." },
        { verdicts[VERDICT_QUARANTINE] - frozen, "QUARANTINE", "test", "red on clean code",
          "Fix, or freeze with an owner and an expiry. Never retry." },
        { verdicts[VERDICT_TAUTOLOGY], "TAUTOLOGY", "test", "without a kill",
          "No check fired on any mutant. Strengthen, or move to the attic." },
        { verdicts[VERDICT_DEFER], "DEFER", "test", "over budget",
          arena_printf(arena, "Useful, but dearer than %s. Run nightly.",
                       text_duration(arena, ranking->budget_ms)) },
        { statuses[STATUS_SURVIVED], "survivors", "mutant", "survived",
          "No test noticed the change. Add a check where it matters." },
        { statuses[STATUS_UNREACHED], "survivors", "mutant", "unreached",
          "No test executes that code. Write one, or remove the code." },
        { verdicts[VERDICT_UNMEASURED], "UNMEASURED", "test", "unmeasured",
          "The run says too little here. Leave in the gate, and see each reason." },
    };
    for (size_t i = 0; i < COUNT_OF(actions); i++)
        if (actions[i].count)
            LIST_PUSH(
                arena, &overview->actions,
                (struct statement){ actions[i].topic,
                                    arena_printf(arena, "%s %s",
                                                 counted(arena, actions[i].count, actions[i].noun),
                                                 actions[i].state),
                                    actions[i].text });
}

struct overview *overview_new(struct arena *arena, const struct ranking *ranking,
                              const struct selector *selector, const struct goal *goal,
                              const struct ledger *ledger)
{
    struct overview *overview = ARENA_NEW(arena, struct overview);
    *overview = (struct overview){ .ranking = ranking,
                                   .selector = selector,
                                   .ledger = ledger,
                                   .gate_budget = goal->limit,
                                   .limits = caveats_of(arena, ranking) };
    add_suite(arena, overview);
    add_gate(arena, overview, goal);
    add_actions(arena, overview);
    const char *doubt = caveats_doubt(ranking);
    if (doubt)
        overview->headline = arena_printf(arena, "%s %s", doubt, overview->headline);
    return overview;
}

static void put_statements(struct json_writer *out, const char *key, struct statements statements)
{
    json_open(out, key, '[');
    for (size_t i = 0; i < statements.count; i++) {
        json_open(out, NULL, '{');
        json_put_text(out, "topic", statements.items[i].topic);
        json_put_text(out, "title", statements.items[i].title);
        json_put_text(out, "text", statements.items[i].text);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void overview_json(struct json_writer *out, const struct overview *overview)
{
    json_put_text(out, "headline", overview->headline);
    put_statements(out, "figures", overview->figures);
    put_statements(out, "actions", overview->actions);
    put_statements(out, "limits", overview->limits);
}
