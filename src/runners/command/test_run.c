#include "runners/command/test_run.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "formats/go_json.h"
#include "formats/junit.h"
#include "formats/tap.h"
#include "runners/common/ending.h"
#include "runners/common/reports.h"
#include "runners/common/watchdog.h"

#define STREAM "the test command's output"

enum { SHOWN_LINES = 10, SHELL_CANNOT_RUN = 126, SHELL_SIGNAL = 128, LAST_SIGNAL = 31 };

struct gathering {
    struct test_run *test_run;
    struct results *reader;
    struct map repeats; /* of TAP descriptions */
    struct map worst;   /* the outcome of a Go test's worst subtest so far */
};

bool results_spec_parse(const char *text, struct results_spec *spec, struct error *err)
{
    static const char *const names[] = { [RESULTS_EXIT] = "exit",
                                         [RESULTS_TAP] = "tap",
                                         [RESULTS_GO_JSON] = "go-json" };
    *spec = (struct results_spec){ RESULTS_JUNIT, NULL };
    if (text_starts_with(text, "junit:") && text[strlen("junit:")]) {
        spec->pattern = text + strlen("junit:");
        return true;
    }
    for (spec->kind = RESULTS_EXIT; spec->kind < COUNT_OF(names); spec->kind++)
        if (text_equal(text, names[spec->kind]))
            return true;
    error_set(err, ERROR_INPUT, "'%s' is not a value of --results", text);
    return FAIL_HINT(err, "give junit:GLOB (such as 'junit:reports/*.xml'), tap, go-json or exit");
}

struct strings test_run_argv(struct arena *arena, const char *script, const char *test,
                             const char *group)
{
    struct strings argv = { 0 };
    strings_add(arena, &argv, "/bin/sh", "-c", script, "sh", test, group, NULL);
    return argv;
}

/* TAP has no retries, so points with one description are different tests. */
static const char *tap_id(struct gathering *gathering, const char *name)
{
    struct arena *arena = gathering->test_run->arena;
    uint32_t seen = map_get(&gathering->repeats, name);
    seen = seen == NOT_FOUND ? 1 : seen + 1;
    map_put(arena, &gathering->repeats, name, seen);
    return seen > 1 ? arena_printf(arena, "%s (%u)", name, seen) : name;
}

static const char *joined_id(const struct test_run *test_run, const char *group, const char *name)
{
    if (!*group || !*name || text_equal(group, name))
        return *name ? name : *group ? group : "(unnamed)";
    return arena_printf(test_run->arena, "%s%s%s", group,
                        test_run->spec.kind == RESULTS_GO_JSON ? "::" : ".", name);
}

/* Go's parent says only "fail", whatever became of its subtest. */
static void note_subtest(struct gathering *gathering, const struct test_case *test)
{
    struct arena *arena = gathering->test_run->arena;
    if (test->outcome <= OUTCOME_FAIL || test->unfinished)
        return;
    const char *parent = arena_copy(arena, test->name, strcspn(test->name, "/"));
    map_put(arena, &gathering->worst, joined_id(gathering->test_run, test->group, parent),
            test->outcome);
}

static enum outcome outcome_of(const struct gathering *gathering, const struct test_case *test,
                               const char *id)
{
    uint32_t worst = map_get(&gathering->worst, id);
    if (test->outcome == OUTCOME_FAIL && worst != NOT_FOUND)
        return (enum outcome)worst;
    if (test->outcome == OUTCOME_PASS && test->subtest_failed)
        return OUTCOME_FAIL;
    /* CTest's words for a test program that was not built. */
    if (test->outcome == OUTCOME_SKIP && strstr(test->message, "Unable to find executable"))
        return OUTCOME_UNKNOWN;
    return test->outcome;
}

static void take_case(void *context, const struct test_case *test)
{
    struct gathering *gathering = context;
    struct test_run *test_run = gathering->test_run;
    struct arena *arena = test_run->arena;
    bool tap = test_run->spec.kind == RESULTS_TAP;
    test_run->begun = true;
    if (test->depth) {
        if (!tap)
            note_subtest(gathering, test);
        return;
    }
    const char *number = tap && !*test->name ? test_case_field(test, "number") : NULL;
    struct reported_test seen = {
        .group = arena_strdup(arena, test->group),
        .name = arena_strdup(arena, number ? number : test->name),
        .suite =
            arena_strdup(arena, test->parents.count ? test->parents.items[test->parents.count - 1]
                                                    : test->group),
        .file = arena_strdup(arena, test->file),
        .detail = *test->message ? arena_strdup(arena, test->message) : NULL,
        .line = test->line,
        .ms = test->ms,
        .unfinished = test->unfinished,
    };
    seen.long_id = seen.id =
        tap ? tap_id(gathering, seen.name) : joined_id(test_run, seen.group, seen.name);
    if (test->parents.count)
        seen.long_id =
            arena_printf(arena, "%s::%s", strings_join(arena, test->parents, "::"), seen.id);
    seen.outcome = outcome_of(gathering, test, seen.id);
    if (test->flaky)
        LIST_PUSH(arena, &test_run->warnings,
                  arena_printf(arena, "'%s' passed only on a retry; turn retries off", seen.id));
    LIST_PUSH(arena, &test_run->tests, seen);
}

static void take_notice(void *context, enum notice notice, const char *group, const char *message)
{
    struct test_run *test_run = ((struct gathering *)context)->test_run;
    struct arena *arena = test_run->arena;
    if (notice == NOTICE_BUILD_FAILED && !test_run->unbuilt)
        test_run->unbuilt =
            arena_printf(arena, "it does not build: %s", *message ? message : group);
    if (notice == NOTICE_GROUP_FAILED)
        LIST_PUSH(arena, &test_run->failed_suites, arena_strdup(arena, group));
    if (notice == NOTICE_GROUP_FAILED && test_run->spec.kind == RESULTS_JUNIT)
        LIST_PUSH(
            arena, &test_run->warnings,
            arena_printf(arena, "the suite '%s' failed outside any test: %.200s", group, message));
    if (notice == NOTICE_WARNING)
        LIST_PUSH(arena, &test_run->warnings, arena_strdup(arena, message));
}

static bool take_output(void *context, const char *bytes, size_t size)
{
    struct gathering *gathering = context;
    if (gathering->test_run->echo)
        file_write_all(STDOUT_FILENO, bytes, size);
    return results_feed(gathering->reader, bytes, size);
}

static void read_reports(struct test_run *test_run, const struct reports *reports,
                         struct results_sink sink)
{
    struct arena *arena = test_run->arena;
    struct error problem;
    size_t stale;
    struct strings paths = reports_after(arena, reports, &stale);
    if (!paths.count)
        test_run->flaw = arena_printf(arena, "the test command wrote no report that matches '%s'%s",
                                      reports->pattern,
                                      stale ? "; what stood there before it ran is stale" : "");
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = path_below(reports->folder, paths.items[i]);
        if (!results_read_file(junit_open(name ? name : paths.items[i], sink), paths.items[i],
                               &problem) &&
            !test_run->flaw)
            test_run->flaw = arena_strdup(arena, problem.message);
    }
}

static void read_exit(struct test_run *test_run)
{
    const struct process_result *process = &test_run->process;
    bool exited = process->end == PROCESS_EXITED;
    if (exited && (process->code == SHELL_CANNOT_RUN || process->code == SHELL_CANNOT_RUN + 1)) {
        test_run->flaw = "the test command could not be run";
        return;
    }
    bool cut_short = process->end == PROCESS_TIMED_OUT || test_run_died(test_run);
    enum outcome red = cut_short ? test_run_ending(test_run) : OUTCOME_FAIL;
    test_run->begun = true;
    LIST_PUSH(test_run->arena, &test_run->tests,
              (struct reported_test){ WHOLE_SUITE_ID, WHOLE_SUITE_ID, "", WHOLE_SUITE_ID, "",
                                      .outcome = process_succeeded(process) ? OUTCOME_PASS : red,
                                      .detail = test_run_describe_end(test_run),
                                      .ms = process->wall_ms });
}

bool test_run_run(struct test_run *test_run, struct launch launch, struct error *err)
{
    struct gathering gathering = { .test_run = test_run };
    struct results_sink sink = { take_case, take_notice, &gathering };
    struct reports reports = { 0 };
    enum results_kind kind = test_run->spec.kind;
    if (kind == RESULTS_JUNIT)
        reports = reports_before(test_run->arena, launch.folder, test_run->spec.pattern,
                                 test_run->disposable);
    if (kind == RESULTS_TAP || kind == RESULTS_GO_JSON) {
        gathering.reader = (kind == RESULTS_TAP ? tap_open : go_json_open)(STREAM, sink);
        launch.on_stdout = take_output;
        launch.context = &gathering;
    }
    launch.foreground = test_run->echo && !gathering.reader;
    struct watchdog watchdog = { .limit.wall_ms =
                                     launch.timeout_ms ? launch.timeout_ms : INFINITY };
    bool ok = watchdog_run(&watchdog, test_run->arena, &launch, &test_run->process, err);
    struct error problem;
    if (gathering.reader) {
        test_run->begun |= gathering.reader->announced > 0;
        if (!results_close(gathering.reader, &problem))
            test_run->flaw = arena_strdup(test_run->arena, problem.message);
    } else if (ok && kind == RESULTS_JUNIT) {
        read_reports(test_run, &reports, sink);
    } else if (ok) {
        read_exit(test_run);
    }
    return ok;
}

struct map test_run_clashes(struct arena *arena, const struct test_run *test_run)
{
    struct map first = { 0 }, clashes = { 0 };
    for (uint32_t i = 0; i < test_run->tests.count; i++) {
        const struct reported_test *test = &test_run->tests.items[i];
        uint32_t other = map_get(&first, test->id);
        if (other == NOT_FOUND)
            map_put(arena, &first, test->id, i);
        else if (!text_equal(test->long_id, test_run->tests.items[other].long_id))
            map_put(arena, &clashes, test->id, i);
    }
    return clashes;
}

const char *reported_test_id(const struct reported_test *test, const struct map *clashes)
{
    return map_get(clashes, test->id) == NOT_FOUND ? test->id : test->long_id;
}

bool test_run_has_red(const struct test_run *test_run)
{
    for (size_t i = 0; i < test_run->tests.count; i++)
        if (outcome_catches(test_run->tests.items[i].outcome))
            return true;
    return false;
}

/* How a shell or make reports a child's signal: "Segmentation fault (core dumped)", "make: ***
 * [check] Aborted", "run.sh: line 3: 71 Aborted  ./tests". Programs say "Aborted" of themselves. */
static bool reports_signal(const char *line)
{
    static const char *const reasons[] = { "Segmentation fault", "Aborted", "Bus error",
                                           "Floating point exception", "Illegal instruction" };
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        const char *at = strstr(line, reasons[i]);
        if (at && (strstr(at, "(core dumped)") || strstr(line, ": *** [") ||
                   (at - line > 1 && isdigit((unsigned char)at[-2]) && strstr(line, ": line ")) ||
                   (text_equal(line, reasons[i]) && !text_equal(line, "Aborted"))))
            return true;
    }
    return false;
}

bool test_run_died(const struct test_run *test_run)
{
    const struct process_result *process = &test_run->process;
    if (process->end != PROCESS_EXITED)
        return process->end == PROCESS_SIGNALED;
    bool died = process->code > SHELL_SIGNAL && process->code <= SHELL_SIGNAL + LAST_SIGNAL;
    struct strings lines = text_split(test_run->arena, process->code ? process->output : "", '\n');
    for (size_t i = 0; i < lines.count; i++)
        died |= reports_signal(lines.items[i]);
    return died;
}

enum outcome test_run_ending(const struct test_run *test_run)
{
    enum outcome outcome = outcome_of_ending(&test_run->process);
    /* C's assert aborts. */
    return outcome != OUTCOME_TIMEOUT && strstr(test_run->process.output, "Assertion")
               ? OUTCOME_FAIL
               : outcome;
}

const char *test_run_describe_end(const struct test_run *test_run)
{
    const struct process_result *process = &test_run->process;
    struct arena *arena = test_run->arena;
    const char *lines = text_last_lines(arena, process->output, SHOWN_LINES);
    if (process->end == PROCESS_TIMED_OUT)
        return arena_printf(arena, "ran out of time%s", lines);
    return arena_printf(arena, "%s %d%s",
                        process->end == PROCESS_EXITED ? "exited with" : "died of signal",
                        process->code, lines);
}
