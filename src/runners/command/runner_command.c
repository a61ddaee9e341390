/* Any test command: builds each mutant in the worker's copy, runs the suite, and reads its report.
 */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/file.h"
#include "runners/command/interpret.h"

/* Sources whose tools notice a change only by size and whole seconds. */
#define COARSE_CACHES "*.py|*.rb|*.php"
#define BUILD_FLOOR_MS 120e3
/* What the engine allows a suite that takes no time, when it confirms a hang. */
#define HANG_FLOOR_MS 6e3

enum { BUILD_TIMES = 10, SUITE_TIMES = 3, SHOWN_LINES = 10 };

static const struct option options[] = {
    { .name = "test-command",
      .kind = OPTION_TEXT,
      .value = "COMMAND",
      .help = "run the tests with this shell line; {test} in it selects one test" },
    { .name = "build-command",
      .kind = OPTION_TEXT,
      .value = "COMMAND",
      .help = "build each mutant with this shell line first" },
    { .name = "results",
      .kind = OPTION_TEXT,
      .value = "KIND",
      .fallback = "exit",
      .help = "what the test command reports: junit:GLOB, tap, go-json or exit" },
    { .name = "suite-command",
      .kind = OPTION_TEXT,
      .value = "COMMAND",
      .help = "run the whole suite (default: the test command without {test})" },
    { .name = "list-command",
      .kind = OPTION_TEXT,
      .value = "COMMAND",
      .help = "print the test ids, so that the gate can leave some out" },
    { 0 },
};

struct shared {
    struct commands commands;
    double build_ms;       /* of the first clean build */
    bool reports_collide;  /* they lie outside the copies, so one run at a time may write them */
    pthread_mutex_t turns; /* for those runs */
};

/* One worker's. */
struct command_worker {
    bool built;
    const struct mutant *mutant; /* that was built last */
    const char *unbuilt;
    /* The tests of the clean run that got no result from the last run of the suite on it, and the
     * longest limit at which that would happen again. */
    struct bitset hidden;
    double hidden_up_to_ms;
    struct test_run hang; /* of the suite on that mutant, if it has an arena */
};

static bool detect(const struct runner *self, const struct project *project,
                   const struct settings *settings)
{
    (void)self;
    (void)project;
    return settings_given(settings, "test-command");
}

static bool start(const struct runner *self, struct suite *suite, struct error *err)
{
    (void)self;
    struct shared *shared = suite->state = ARENA_NEW(suite->arena, struct shared);
    pthread_mutex_init(&shared->turns, NULL);
    if (!commands_read(suite, &shared->commands, err))
        return false;
    const char *pattern = shared->commands.spec.pattern;
    shared->reports_collide = pattern && *pattern == '/';
    suite->can = (struct abilities){ .isolate = shared->commands.lone != NULL,
                                     .check_build = shared->commands.build != NULL };
    return true;
}

static struct command_worker *state_of(struct worker *worker)
{
    if (!worker->state)
        worker->state = ARENA_NEW(worker->arena, struct command_worker);
    return worker->state;
}

static void forget_hang(struct worker *worker)
{
    struct command_worker *state = state_of(worker);
    if (state->hang.arena)
        arena_free(state->hang.arena);
    state->hang.arena = NULL;
}

static const char *first_error(struct arena *arena, const char *output)
{
    struct strings lines = text_split(arena, output, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (strcasestr(lines.items[i], "error") || strstr(lines.items[i], ".go:"))
            return lines.items[i];
    return text_trim(text_last_lines(arena, output, 1));
}

/* Builds what is on disk, unless that is done. What a build leaves stays, so the next is short. */
static bool build(struct worker *worker, const struct mutant *mutant, struct error *err)
{
    struct shared *shared = worker->suite->state;
    struct command_worker *state = state_of(worker);
    if (state->built && state->mutant == mutant)
        return true;
    forget_hang(worker);
    *state = (struct command_worker){ .built = true, .mutant = mutant, .hidden = state->hidden };
    if (!shared->commands.build)
        return true;
    struct launch launch = commands_launch(worker, shared->commands.build, "", "");
    struct process_result result;
    launch.timeout_ms = mutant ? BUILD_FLOOR_MS + BUILD_TIMES * shared->build_ms : 0;
    if (!process_run(worker->scratch, &launch, &result, err))
        return false;
    if (!mutant && !shared->build_ms)
        shared->build_ms = result.wall_ms;
    if (process_succeeded(&result))
        return workspace_keep(worker->workspace, err);
    if (!mutant || strstr(result.output, "No space left on device")) {
        error_set(err, ERROR_INPUT, "the build command failed%s:%s", mutant ? "" : " on clean code",
                  text_last_lines(worker->scratch, result.output, SHOWN_LINES));
        return FAIL_HINT(err, mutant ? "free some space, or set TMPDIR"
                                     : "it runs in a copy without build folders, so let it "
                                       "configure the build too");
    }
    state->unbuilt = result.end == PROCESS_TIMED_OUT
                         ? "it does not build: the build ran out of time"
                         : arena_printf(worker->arena, "it does not build: %.300s",
                                        first_error(worker->scratch, result.output));
    return workspace_keep(worker->workspace, err);
}

static bool prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                    struct error *err)
{
    (void)prepared;
    struct shared *shared = suite->state;
    return build(first, NULL, err) && commands_survey(&shared->commands, first, err);
}

static bool open_worker(struct worker *worker, struct error *err)
{
    (void)err;
    const struct shared *shared = worker->suite->state;
    const struct matrix *matrix = worker->suite->matrix;
    state_of(worker)->hidden = bitset_new(worker->arena, shared->commands.clean.tests.count);
    for (size_t f = 0; f < matrix->files.count; f++)
        worker->workspace->whole_seconds |=
            matrix->files.items[f].content.data &&
            path_matches(COARSE_CACHES, matrix->files.items[f].path);
    return true;
}

static bool run_command(struct worker *worker, const struct reported_test *test, double timeout_ms,
                        struct test_run *test_run, struct error *err)
{
    struct shared *shared = worker->suite->state;
    if (shared->reports_collide)
        pthread_mutex_lock(&shared->turns);
    bool ok = commands_run(&shared->commands, worker, test, timeout_ms, test_run, err);
    if (shared->reports_collide)
        pthread_mutex_unlock(&shared->turns);
    state_of(worker)->unbuilt = arena_strdup(worker->arena, test_run->unbuilt);
    return ok;
}

/* The command runs every test, however few the job asks for. */
static double suite_limit_ms(const struct commands *commands, const struct job *job)
{
    double usual_ms = SUITE_TIMES * commands->clean.process.wall_ms;
    if (!job->mutant)
        return job->startup.wall_ms + usual_ms +
               job_longest_limit(job).wall_ms * (double)commands->clean.tests.count;
    /* The sum of the floors of many quick tests would make every hang cost minutes. A limit as long
     * as `unlisted` is no floor: it is the user's, or that of a slow test. */
    double limit_ms = 2 * job->startup.wall_ms + usual_ms;
    for (size_t i = 0; i < job->tests.count; i++)
        if (job->limits[i].wall_ms >= job->unlisted.wall_ms)
            limit_ms += job->limits[i].wall_ms;
    return limit_ms;
}

static uint32_t index_in_clean_run(const struct worker *worker, uint32_t test)
{
    const struct shared *shared = worker->suite->state;
    return map_get(&shared->commands.places, worker->suite->matrix->tests.items[test].id);
}

/* Whether the suite would hide all of the job's tests again, so that only lone runs can tell. */
static bool is_hopeless(struct worker *worker, const struct job *job, double limit_ms)
{
    const struct command_worker *state = state_of(worker);
    bool hopeless = job->mutant && worker->suite->can.isolate && limit_ms <= state->hidden_up_to_ms;
    for (size_t i = 0; hopeless && i < job->tests.count; i++)
        hopeless = bitset_has(state->hidden, index_in_clean_run(worker, job->tests.items[i]));
    return hopeless;
}

/* Where no test can run alone, confirming a hang would be the same wait again. So the first wait is
 * the long one, and it answers the second question too. Only a fresh run waits anew. */
static bool run_patiently(struct worker *worker, const struct job *job, double limit_ms,
                          struct test_run *test_run, struct error *err)
{
    const struct commands *commands = &((struct shared *)worker->suite->state)->commands;
    struct command_worker *state = state_of(worker);
    if (!state->hang.arena || job->isolation == ISOLATION_FRESH) {
        forget_hang(worker);
        state->hang.arena = arena_new();
        double usual_ms = SUITE_TIMES * commands->clean.process.wall_ms;
        if (!run_command(worker, NULL, fmax(limit_ms, HANG_FLOOR_MS + 2 * usual_ms), &state->hang,
                         err)) {
            forget_hang(worker);
            return false;
        }
    }
    struct arena *arena = test_run->arena;
    *test_run = state->hang;
    test_run->arena = arena;
    if (test_run->process.end != PROCESS_TIMED_OUT) {
        arena_adopt(arena, state->hang.arena);
        state->hang.arena = NULL;
    }
    return true;
}

static bool run_suite(struct worker *worker, const struct job *job, struct test_run *test_run,
                      struct error *err)
{
    const struct commands *commands = &((struct shared *)worker->suite->state)->commands;
    struct command_worker *state = state_of(worker);
    double limit_ms = suite_limit_ms(commands, job);
    if (is_hopeless(worker, job, limit_ms))
        return true;
    if (!(job->mutant && !commands->lone ? run_patiently(worker, job, limit_ms, test_run, err)
                                         : run_command(worker, NULL, limit_ms, test_run, err)))
        return false;
    bitset_clear(state->hidden);
    state->hidden_up_to_ms = test_run->process.end == PROCESS_TIMED_OUT ? limit_ms : INFINITY;
    if (!state->unbuilt)
        interpret_suite(commands, test_run, job, state->hidden);
    return true;
}

static bool run_each(struct worker *worker, const struct job *job, struct test_run *test_run,
                     struct error *err)
{
    const struct commands *commands = &((struct shared *)worker->suite->state)->commands;
    for (size_t i = 0; i < job->tests.count && !state_of(worker)->unbuilt; i++) {
        const struct reported_test *test =
            &commands->clean.tests.items[index_in_clean_run(worker, job->tests.items[i])];
        arena_reset(test_run->arena);
        if (!run_command(worker, test, job->startup.wall_ms + job->limits_if_first[i].wall_ms,
                         test_run, err) ||
            !workspace_clean(worker->workspace, err))
            return false;
        if (!test_run->unbuilt)
            interpret_lone(commands, test_run, test, job);
    }
    return true;
}

static bool run(struct worker *worker, const struct job *job, struct error *err)
{
    struct command_worker *state = state_of(worker);
    bool whole =
        job_is_suite(job) || job->isolation == ISOLATION_SHARED || !worker->suite->can.isolate;
    struct test_run test_run = { .arena = arena_new() };
    bool ok = build(worker, job->mutant, err);
    if (ok && !state->unbuilt && job->kind != JOB_BUILD)
        ok = (whole ? run_suite : run_each)(worker, job, &test_run, err);
    arena_free(test_run.arena);
    if (ok && state->unbuilt && !job->mutant)
        return FAIL(err, ERROR_UNTRUSTED, "even without a mutant, %s", state->unbuilt);
    if (ok && state->unbuilt)
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = state->unbuilt });
    return ok;
}

static bool gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err)
{
    return commands_gate(suite, &((struct shared *)suite->state)->commands, request, result, err);
}

const struct runner runner_command = {
    .name = "command",
    .options = options,
    .precedence = 1000,
    .detect = detect,
    .start = start,
    .prepare = prepare,
    .open = open_worker,
    .run = run,
    .close = forget_hang,
    .gate = gate,
};
