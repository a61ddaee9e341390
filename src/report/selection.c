#include "report/selection.h"

#include <math.h>

#include "report/matrix_json.h"
#include "report/table.h"

static const char *const split_names[SPLIT_COUNT] = { "site", "function" };

static const char *percent(struct arena *arena, double share)
{
    return isnan(share) ? "-" : arena_printf(arena, "%.1f%%", share * 100);
}

static const char *cost_text(struct arena *arena, const struct matrix *matrix, double cost)
{
    if (!matrix->run.timed)
        return arena_printf(arena, "%.0f test%s", cost, text_plural((size_t)cost));
    return cost < 100 ? arena_printf(arena, "%.3g ms", cost) : text_duration(arena, cost);
}

static double cost_of(const struct selection_report *report)
{
    return prices_total(&report->proposal->selector->time, report->proposal->choice.tests);
}

/* How far above the optimum the list can be at worst. */
static double gap_of(const struct selection_report *report)
{
    double cost = cost_of(report), bound = report->proposal->choice.lower_bound;
    return cost > bound ? cost / bound - 1 : 0;
}

static bool beats_random(const struct shares *shares)
{
    return shares->caught[METHOD_OURS] > shares->random.high;
}

static bool beats_reach(const struct shares *shares)
{
    return shares->caught[METHOD_OURS] > shares->caught[METHOD_REACH];
}

static void judge_holdout(struct arena *arena, const struct holdout *holdout, enum split split,
                          struct strings *notes)
{
    struct strings rivals = { 0 };
    if (!holdout->folds) {
        LIST_PUSH(arena, notes,
                  arena_printf(arena,
                               "Nothing could be held out by %s: the caught mutants lie in fewer "
                               "than two known %ss.",
                               split_names[split], split_names[split]));
        return;
    }
    if (!beats_random(&holdout->all))
        LIST_PUSH(arena, &rivals, "random lists");
    if (!isnan(holdout->all.caught[METHOD_REACH]) && !beats_reach(&holdout->all))
        LIST_PUSH(arena, &rivals, "a cover of line reach");
    if (rivals.count)
        LIST_PUSH(arena, notes,
                  arena_printf(arena,
                               "On mutants held out by %s, this selection is no better than %s.",
                               split_names[split], strings_join(arena, rivals, " or ")));
}

static struct strings notes_of(struct arena *arena, const struct selection_report *report)
{
    const struct proposal *proposal = report->proposal;
    const struct matrix *matrix = proposal->ranking->matrix;
    const struct goal *goal = &proposal->goal;
    struct strings notes = { 0 };
    if (matrix_is_partial(matrix))
        LIST_PUSH(arena, &notes,
                  "The matrix is partial, so nothing could be held out, and the counts are those "
                  "of the cells so far. "
                  "'killrate prove --quick --keep-list FILE' measures what the list loses.");
    for (enum split split = SPLIT_SITE; split < SPLIT_COUNT && !matrix_is_partial(matrix); split++)
        judge_holdout(arena, &report->holdouts[split], split, &notes);
    if (!matrix->run.timed)
        LIST_PUSH(arena, &notes, "The matrix has no durations, so every test costs the same.");
    if (goal->aim != AIM_LOSSLESS &&
        !cost_within(prices_total(selector_prices(proposal->selector, goal->aim), goal->pins),
                     goal->limit))
        LIST_PUSH(arena, &notes, "The pins alone are over the budget.");
    size_t unknown = proposal->ranking->catches.status_counts[STATUS_UNKNOWN];
    if (unknown)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena, "The list may lose catches among %zu unknown mutant%s.",
                               unknown, text_plural(unknown)));
    if (goal->aim == AIM_TIME && goal->limit > 0 && goal->limit <= proposal->budget / 2)
        LIST_PUSH(arena, &notes,
                  "Start-up and the tests that always stay take over half of the budget. The list "
                  "got half all the same, so the gate may take longer. If UNMEASURED tests are "
                  "the cause, another 'killrate run --quick' judges more of them.");
    if (report->missing.count)
        LIST_PUSH(arena, &notes,
                  arena_printf(arena, "The real run had no result for %zu test%s, such as '%s'.",
                               report->missing.count, text_plural(report->missing.count),
                               report->missing.items[0]));
    return notes;
}

static void add_shares(struct text_table *table, const char *name, const struct shares *shares)
{
    struct arena *arena = table->arena;
    if (shares->mutants)
        table_add(table, name, arena_printf(arena, "%zu", shares->mutants),
                  percent(arena, shares->caught[METHOD_OURS]),
                  percent(arena, shares->caught[METHOD_GREEDY]),
                  percent(arena, shares->caught[METHOD_REACH]), percent(arena, shares->random.mean),
                  arena_printf(arena, "%.0f to %.0f%%", shares->random.low * 100,
                               shares->random.high * 100),
                  NULL);
}

static void print_holdouts(struct arena *arena, FILE *out, const struct selection_report *report)
{
    struct text_table *table = table_new(
        arena, "held out|>mutants|>this way|>plain greedy|>line reach|>random|>9 in 10 random");
    for (enum split split = SPLIT_SITE; split < SPLIT_COUNT; split++) {
        add_shares(table, arena_printf(arena, "by %s", split_names[split]),
                   &report->holdouts[split].all);
        add_shares(table, "  narrow only", &report->holdouts[split].narrow);
    }
    if (!table->rows.count)
        return;
    fputs("\nCaught among mutants held out from the choice, by lists of the same cost:\n", out);
    table_print(out, table);
    const struct shares *sites = &report->holdouts[SPLIT_SITE].all;
    if (sites->gate > sites->caught[METHOD_OURS])
        fprintf(out, "With the tests that stay, the gate catches %s by site.\n",
                percent(arena, sites->gate));
    fprintf(out, "A narrow mutant is caught by at most %zu tests.\n",
            holdout_narrow_catchers(report->proposal->selector));
}

static void print_figures(struct arena *arena, FILE *out, const struct selection_report *report)
{
    const struct proposal *proposal = report->proposal;
    const struct matrix *matrix = proposal->ranking->matrix;
    struct yield yield = selector_yield(proposal->selector, proposal->choice.tests);
    fprintf(out, "Chose %zu of %zu tests", report->ids.count, matrix->tests.count);
    if (matrix->run.timed)
        fprintf(out, ", which cost %s of the suite's %s", cost_text(arena, matrix, cost_of(report)),
                cost_text(arena, matrix, selector_suite_cost(proposal->selector)));
    fprintf(out,
            ".\nOf the %zu caught mutants that it was chosen from, the list catches %zu, and "
            "%zu twice.\n",
            yield.catchable, yield.caught, yield.caught_twice);
    if (yield.reachable_lines)
        fprintf(out, "It runs %zu of the %zu lines that the suite runs.\n", yield.lines,
                yield.reachable_lines);
    if (proposal->goal.aim == AIM_LOSSLESS && !matrix_is_partial(matrix))
        fprintf(out,
                "Lower bound: no lossless list costs less than %s, so this one is at most %s "
                "above the optimum.\n",
                cost_text(arena, matrix, proposal->choice.lower_bound),
                percent(arena, gap_of(report)));
    size_t besides = proposal->gate.count - report->ids.count;
    fprintf(out, "The gate will have %zu test%s", proposal->gate.count,
            text_plural(proposal->gate.count));
    if (besides)
        fprintf(out, ", since %zu more are UNMEASURED or cannot be left out safely", besides);
    if (matrix->run.timed && report->not_run)
        fprintf(out, ", and take about %s, with %s of start-up",
                text_duration(arena, proposal->gate_ms),
                text_duration(arena, proposal->startup_ms));
    fputs(".\n", out);
    if (report->not_run)
        fprintf(out, "The list was not run: %s.\n", text_printable(arena, report->not_run));
    else
        fprintf(
            out,
            "Measured in a real run of those, with start-up: %s, against %s for the whole suite.\n",
            text_duration(arena, report->wall_ms), text_duration(arena, report->suite_wall_ms));
}

void selection_print(struct arena *arena, FILE *out, const struct selection_report *report)
{
    const struct ranking *ranking = report->proposal->ranking;
    struct text_table *table = table_new(arena, "test|verdict|>catches|>cost ms");
    for (size_t i = 0; i < ranking->order.count && !report->output; i++) {
        uint32_t t = ranking->order.items[i];
        if (ids_contain(report->proposal->choice.tests, t))
            table_add(table, ranking->matrix->tests.items[t].id,
                      verdict_name(ranking->ranks[t].judgement.verdict),
                      table_number(arena, ranking->ranks[t].evidence.catches, 0),
                      table_number(arena, ranking->matrix->tests.items[t].cost_ms, 2), NULL);
    }
    if (table->rows.count) {
        table_print(out, table);
        fputc('\n', out);
    }
    print_figures(arena, out, report);
    print_holdouts(arena, out, report);
    fputc('\n', out);
    struct strings notes = notes_of(arena, report);
    for (size_t i = 0; i < notes.count; i++)
        fprintf(out, "%s\n", text_printable(arena, notes.items[i]));
    if (report->output)
        fprintf(out, "Next: killrate apply --keep-list %s\n",
                text_printable(arena, report->output));
    else
        fputs("Next: write the list with -o FILE, for 'killrate apply --keep-list FILE'.\n", out);
}

static void put_shares(struct json_writer *out, const struct shares *shares)
{
    json_put_integer(out, "mutants", (long long)shares->mutants);
    json_put_number(out, "selection", shares->caught[METHOD_OURS], 4);
    json_put_number(out, "gate", shares->gate, 4);
    json_put_number(out, "greedy", shares->caught[METHOD_GREEDY], 4);
    json_put_number(out, "line_reach", shares->caught[METHOD_REACH], 4);
    json_put_number(out, "random", shares->random.mean, 4);
    json_put_number(out, "random_low", shares->random.low, 4);
    json_put_number(out, "random_high", shares->random.high, 4);
}

static void put_holdout(struct json_writer *out, const char *key, const struct holdout *holdout)
{
    if (!holdout->folds) {
        json_put_null(out, key);
        return;
    }
    json_open(out, key, '{');
    json_put_integer(out, "folds", (long long)holdout->folds);
    put_shares(out, &holdout->all);
    json_put_bool(out, "beats_random", beats_random(&holdout->all));
    if (isnan(holdout->all.caught[METHOD_REACH]))
        json_put_null(out, "beats_line_reach");
    else
        json_put_bool(out, "beats_line_reach", beats_reach(&holdout->all));
    json_open(out, "narrow", '{');
    put_shares(out, &holdout->narrow);
    json_close(out, '}');
    json_close(out, '}');
}

static void put_real_run(struct json_writer *out, const struct selection_report *report)
{
    if (report->not_run) {
        json_put_null(out, "measured");
        json_put_text(out, "not_run", report->not_run);
        return;
    }
    json_open(out, "measured", '{');
    json_put_number(out, "wall_ms", report->wall_ms, 1);
    json_put_number(out, "suite_wall_ms", report->suite_wall_ms, 1);
    json_put_strings(out, "failed", report->failed);
    json_put_strings(out, "missing", report->missing);
    json_close(out, '}');
    json_put_null(out, "not_run");
}

void selection_print_json(struct arena *arena, FILE *out, const struct selection_report *report)
{
    const struct proposal *proposal = report->proposal;
    static const char *const aims[] = { [AIM_TIME] = "budget",
                                        [AIM_COUNT] = "count",
                                        [AIM_LOSSLESS] = "lossless" };
    const struct matrix *matrix = proposal->ranking->matrix;
    struct yield yield = selector_yield(proposal->selector, proposal->choice.tests);
    bool timed = matrix->run.timed,
         lossless = proposal->goal.aim == AIM_LOSSLESS && !matrix_is_partial(matrix);
    struct json_writer json = { .file = out, .line_depth = 2 };
    json_open(&json, NULL, '{');
    json_put_integer(&json, "format", JSON_FORMAT);
    json_put_text(&json, "goal", aims[proposal->goal.aim]);
    json_put_number(&json, "budget_ms", proposal->goal.aim == AIM_TIME ? proposal->budget : NAN, 4);
    json_put_strings(&json, "tests", report->ids);
    json_put_integer(&json, "kept_tests", (long long)report->ids.count);
    json_put_integer(&json, "all_tests", (long long)matrix->tests.count);
    json_put_number(&json, "cost_ms", timed ? cost_of(report) : NAN, 4);
    json_put_integer(&json, "gate_tests", (long long)proposal->gate.count);
    json_put_number(&json, "gate_ms", timed ? proposal->gate_ms : NAN, 4);
    json_put_number(&json, "startup_ms", timed ? proposal->startup_ms : NAN, 4);
    json_put_number(&json, "suite_cost_ms", timed ? selector_suite_cost(proposal->selector) : NAN,
                    4);
    json_put_number(&json, "lower_bound", lossless ? proposal->choice.lower_bound : NAN, 4);
    json_put_number(&json, "gap", lossless ? gap_of(report) : NAN, 4);
    json_put_integer(&json, "caught", (long long)yield.caught);
    json_put_integer(&json, "caught_twice", (long long)yield.caught_twice);
    json_put_integer(&json, "suite_caught", (long long)yield.catchable);
    json_put_integer(&json, "lines", (long long)yield.lines);
    json_put_integer(&json, "suite_lines", (long long)yield.reachable_lines);
    json_open(&json, "held_out", '{');
    for (enum split split = SPLIT_SITE; split < SPLIT_COUNT; split++)
        put_holdout(&json, split_names[split], &report->holdouts[split]);
    json_close(&json, '}');
    put_real_run(&json, report);
    json_put_strings(&json, "notes", notes_of(arena, report));
    json_close(&json, '}');
}
