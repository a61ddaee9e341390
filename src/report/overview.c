#include "report/overview.h"

#include <math.h>

#include "analysis/gate_estimate.h"
#include "analysis/holdout.h"
#include "base/buffer.h"
#include "report/actions.h"
#include "report/caveats.h"

/* A share of fewer mutants is mostly luck. */
enum { FEWEST_HELD_OUT = 20 };
/* A wider range is no answer. */
#define WIDEST_RANGE 0.5

static const struct statement words[] = {
    { "mutant", "Mutant",
      "A copy of your code with one small defect planted in it. A good test fails on it." },
    { "gate", "Gate", "The tests that run on every change. Demoted tests run only nightly." },
    { "attic", "Attic",
      "The list of demoted tests that showed no check of their own. No test is deleted." },
    { "kill", "Catch and kill",
      "A catch is any failure on a mutant, even a crash. A kill is a catch by one of the test's "
      "own checks. A unique catch is one that no other test has." },
    { "verdict", "Verdicts",
      "KEEP kills mutants, DEFER does so but is slow, and TAUTOLOGY kills none. UNMEASURED could "
      "not be judged. QUARANTINE is frozen, or fails on clean code." },
    { "blunt", "Blunt mutant",
      "One that empties a function or makes it return null. Almost any test notices that, so "
      "catching it is no kill." },
    { "cell", "Cell", "The result of one test on one mutant." },
    { "vote", "Vote",
      "A test has a vote if its catches count. A flaky, broken, frozen or order-dependent test has "
      "none." },
    { "held-out", "Held-out mutants",
      "Mutants that were hidden while tests were chosen. They stand for tomorrow's bugs." },
    { "freeze", "Freeze",
      "A file that takes a flaky test out of the gate until a set day, and names its owner." },
};

static void add_figure(struct arena *arena, struct overview *overview, const char *topic,
                       const char *title, const char *text)
{
    LIST_PUSH(arena, &overview->figures, (struct statement){ topic, title, text });
}

static void add_suite_cost(struct arena *arena, struct overview *overview)
{
    const struct proposal *proposal = overview->assessment->proposal;
    const struct matrix *matrix = proposal->ranking->matrix;
    const char *tests = count_text(arena, matrix->tests.count, "test");
    const char *text = proposal->startup_ms
                           ? arena_printf(arena, "%s, with %s of start-up that any run pays.",
                                          tests, text_duration(arena, proposal->startup_ms))
                           : arena_printf(arena, "%s, without the runner's start-up.", tests);
    if (matrix->run.timed)
        add_figure(arena, overview, "The suite costs", text_duration(arena, proposal->suite_ms),
                   text);
    else
        add_figure(arena, overview, "The suite costs", tests, "Their time is not known.");
}

static const char *range_text(struct arena *arena, struct range range)
{
    const char *low = percent_text(arena, range.low), *high = percent_text(arena, range.high);
    return text_equal(low, high) ? low : arena_printf(arena, "%s to %s", low, high);
}

static void add_suite_catches(struct arena *arena, struct overview *overview)
{
    const struct ranking *ranking = overview->assessment->ranking;
    const size_t *counts = ranking->catches.status_counts;
    size_t sound = catches_sound_mutants(&ranking->catches);
    if (!sound) {
        add_figure(arena, overview, "The suite catches", "-", "No mutant could be measured.");
        return;
    }
    struct caught_share share = estimate_caught(ranking->matrix, &ranking->catches);
    const char *title = range_text(arena, share.bounds);
    struct buffer text = { 0 };
    if (share.drawn) {
        title = arena_printf(arena, "about %s", percent_text(arena, share.estimate));
        buffer_printf(&text, "The 95%% range is %s, from %s drawn at random. ",
                      range_text(arena, share.range), count_text(arena, share.drawn, "mutant"));
    } else if (share.bounds.high - share.bounds.low > WIDEST_RANGE) {
        title = "not known";
    }
    buffer_printf(&text, "%s%s of %s; %s survived, %s unreached",
                  matrix_is_partial(ranking->matrix) ? "So far " : "",
                  number_text(arena, counts[STATUS_CAUGHT]), count_text(arena, sound, "mutant"),
                  number_text(arena, counts[STATUS_SURVIVED]),
                  number_text(arena, counts[STATUS_UNREACHED]));
    if (counts[STATUS_UNKNOWN])
        buffer_printf(&text, ", %s unknown", number_text(arena, counts[STATUS_UNKNOWN]));
    buffer_add_char(&text, '.');
    if (share.unattributed)
        buffer_printf(&text, " Of the unknown, the report has %s as caught, but names no test.",
                      number_text(arena, share.unattributed));
    add_figure(arena, overview, "The suite catches", title, buffer_finish(&text, arena));
}

/* Returns the first sentence of the headline. */
static const char *add_gate_cost(struct arena *arena, struct overview *overview)
{
    const struct proposal *proposal = overview->assessment->proposal;
    const struct matrix *matrix = proposal->ranking->matrix;
    const char *size = count_text(arena, proposal->gate.count, "test");
    struct buffer text = { 0 };
    buffer_add_text(&text, size);
    if (proposal->counts[PLACEMENT_STAYS])
        buffer_printf(&text, ", of which %s must stay in any case",
                      number_text(arena, proposal->counts[PLACEMENT_STAYS]));
    buffer_printf(&text, ". It leaves out %s",
                  count_text(arena, matrix->tests.count - proposal->gate.count, "test"));
    if (matrix->run.timed)
        buffer_printf(&text, ", which saves %s a run",
                      text_duration(arena, fmax(0, proposal->suite_ms - proposal->gate_ms)));
    buffer_add_char(&text, '.');
    const char *time = text_duration(arena, proposal->gate_ms);
    add_figure(arena, overview, "A gate would cost", matrix->run.timed ? time : size,
               buffer_finish(&text, arena));
    return matrix->run.timed
               ? arena_printf(arena, "A gate of %s would take about %s instead of %s.", size, time,
                              text_duration(arena, proposal->suite_ms))
               : arena_printf(arena, "A gate would run %s instead of %s.", size,
                              number_text(arena, matrix->tests.count));
}

static const char *scope_text(const struct overview *overview)
{
    return overview->assessment->ranking->matrix->run.left_out ? " among the mutants tried" : "";
}

/* These three return the second sentence of the headline. */
static const char *add_estimated_yield(struct arena *arena, struct overview *overview,
                                       struct gate_estimate estimate)
{
    const char *range = range_text(arena, estimate.range);
    /* No sample shows that nothing is lost, so it never says 100%. */
    add_figure(arena, overview, "A gate would catch",
               arena_printf(arena, "about %s", percent_text(arena, fmin(estimate.share, 0.99))),
               arena_printf(
                   arena,
                   "Of the suite's catches in the code that its tests call. The 95%% range is %s, "
                   "from %s drawn at random and held out from the choice.",
                   range, count_text(arena, estimate.mutants, "mutant")));
    return arena_printf(arena, "It would probably catch %s of what the suite does%s.", range,
                        scope_text(overview));
}

static const char *add_yield_without_folds(struct arena *arena, struct overview *overview)
{
    const struct proposal *proposal = overview->assessment->proposal;
    struct yield yield = selector_yield(proposal->selector, proposal->gate);
    if (!matrix_is_partial(proposal->ranking->matrix)) {
        add_figure(arena, overview, "A gate would catch", "not known",
                   arena_printf(arena,
                                "It catches %s of the %s that it was chosen from, which are too "
                                "few to predict more.",
                                number_text(arena, yield.caught),
                                count_text(arena, yield.catchable, "mutant")));
        return "What it would miss cannot be judged on so few mutants.";
    }
    struct gate_estimate estimate = estimate_gate(proposal->selector, &proposal->goal);
    if (estimate.mutants >= FEWEST_HELD_OUT)
        return add_estimated_yield(arena, overview, estimate);
    const char *reach =
        yield.reachable_lines
            ? arena_printf(
                  arena,
                  "It runs %s of the lines that the suite runs, but running is not catching. ",
                  percent_text(arena, (double)yield.lines / (double)yield.reachable_lines))
            : "";
    add_figure(arena, overview, "A gate would catch", "not known",
               arena_printf(arena, "%s'killrate prove' measures the loss.", reach));
    return "What it would miss cannot be judged from this run, so check it with 'killrate prove'.";
}

static const char *add_yield(struct arena *arena, struct overview *overview, struct shares shares)
{
    const struct proposal *proposal = overview->assessment->proposal;
    struct holdout functions = holdout_measure(proposal->selector, &proposal->goal, SPLIT_FUNCTION);
    const char *ours = percent_text(arena, shares.gate);
    const char *random = percent_text(arena, shares.random_gate.mean);
    const char *harsher =
        functions.folds ? arena_printf(arena, " With whole functions held out: %s (random: %s).",
                                       percent_text(arena, functions.all.gate),
                                       percent_text(arena, functions.all.random_gate.mean))
                        : "";
    add_figure(
        arena, overview, "A gate would catch", ours,
        arena_printf(
            arena,
            "Of the suite's catches, on mutants held out from the choice (random tests: %s).%s",
            random, harsher));
    return arena_printf(
        arena, "It would catch about %s of what the suite does%s%s.", ours, scope_text(overview),
        shares.gate > shares.random_gate.high ? "" : ", which does not beat chance");
}

static const char *refusal_text(struct arena *arena, const struct assessment *assessment)
{
    const struct proposal *proposal = assessment->proposal;
    size_t tied = assessment_tied_tests(assessment);
    if (assessment->doubts.objection.cause)
        return arena_printf(arena, "Demote no test yet: %s.", assessment->doubts.objection.cause);
    if (!proposal->choice.tests.count)
        return arena_printf(arena, "No test fits a gate of %s.",
                            text_duration(arena, proposal->budget));
    return tied ? arena_printf(arena,
                               "A gate would save no time, since %s cannot be left out safely.",
                               count_text(arena, tied, "test"))
                : arena_printf(arena, "With a budget of %s, every test would stay in the gate.",
                               assessment->budget);
}

/* The gate is judged on mutants that its choice did not see, or not at all. */
static void add_gate(struct arena *arena, struct overview *overview)
{
    const struct assessment *assessment = overview->assessment;
    const struct proposal *proposal = assessment->proposal;
    if (!assessment_proposes(assessment)) {
        overview->headline = refusal_text(arena, assessment);
        return;
    }
    struct holdout sites = holdout_measure(proposal->selector, &proposal->goal, SPLIT_SITE);
    const char *cost = add_gate_cost(arena, overview);
    const char *loss = sites.folds && sites.all.mutants >= FEWEST_HELD_OUT
                           ? add_yield(arena, overview, sites.all)
                           : add_yield_without_folds(arena, overview);
    overview->headline = arena_printf(arena, "%s %s", cost, loss);
}

static struct statements trust_of(struct arena *arena, const struct assessment *assessment)
{
    const struct ranking *ranking = assessment->ranking;
    size_t sound = catches_sound_mutants(&ranking->catches);
    const char *mutants = count_text(arena, sound, "mutant");
    struct statement whole = {
        "whole", "A whole run",
        arena_printf(arena, "Each of %s met all the tests that can reach it.", mutants)
    };
    if (ranking->matrix->run.imported)
        whole = (struct statement){
            "imported", "An import",
            arena_printf(arena,
                         "Another tool measured %s, and killrate checked none of its results.",
                         mutants)
        };
    if (sound < SMALL_CORPUS)
        whole =
            (struct statement){ "few", arena_printf(arena, "%s, but a small one", whole.title),
                                arena_printf(arena, "With only %s, a good test may look useless.",
                                             mutants) };
    struct statements trust = assessment->doubts.all;
    if (!trust.count)
        LIST_PUSH(arena, &trust, whole);
    return trust;
}

struct overview *overview_new(struct arena *arena, const struct assessment *assessment)
{
    const struct ranking *ranking = assessment->ranking;
    struct overview *overview = ARENA_NEW(arena, struct overview);
    *overview = (struct overview){
        .assessment = assessment,
        .survivors = survivors_find(arena, ranking),
        .trust = trust_of(arena, assessment),
        .steps = actions_steps(arena, assessment),
        .limits = caveats_usual(arena, ranking),
        .words = { arena_copy(arena, words, sizeof words), COUNT_OF(words), 0 },
    };
    overview->actions = actions_needed(arena, assessment, &overview->survivors);
    struct statements unusual = caveats_unusual(arena, ranking);
    for (size_t i = 0; i < unusual.count; i++)
        LIST_PUSH(arena, &overview->limits, unusual.items[i]);
    add_suite_cost(arena, overview);
    add_suite_catches(arena, overview);
    add_gate(arena, overview);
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
    put_statements(out, "trust", overview->trust);
    put_statements(out, "steps", overview->steps);
    put_statements(out, "figures", overview->figures);
    put_statements(out, "actions", overview->actions);
    put_statements(out, "limits", overview->limits);
    put_statements(out, "words", overview->words);
}
