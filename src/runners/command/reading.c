#include "runners/command/reading.h"

#include <math.h>
#include <string.h>

static bool timed_out(const struct outing *outing)
{
    return outing->process.end == PROCESS_TIMED_OUT;
}

static void report(const struct job *job, const char *id, const struct sighting *result, bool alone)
{
    job_report(job, (struct event){ .kind = EVENT_RESULT,
                                    .test = id,
                                    .outcome = result->outcome,
                                    .ms = result->ms,
                                    .detail = result->detail,
                                    .alone = alone });
}

static uint32_t place_of(const struct recipe *recipe, const struct sighting *seen)
{
    return map_get(&recipe->places, sighting_id(seen, &recipe->clashes));
}

/* Of results under one id, a red one stands, and then a pass. Their times add up. */
static void merge(struct sighting *result, const struct sighting *seen)
{
    double ms = result->id ? result->ms + seen->ms : seen->ms;
    if (!result->id || (!outcome_catches(result->outcome) && seen->outcome != OUTCOME_SKIP))
        *result = *seen;
    result->ms = ms;
}

/* For each test of the clean run; `id` is NULL where there is no result. */
static struct sighting *match_results(const struct recipe *recipe, const struct outing *outing)
{
    size_t count = recipe->clean.tests.count;
    struct sighting *results = ARENA_ARRAY(outing->arena, struct sighting, count);
    /* A TAP description may tell the values that were compared, and so change with the mutant. */
    bool by_order =
        outing->spec.kind == RESULTS_TAP && !outing->flaw && outing->tests.count == count;
    for (size_t i = 0; i < outing->tests.count; i++) {
        uint32_t place = place_of(recipe, &outing->tests.items[i]);
        by_order &= place == NOT_FOUND || place == i;
    }
    for (uint32_t i = 0; i < outing->tests.count; i++) {
        uint32_t place = by_order ? i : place_of(recipe, &outing->tests.items[i]);
        if (place != NOT_FOUND)
            merge(&results[place], &outing->tests.items[i]);
    }
    return results;
}

/* A test that began and never ended is to blame only if nothing else can be. */
static bool is_sole_suspect(const struct outing *outing, const struct sighting *test)
{
    size_t suspects = 0;
    for (size_t i = 0; i < outing->tests.count; i++) {
        const struct sighting *seen = &outing->tests.items[i];
        suspects += text_equal(seen->suite, test->suite) && seen->outcome > OUTCOME_FAIL;
    }
    return suspects == 1;
}

static bool suite_ran_a_test(const struct outing *outing, const char *suite)
{
    for (size_t i = 0; i < outing->tests.count; i++)
        if (text_equal(outing->tests.items[i].suite, suite) &&
            outing->tests.items[i].outcome != OUTCOME_SKIP)
            return true;
    return false;
}

/* The suites that failed before any of their tests ran. */
static struct strings unloaded_suites(const struct outing *outing)
{
    struct strings suites = { 0 };
    for (size_t i = 0; i < outing->failed_suites.count; i++)
        if (!suite_ran_a_test(outing, outing->failed_suites.items[i]))
            LIST_PUSH(outing->arena, &suites, outing->failed_suites.items[i]);
    return suites;
}

/* What is the same for every test of one run of the suite. */
struct scene {
    struct strings unloaded;
    bool failed;      /* by its exit code */
    bool unexplained; /* it failed, with a whole report in which no test turned red */
    bool lost_skips;  /* a test that passes on clean code was skipped */
};

static struct scene scene_of(const struct recipe *recipe, const struct outing *outing,
                             const struct sighting *results)
{
    struct scene scene = { unloaded_suites(outing), !process_succeeded(&outing->process), false,
                           false };
    bool all_came = true, any_red = false;
    for (size_t i = 0; i < recipe->clean.tests.count; i++) {
        const struct sighting *clean = &recipe->clean.tests.items[i];
        all_came &= results[i].id || place_of(recipe, clean) != i;
        any_red |= outcome_catches(results[i].outcome);
        scene.lost_skips |= results[i].outcome == OUTCOME_SKIP && clean->outcome == OUTCOME_PASS;
    }
    scene.unexplained = scene.failed && all_came && !any_red;
    return scene;
}

static enum outcome believe(const struct outing *outing, const struct scene *scene,
                            const struct sighting *clean, const struct sighting *result)
{
    if (!result->id)
        return strings_contain(scene->unloaded, clean->suite) ? OUTCOME_LOAD_ERROR
                                                              : OUTCOME_UNKNOWN;
    if (result->unfinished && !is_sole_suspect(outing, result))
        return OUTCOME_UNKNOWN;
    if (result->unfinished && result->outcome == OUTCOME_CRASH && timed_out(outing))
        return OUTCOME_TIMEOUT;
    /* A failed before-all hook shows as skipped tests and a failing exit code. */
    if (result->outcome == OUTCOME_SKIP && clean->outcome == OUTCOME_PASS && scene->failed)
        return scene->unexplained ? OUTCOME_ERROR : OUTCOME_UNKNOWN;
    if (result->outcome == OUTCOME_PASS && scene->unexplained && !scene->lost_skips)
        return OUTCOME_UNKNOWN;
    return result->outcome;
}

size_t reading_report_suite(const struct recipe *recipe, const struct outing *outing,
                            const struct matrix *matrix, const struct job *job)
{
    struct sighting *results = match_results(recipe, outing);
    struct scene scene = scene_of(recipe, outing, results);
    size_t unanswered = 0;
    for (size_t i = 0; i < recipe->clean.tests.count; i++) {
        const struct sighting *clean = &recipe->clean.tests.items[i];
        const char *id = sighting_id(clean, &recipe->clashes);
        if (place_of(recipe, clean) != i)
            continue;
        if (job->whole_suite)
            job_report(job, (struct event){ .kind = EVENT_TEST,
                                            .test = id,
                                            .file = clean->file,
                                            .line = clean->line });
        results[i].outcome = believe(outing, &scene, clean, &results[i]);
        results[i].ms = results[i].id ? results[i].ms : NAN;
        if (results[i].outcome != OUTCOME_UNKNOWN)
            report(job, id, &results[i], false);
        else
            unanswered += ids_contain(job->tests, map_get(&matrix->test_ids, id));
    }
    return unanswered;
}

/* For a lone run that has no final word on its test. Without a sign that the tests began, a failure
 * may as well be that of a build step inside the test command. */
static enum outcome outcome_of_silence(const struct recipe *recipe, const struct outing *outing,
                                       const struct sighting *test)
{
    if (timed_out(outing))
        return OUTCOME_TIMEOUT;
    if (outing_died(outing))
        return strstr(outing->process.output, "Assertion") ? OUTCOME_FAIL : OUTCOME_CRASH;
    if (strings_contain(unloaded_suites(outing), test->suite))
        return OUTCOME_LOAD_ERROR;
    if (recipe->build && outing_has_red(outing))
        return OUTCOME_LOAD_ERROR;
    return outing->begun && outing->flaw ? OUTCOME_CRASH : OUTCOME_UNKNOWN;
}

void reading_report_lone(const struct recipe *recipe, const struct outing *outing,
                         const struct sighting *test, const struct job *job)
{
    struct sighting result = { 0 };
    bool only_point = outing->spec.kind == RESULTS_TAP && outing->tests.count == 1 && !outing->flaw;
    bool other_to_blame = false;
    for (size_t i = 0; i < outing->tests.count; i++) {
        const struct sighting *seen = &outing->tests.items[i];
        uint32_t place = place_of(recipe, seen);
        bool unnamed = !seen->name[strspn(seen->name, "0123456789")];
        if (place == place_of(recipe, test) || (only_point && (place == NOT_FOUND || unnamed)))
            merge(&result, seen);
        else /* the command matched more than one name */
            other_to_blame |= place != NOT_FOUND && outcome_catches(seen->outcome);
    }
    bool failed =
        !process_succeeded(&outing->process) && recipe->lone_exit_counts && !other_to_blame;
    if (!result.id) {
        result.outcome =
            other_to_blame ? OUTCOME_UNKNOWN : outcome_of_silence(recipe, outing, test);
        result.detail = outing_describe_end(outing);
        result.ms = NAN;
    } else if (result.unfinished && timed_out(outing)) {
        result.outcome = OUTCOME_TIMEOUT;
    } else if (failed && result.outcome == OUTCOME_SKIP && test->outcome == OUTCOME_PASS) {
        result.outcome = OUTCOME_ERROR;
    } else if (failed && result.outcome == OUTCOME_PASS) {
        result.outcome = timed_out(outing)     ? OUTCOME_TIMEOUT
                         : outing_died(outing) ? OUTCOME_CRASH
                                               : OUTCOME_UNKNOWN;
    }
    if (isnan(result.ms))
        result.ms = outing->process.wall_ms;
    if (result.outcome != OUTCOME_UNKNOWN)
        report(job, sighting_id(test, &recipe->clashes), &result, true);
}
