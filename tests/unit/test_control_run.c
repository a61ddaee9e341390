/* The control run, against a fake runner whose tests take one of three paths. */
#include <stdlib.h>

#include "base/file.h"
#include "engine/baseline.h"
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
    struct arena *arena = *state;
    char folder[] = "/tmp/shortcuts-test-XXXXXX";
    struct project project;
    struct settings settings = { 0 };
    struct engine engine = { 0 };
    struct error err = { 0 };
    settings_declare(arena, &settings, engine_options);
    assert_true(mkdtemp(folder) && project_find(arena, folder, &project, &err));
    bool ok = engine_open(&engine, &runner, matrix_new(arena), &project, &settings, NULL, &err) &&
              baseline_discover(&engine, &err) && baseline_repeat(&engine, &err);
    engine_close(&engine);
    folder_remove(folder);
    assert_string_equal(ok ? "" : err.message, "");
    const enum isolation expected[] = { ISOLATION_SHARED, ISOLATION_SHARED, ISOLATION_COLD,
                                        ISOLATION_ALONE, ISOLATION_COLD };
    for (size_t t = 0; ok && t < TESTS; t++)
        assert_int_equal(engine.profiles[t].least, expected[t]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_shortcut_holds_if_some_lone_run_takes_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
