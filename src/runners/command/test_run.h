/* test_run.h: one run of the user's test command, and what its report says. */
#ifndef KILLRATE_RUNNERS_COMMAND_TEST_RUN_H
#define KILLRATE_RUNNERS_COMMAND_TEST_RUN_H

#include "base/process.h"
#include "formats/results.h"

enum results_kind { RESULTS_EXIT, RESULTS_TAP, RESULTS_GO_JSON, RESULTS_JUNIT };

/* The one test that there is when only the exit code is read. */
#define WHOLE_SUITE_ID "suite"

struct results_spec {
    enum results_kind kind;
    const char *pattern; /* of the JUnit files */
};

/* A top-level test. Subtests count towards it. */
struct reported_test {
    const char *id;
    const char *long_id;      /* with the JUnit suites around it */
    const char *group, *name; /* as the report spells them */
    const char *suite;        /* the innermost JUnit suite, or the Go package */
    const char *file, *detail;
    uint32_t line;
    enum outcome outcome;
    double ms;
    bool unfinished;
};

struct test_run {
    /* Set these first. */
    struct arena *arena;
    struct results_spec spec;
    const char *disposable; /* a folder in which old reports may be removed, or NULL */
    bool echo;              /* the user sees the output */

    LIST_OF(struct reported_test) tests; /* in the report's order; JUnit ids may repeat */
    struct strings failed_suites;        /* that failed as a whole */
    struct strings warnings;
    const char *unbuilt; /* the report says that the build failed */
    const char *flaw;    /* why the report is not whole; NULL if it is */
    bool begun;          /* there is a plan for at least one test, or a test */
    struct process_result process;
};

bool results_spec_parse(const char *text, struct results_spec *spec, struct error *err);
/* The arguments that run `script` in a shell, with `test` and `group` as $1 and $2. */
struct strings test_run_argv(struct arena *arena, const char *script, const char *test,
                             const char *group);
/* Fails only if the command cannot be started, or on Ctrl-C. */
bool test_run_run(struct test_run *test_run, struct launch launch, struct error *err);

/* Ids that stand for tests of different suites; those go by their long ids. */
struct map test_run_clashes(struct arena *arena, const struct test_run *test_run);
const char *reported_test_id(const struct reported_test *test, const struct map *clashes);
bool test_run_has_red(const struct test_run *test_run);
/* Whether a signal ended the tests, as far as the shell or make lets on. */
bool test_run_died(const struct test_run *test_run);
/* The outcome of a test that was under way when the run died or ran out of time. */
enum outcome test_run_ending(const struct test_run *test_run);
/* "exited with 2", and its last lines. */
const char *test_run_describe_end(const struct test_run *test_run);

#endif
