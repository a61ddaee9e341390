/* Any test command: builds each mutant in the worker's copy, runs the suite, and reads its report.
 */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/file.h"
#include "runners/command/reading.h"

/* Sources whose tools notice a change only by size and whole seconds. */
#define COARSE_CACHES "*.py|*.rb|*.php"
#define BUILD_FLOOR_MS 120e3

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
    struct recipe recipe;
    double build_ms;       /* of the first clean build */
    bool reports_collide;  /* they lie outside the copies, so one run at a time may write them */
    pthread_mutex_t turns; /* for those runs */
};

/* One worker's. */
struct desk {
    bool built;
    const struct mutant *mutant; /* that was built last */
    const char *unbuilt;
    size_t unanswered; /* by the last run of the suite on it */
};

static bool detect(const struct project *project, const struct settings *settings)
{
    (void)project;
    return settings_given(settings, "test-command");
}

static bool start(struct suite *suite, struct error *err)
{
    struct shared *shared = suite->state = ARENA_NEW(suite->arena, struct shared);
    pthread_mutex_init(&shared->turns, NULL);
    if (!recipe_read(suite, &shared->recipe, err))
        return false;
    const char *pattern = shared->recipe.spec.pattern;
    shared->reports_collide = pattern && *pattern == '/';
    suite->can = (struct abilities){ .isolate = shared->recipe.lone != NULL,
                                     .check_build = shared->recipe.build != NULL };
    return true;
}

static struct desk *desk_of(struct worker *worker)
{
    if (!worker->state)
        worker->state = ARENA_NEW(worker->arena, struct desk);
    return worker->state;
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
    struct desk *desk = desk_of(worker);
    if (desk->built && desk->mutant == mutant)
        return true;
    *desk = (struct desk){ .built = true, .mutant = mutant };
    if (!shared->recipe.build)
        return true;
    struct launch launch = recipe_launch(worker, shared->recipe.build, "", "");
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
    desk->unbuilt = result.end == PROCESS_TIMED_OUT
                        ? "it does not build: the build ran out of time"
                        : arena_printf(worker->arena, "it does not build: %.300s",
                                       first_error(worker->scratch, result.output));
    return workspace_keep(worker->workspace, err);
}

static bool prepare(struct suite *suite, struct worker *first, struct error *err)
{
    struct shared *shared = suite->state;
    return build(first, NULL, err) && recipe_survey(&shared->recipe, first, err);
}

static bool open_worker(struct worker *worker, struct error *err)
{
    (void)err;
    const struct matrix *matrix = worker->suite->matrix;
    for (size_t f = 0; f < matrix->files.count; f++)
        worker->workspace->whole_seconds |=
            matrix->files.items[f].content.data &&
            path_matches(COARSE_CACHES, matrix->files.items[f].path);
    return true;
}

static bool go_out(struct worker *worker, const struct sighting *test, double timeout_ms,
                   struct outing *outing, struct error *err)
{
    struct shared *shared = worker->suite->state;
    if (shared->reports_collide)
        pthread_mutex_lock(&shared->turns);
    bool ok = recipe_run(&shared->recipe, worker, test, timeout_ms, outing, err);
    if (shared->reports_collide)
        pthread_mutex_unlock(&shared->turns);
    desk_of(worker)->unbuilt = arena_strdup(worker->arena, outing->unbuilt);
    return ok;
}

/* The sum of the floors of many quick tests would make every hang cost minutes. */
static double suite_limit_ms(const struct worker *worker, const struct job *job)
{
    const struct shared *shared = worker->suite->state;
    if (!job->mutant || settings_given(worker->suite->settings, "timeout"))
        return job_wall_ms(job);
    return 2 * job->startup.wall_ms + SUITE_TIMES * shared->recipe.clean.process.wall_ms;
}

static bool run_suite(struct worker *worker, const struct job *job, struct outing *outing,
                      struct error *err)
{
    const struct recipe *recipe = &((struct shared *)worker->suite->state)->recipe;
    struct desk *desk = desk_of(worker);
    /* Asked again for the tests that the last run hid: the same run would hide them again. */
    bool hopeless = job->mutant && recipe->lone && desk->unanswered == job->tests.count;
    desk->unanswered = 0;
    if (hopeless)
        return true;
    double limit_ms = suite_limit_ms(worker, job);
    if (!go_out(worker, NULL, limit_ms, outing, err))
        return false;
    /* With no test to blame and none to run alone, the engine has no timeout to confirm. */
    if (outing->process.end == PROCESS_TIMED_OUT && job->mutant && !recipe->lone &&
        !outing_has_red(outing) &&
        !(workspace_clean(worker->workspace, err) &&
          go_out(worker, NULL, fmax(2 * limit_ms, 3e3), outing, err)))
        return false;
    if (!desk->unbuilt)
        desk->unanswered = reading_report_suite(recipe, outing, worker->suite->matrix, job);
    return true;
}

static bool run_each(struct worker *worker, const struct job *job, struct outing *outing,
                     struct error *err)
{
    const struct recipe *recipe = &((struct shared *)worker->suite->state)->recipe;
    desk_of(worker)->unanswered = 0;
    for (size_t i = 0; i < job->tests.count && !desk_of(worker)->unbuilt; i++) {
        const char *id = worker->suite->matrix->tests.items[job->tests.items[i]].id;
        const struct sighting *test = &recipe->clean.tests.items[map_get(&recipe->places, id)];
        arena_reset(outing->arena);
        if (!go_out(worker, test, job->startup.wall_ms + job->limits[i].wall_ms, outing, err) ||
            !workspace_clean(worker->workspace, err))
            return false;
        if (!outing->unbuilt)
            reading_report_lone(recipe, outing, test, job);
    }
    return true;
}

static bool run(struct worker *worker, const struct job *job, struct error *err)
{
    struct desk *desk = desk_of(worker);
    bool whole =
        job->whole_suite || job->isolation == ISOLATION_SHARED || !worker->suite->can.isolate;
    struct outing outing = { .arena = arena_new() };
    bool ok = build(worker, job->mutant, err);
    if (ok && !desk->unbuilt && (job->tests.count || job->whole_suite))
        ok = (whole ? run_suite : run_each)(worker, job, &outing, err);
    arena_free(outing.arena);
    if (ok && desk->unbuilt && !job->mutant)
        return FAIL(err, ERROR_UNTRUSTED, "even without a mutant, %s", desk->unbuilt);
    if (ok && desk->unbuilt)
        job_report(job, (struct event){ .kind = EVENT_UNBUILT, .detail = desk->unbuilt });
    return ok;
}

static bool gate(struct suite *suite, const struct selection *selection, struct gate_result *result,
                 struct error *err)
{
    return recipe_gate(suite, &((struct shared *)suite->state)->recipe, selection, result, err);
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
    .gate = gate,
};
