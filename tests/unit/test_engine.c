/* The engine against a fake runner, whose tests answer from a script. */
#include "fake_engine.h"
#include "support.h"

/* What the tests do to the one mutant, in the letters of matrix_from. On clean code all pass. */
struct script {
    const char *shared, *alone, *again, *fresh; /* NULL: as the one before */
    const char *longest;                        /* at a limit of a second or more */
    bool unbuilt;
    bool all_alone; /* each test is the first in its process */
    size_t quickest;
    double extra_ms; /* that each test takes on clean code */
};

struct fake {
    struct matrix *answers; /* a row for each of the script's lines */
    bool unbuilt, all_alone;
    size_t quickest;
    double extra_ms;
    unsigned lone_runs[8];
    bool got_second_limit; /* a test did, for being the first in its process */
};

enum { SHARED, ALONE, AGAIN, FRESH, LONGEST };

static struct fake *the_fake;

static bool fake_start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    (void)err;
    suite->can = (struct abilities){ .isolate = true, .time = true };
    return true;
}

static enum outcome answer(const struct job *job, size_t at)
{
    uint32_t t = job->tests.items[at];
    const struct mutant *rows = the_fake->answers->mutants.items;
    int line = job->isolation == ISOLATION_SHARED  ? SHARED
               : job->isolation == ISOLATION_FRESH ? FRESH
               : the_fake->lone_runs[t]++          ? AGAIN
                                                   : ALONE;
    enum outcome outcome = row_outcome(&rows[line].row, t);
    bool waits = outcome == OUTCOME_TIMEOUT && job->limits[at].cpu_ms >= 1000;
    return waits ? row_outcome(&rows[LONGEST].row, t) : outcome;
}

static bool fake_run(struct worker *worker, const struct job *job, struct error *err)
{
    (void)worker;
    (void)err;
    const struct matrix *answers = the_fake->answers;
    for (size_t t = 0; !job->mutant && t < answers->tests.count; t++)
        job_report(
            job, (struct event){ .kind = EVENT_RESULT,
                                 .test = answers->tests.items[t].id,
                                 .outcome = OUTCOME_PASS,
                                 .ms = the_fake->extra_ms + (t == the_fake->quickest ? 0.5 : 1) });
    if (job->mutant && the_fake->unbuilt)
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = "no" });
    for (size_t i = 0; job->mutant && !the_fake->unbuilt && i < job->tests.count; i++) {
        enum outcome outcome = answer(job, i);
        the_fake->got_second_limit |= job->limits_if_first[i].cpu_ms > job->limits[i].cpu_ms;
        if (outcome != OUTCOME_UNKNOWN)
            job_report(job, (struct event){ .kind = EVENT_RESULT,
                                            .outcome = outcome,
                                            .alone = the_fake->all_alone,
                                            .test = answers->tests.items[job->tests.items[i]].id });
        if (outcome == OUTCOME_CRASH)
            break;
    }
    return true;
}

static const struct runner fake_runner = { .name = "fake", .start = fake_start, .run = fake_run };

static struct matrix *measured(struct arena *arena, struct script script, long long audit_cells)
{
    const char *lines[] = { script.shared, script.alone, script.again, script.fresh,
                            script.longest };
    for (size_t i = 1; i < COUNT_OF(lines); i++)
        lines[i] = lines[i] ? lines[i] : lines[i - 1];
    the_fake = ARENA_NEW(arena, struct fake);
    the_fake->answers =
        matrix_from(arena, strings_join(arena, (struct strings){ lines, COUNT_OF(lines), 0 }, " "));
    the_fake->unbuilt = script.unbuilt;
    the_fake->all_alone = script.all_alone;
    the_fake->quickest = script.quickest;
    the_fake->extra_ms = script.extra_ms;

    struct matrix *matrix = matrix_new(arena);
    /* It is blunt so that no kill is confirmed for being rare. */
    matrix_add_mutant(matrix,
                      (struct mutant){ .id = "m", .origin = ORIGIN_HISTORY, .blunt = true });
    measure_with(&fake_runner, matrix, audit_cells);
    return matrix;
}

static void expect_row(struct arena *arena, struct script script, const char *row)
{
    assert_string_equal(row_letters(arena, measured(arena, script, 0), 0), row);
}

static void test_catches_that_stand_alone_leave_the_row_as_it_is(void **state)
{
    expect_row(*state, (struct script){ .shared = "FE.", .alone = "FEF" }, "FE.");
}

static void test_a_catch_that_came_of_an_earlier_red_test_is_dropped(void **state)
{
    expect_row(*state, (struct script){ .shared = "FE.", .alone = "F.." }, "F..");
}

static void test_a_lone_result_replaces_a_sole_catch_and_the_row_is_redone(void **state)
{
    expect_row(*state, (struct script){ .shared = ".F.", .alone = "..E" }, "..E");
}

static void test_two_lone_runs_that_disagree_are_unknown(void **state)
{
    expect_row(*state, (struct script){ .shared = ".F.", .alone = "F..", .again = "..." }, "?..");
}

static void test_after_a_crash_every_test_runs_alone(void **state)
{
    expect_row(*state, (struct script){ .shared = ".C.F", .alone = "FC.F" }, "FC.F");
}

static void test_a_timeout_stands_only_at_a_longer_limit(void **state)
{
    expect_row(*state, (struct script){ .shared = "TTTT", .longest = ".T.T" }, ".T.T");
}

static void test_a_lone_timeout_is_run_again_only_until_a_hang_is_established(void **state)
{
    struct script script = { .shared = "TTT", .all_alone = true };
    expect_row(*state, script, "TTT");
    assert_memory_equal(the_fake->lone_runs, ((unsigned[]){ 1, 0, 0 }), 3 * sizeof(unsigned));
    script.quickest = 2;
    expect_row(*state, script, "TTT");
    assert_memory_equal(the_fake->lone_runs, ((unsigned[]){ 0, 0, 1 }), 3 * sizeof(unsigned));
    script.longest = ".T.";
    expect_row(*state, script, ".T.");
}

static void test_a_timeout_that_then_fills_the_memory_needs_no_third_run(void **state)
{
    expect_row(*state, (struct script){ .shared = "T..", .longest = "M.." }, "M..");
    assert_int_equal(the_fake->lone_runs[0], 1);
}

static void test_the_first_hang_of_a_slow_test_gets_no_second_limit(void **state)
{
    expect_row(*state, (struct script){ .shared = "T" }, "T");
    assert_true(the_fake->got_second_limit);
    expect_row(*state, (struct script){ .shared = "T", .extra_ms = 500 }, "T");
    assert_false(the_fake->got_second_limit);
}

static void test_a_test_without_a_result_is_unknown_not_a_pass(void **state)
{
    expect_row(*state, (struct script){ .shared = "??.", .alone = "?F." }, "?F.");
}

static void test_a_mutant_that_does_not_build_is_no_datum(void **state)
{
    const struct mutant *mutant =
        measured(*state, (struct script){ .shared = "FF", .unbuilt = true }, 0)->mutants.items;
    assert_int_equal(mutant->rejection, REJECTION_UNVIABLE);
    assert_int_equal(mutant->row.cells.count + mutant->row.passed.count, 0);
}

static void test_the_audit_corrects_a_cell_and_widens(void **state)
{
    struct matrix *matrix =
        measured(*state, (struct script){ .shared = "FFF...", .fresh = "......" }, 1);
    assert_string_equal(row_letters(*state, matrix, 0), "......");
    assert_true(matrix->run.audited > 1);
    assert_true(matrix->run.audit_disagreed >= 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_catches_that_stand_alone_leave_the_row_as_it_is),
        ARENA_TEST(test_a_catch_that_came_of_an_earlier_red_test_is_dropped),
        ARENA_TEST(test_a_lone_result_replaces_a_sole_catch_and_the_row_is_redone),
        ARENA_TEST(test_two_lone_runs_that_disagree_are_unknown),
        ARENA_TEST(test_after_a_crash_every_test_runs_alone),
        ARENA_TEST(test_a_timeout_stands_only_at_a_longer_limit),
        ARENA_TEST(test_a_lone_timeout_is_run_again_only_until_a_hang_is_established),
        ARENA_TEST(test_a_timeout_that_then_fills_the_memory_needs_no_third_run),
        ARENA_TEST(test_the_first_hang_of_a_slow_test_gets_no_second_limit),
        ARENA_TEST(test_a_test_without_a_result_is_unknown_not_a_pass),
        ARENA_TEST(test_a_mutant_that_does_not_build_is_no_datum),
        ARENA_TEST(test_the_audit_corrects_a_cell_and_widens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
