/* The control run, against a fake runner whose tests take one of three paths. */
#include "fake_engine.h"
#include "support.h"

enum { STEADY, ERRATIC, ERRATIC_AND_SLOW, POLLUTED, NEEDS_COLD, TESTS, PATHS = 3 };

static const char *const names[] = { "steady", "erratic", "slow", "polluted", "cold" };
static uint32_t traces[TESTS];

static bool fake_start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    (void)err;
    suite->can =
        (struct abilities){ .isolate = true, .time = true, .trace_sites = true, .shortcuts = true };
    return true;
}

static uint32_t path_of(uint32_t test, enum isolation isolation)
{
    if (test == ERRATIC || test == ERRATIC_AND_SLOW)
        return traces[test]++ % PATHS;
    return (test == POLLUTED && isolation < ISOLATION_ALONE) ||
           (test == NEEDS_COLD && isolation < ISOLATION_COLD);
}

static bool fake_run(struct worker *worker, const struct job *job, struct error *err)
{
    (void)err;
    struct ids tests = job_is_suite(job) ? ids_up_to(worker->scratch, TESTS) : job->tests;
    for (size_t i = 0; i < tests.count; i++) {
        uint32_t t = tests.items[i], path = job->trace ? path_of(t, job->isolation) : 0;
        if (job->trace)
            job_report(job, (struct event){ .kind = EVENT_SITES,
                                            .test = names[t],
                                            .numbers = { &path, 1, 1 } });
        job_report(job, (struct event){ .kind = EVENT_RESULT,
                                        .test = names[t],
                                        .outcome = OUTCOME_PASS,
                                        .ms = t == ERRATIC_AND_SLOW ? 500 : 1 });
    }
    return true;
}

static void test_a_shortcut_holds_if_some_lone_run_takes_its_path(void **state)
{
    static const struct runner runner = { .name = "fake", .start = fake_start, .run = fake_run };
    const struct clean *clean = measure_with(&runner, matrix_new(*state), 0);
    const enum isolation expected[] = { ISOLATION_SHARED, ISOLATION_SHARED, ISOLATION_COLD,
                                        ISOLATION_ALONE, ISOLATION_COLD };
    for (size_t t = 0; t < TESTS; t++)
        assert_int_equal(clean->tests[t].profile.least, expected[t]);
}

static bool start_tracing_lines(const struct runner *self, struct suite *suite, struct error *err)
{
    bool ok = fake_start(self, suite, err);
    suite->can.trace_lines = true;
    return ok;
}

/* In the suite each test takes 100 ms. The first takes 900 ms alone, and a trace slows both. */
static bool run_slowed_by_trace(struct worker *worker, const struct job *job, struct error *err)
{
    (void)err;
    struct ids tests = job_is_suite(job) ? ids_up_to(worker->scratch, 2) : job->tests;
    for (size_t i = 0; i < tests.count; i++) {
        double ms = job_is_suite(job) || tests.items[i] ? 100 : 900;
        job_report(job, (struct event){ .kind = EVENT_RESULT,
                                        .test = names[tests.items[i]],
                                        .outcome = OUTCOME_PASS,
                                        .ms = job->trace ? 10 * ms : ms });
    }
    return true;
}

static void test_the_time_alone_leaves_out_the_trace(void **state)
{
    static const struct runner runner = { .name = "fake",
                                          .start = start_tracing_lines,
                                          .run = run_slowed_by_trace };
    const struct clean *clean = measure_with(&runner, matrix_new(*state), 0);
    assert_float_equal(clean->tests[0].profile.alone_ms, 900, 0);
    assert_float_equal(clean->tests[1].profile.alone_ms, 100, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_shortcut_holds_if_some_lone_run_takes_its_path),
        ARENA_TEST(test_the_time_alone_leaves_out_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
