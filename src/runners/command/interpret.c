#include "runners/command/interpret.h"

#include <math.h>
#include <string.h>

#include "runners/common/ending.h"

static bool timed_out(const struct test_run *test_run)
{
    return test_run->process.end == PROCESS_TIMED_OUT;
}

static void report(const struct job *job, const char *id, const struct reported_test *result,
                   bool alone)
{
    job_report(job, (struct event){ .kind = EVENT_RESULT,
                                    .test = id,
                                    .outcome = result->outcome,
                                    .ms = result->ms,
                                    .detail = result->detail,
                                    .alone = alone });
}

static uint32_t place_of(const struct commands *commands, const struct reported_test *seen)
{
    return map_get(&commands->places, reported_test_id(seen, &commands->clashes));
}

/* The times of results under one id add up. */
static void merge(struct reported_test *result, const struct reported_test *seen)
{
    double ms = result->id ? result->ms + seen->ms : seen->ms;
    if (!result->id || outcome_merge(result->outcome, seen->outcome) != result->outcome)
        *result = *seen;
    result->ms = ms;
}

/* For each test of the clean run; `id` is NULL where there is no result. */
static struct reported_test *match_results(const struct commands *commands,
                                           const struct test_run *test_run)
{
    size_t count = commands->clean.tests.count;
    struct reported_test *results = ARENA_ARRAY(test_run->arena, struct reported_test, count);
    /* A TAP description may tell the values that were compared, and so change with the mutant. */
    bool by_order =
        test_run->spec.kind == RESULTS_TAP && !test_run->flaw && test_run->tests.count == count;
    for (size_t i = 0; i < test_run->tests.count; i++) {
        uint32_t place = place_of(commands, &test_run->tests.items[i]);
        by_order &= place == NOT_FOUND || place == i;
    }
    for (uint32_t i = 0; i < test_run->tests.count; i++) {
        uint32_t place = by_order ? i : place_of(commands, &test_run->tests.items[i]);
        if (place != NOT_FOUND)
            merge(&results[place], &test_run->tests.items[i]);
    }
    return results;
}

/* A test that began and never ended is to blame only if nothing else can be. */
static bool is_sole_suspect(const struct test_run *test_run, const struct reported_test *test)
{
    size_t suspects = 0;
    for (size_t i = 0; i < test_run->tests.count; i++) {
        const struct reported_test *seen = &test_run->tests.items[i];
        suspects += text_equal(seen->suite, test->suite) && seen->outcome > OUTCOME_FAIL;
    }
    return suspects == 1;
}

static bool suite_ran_a_test(const struct test_run *test_run, const char *suite)
{
    for (size_t i = 0; i < test_run->tests.count; i++)
        if (text_equal(test_run->tests.items[i].suite, suite) &&
            test_run->tests.items[i].outcome != OUTCOME_SKIP)
            return true;
    return false;
}

/* The suites that failed before any of their tests ran. */
static struct strings unloaded_suites(const struct test_run *test_run)
{
    struct strings suites = { 0 };
    for (size_t i = 0; i < test_run->failed_suites.count; i++)
        if (!suite_ran_a_test(test_run, test_run->failed_suites.items[i]))
            LIST_PUSH(test_run->arena, &suites, test_run->failed_suites.items[i]);
    return suites;
}

/* What is the same for every test of one run of the suite. */
struct run_context {
    struct strings unloaded;
    bool failed;      /* by its exit code */
    bool unexplained; /* it failed, with a whole report in which no test turned red */
    bool lost_skips;  /* a test that passes on clean code was skipped */
};

static struct run_context context_of(const struct commands *commands,
                                     const struct test_run *test_run,
                                     const struct reported_test *results)
{
    struct run_context context = { unloaded_suites(test_run),
                                   !process_succeeded(&test_run->process), false, false };
    bool all_came = true, any_red = false;
    for (size_t i = 0; i < commands->clean.tests.count; i++) {
        const struct reported_test *clean = &commands->clean.tests.items[i];
        all_came &= results[i].id || place_of(commands, clean) != i;
        any_red |= outcome_catches(results[i].outcome);
        context.lost_skips |= results[i].outcome == OUTCOME_SKIP && clean->outcome == OUTCOME_PASS;
    }
    context.unexplained = context.failed && all_came && !any_red;
    return context;
}

static enum outcome trusted_outcome(const struct test_run *test_run,
                                    const struct run_context *context,
                                    const struct reported_test *clean,
                                    const struct reported_test *result)
{
    if (!result->id)
        return strings_contain(context->unloaded, clean->suite) ? OUTCOME_LOAD_ERROR
                                                                : OUTCOME_UNKNOWN;
    if (result->unfinished && !is_sole_suspect(test_run, result))
        return OUTCOME_UNKNOWN;
    if (result->unfinished && result->outcome == OUTCOME_CRASH && timed_out(test_run))
        return OUTCOME_TIMEOUT;
    /* A failed before-all hook shows as skipped tests and a failing exit code. */
    if (result->outcome == OUTCOME_SKIP && clean->outcome == OUTCOME_PASS && context->failed)
        return context->unexplained ? OUTCOME_ERROR : OUTCOME_UNKNOWN;
    if (result->outcome == OUTCOME_PASS && context->unexplained && !context->lost_skips)
        return OUTCOME_UNKNOWN;
    return result->outcome;
}

void interpret_suite(const struct commands *commands, const struct test_run *test_run,
                     const struct job *job, struct bitset hidden)
{
    struct reported_test *results = match_results(commands, test_run);
    struct run_context context = context_of(commands, test_run, results);
    for (size_t i = 0; i < commands->clean.tests.count; i++) {
        const struct reported_test *clean = &commands->clean.tests.items[i];
        const char *id = reported_test_id(clean, &commands->clashes);
        if (place_of(commands, clean) != i)
            continue;
        if (job_is_suite(job))
            job_report(job, (struct event){ .kind = EVENT_TEST,
                                            .test = id,
                                            .file = clean->file,
                                            .line = clean->line });
        results[i].outcome = trusted_outcome(test_run, &context, clean, &results[i]);
        results[i].ms = results[i].id ? results[i].ms : NAN;
        if (results[i].outcome != OUTCOME_UNKNOWN)
            report(job, id, &results[i], false);
        else
            bitset_add(hidden, i);
    }
}

/* For a lone run that has no final word on its test. Without a sign that the tests began, a failure
 * may as well be that of a build step inside the test command. */
static enum outcome outcome_of_silence(const struct commands *commands,
                                       const struct test_run *test_run,
                                       const struct reported_test *test)
{
    if (timed_out(test_run) || test_run_died(test_run))
        return test_run_ending(test_run);
    if (strings_contain(unloaded_suites(test_run), test->suite))
        return OUTCOME_LOAD_ERROR;
    if (commands->build && test_run_has_red(test_run))
        return OUTCOME_LOAD_ERROR;
    return test_run->begun && test_run->flaw ? OUTCOME_CRASH : OUTCOME_UNKNOWN;
}

void interpret_lone(const struct commands *commands, const struct test_run *test_run,
                    const struct reported_test *test, const struct job *job)
{
    struct reported_test result = { 0 };
    bool only_point =
        test_run->spec.kind == RESULTS_TAP && test_run->tests.count == 1 && !test_run->flaw;
    bool other_to_blame = false;
    for (size_t i = 0; i < test_run->tests.count; i++) {
        const struct reported_test *seen = &test_run->tests.items[i];
        uint32_t place = place_of(commands, seen);
        bool unnamed = !seen->name[strspn(seen->name, "0123456789")];
        if (place == place_of(commands, test) || (only_point && (place == NOT_FOUND || unnamed)))
            merge(&result, seen);
        else /* the command matched more than one name */
            other_to_blame |= place != NOT_FOUND && outcome_catches(seen->outcome);
    }
    bool failed =
        !process_succeeded(&test_run->process) && commands->lone_exit_counts && !other_to_blame;
    if (!result.id) {
        result.outcome =
            other_to_blame ? OUTCOME_UNKNOWN : outcome_of_silence(commands, test_run, test);
        result.detail = test_run_describe_end(test_run);
        result.ms = NAN;
    } else if (result.unfinished && timed_out(test_run)) {
        result.outcome = OUTCOME_TIMEOUT;
    } else if (failed && result.outcome == OUTCOME_SKIP && test->outcome == OUTCOME_PASS) {
        result.outcome = OUTCOME_ERROR;
    } else if (failed && result.outcome == OUTCOME_PASS) {
        result.outcome = timed_out(test_run) || test_run_died(test_run)
                             ? outcome_of_ending(&test_run->process)
                             : OUTCOME_UNKNOWN;
    }
    if (isnan(result.ms))
        result.ms = test_run->process.wall_ms;
    if (result.outcome != OUTCOME_UNKNOWN)
        report(job, reported_test_id(test, &commands->clashes), &result, true);
}
