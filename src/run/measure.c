#include "run/measure.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "corpus/corpus.h"
#include "engine/agenda.h"
#include "engine/audit.h"
#include "engine/baseline.h"
#include "engine/confirm.h"
#include "engine/estimate.h"
#include "engine/samples.h"
#include "reuse/cache_key.h"
#include "reuse/changed_tests.h"
#include "reuse/environment_key.h"
#include "run/cluster/cluster.h"
#include "run/cluster/shard.h"
#include "run/journal.h"
#include "store/cache.h"

#define AUDIT_SHARE 0.1

/* Stability and cost come from the first shard. The others need only reach and time limits. */
enum { LATER_SHARD_REPEATS = 2 };

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "measure only changed lines, and new or changed tests" },
    { .name = "fresh", .help = "measure everything, and reuse nothing" },
    { .name = "max-time",
      .kind = OPTION_TEXT,
      .value = "TIME",
      .help = "stop after 90s, 20m or 2h; the same command then goes on" },
    { 0 },
};

struct course {
    const struct measurement *request;
    const struct runner *runner;
    struct matrix *matrix;
    struct engine engine;
    struct agenda agenda;
    struct changes changes;
    struct arena *earlier_arena;
    struct matrix *earlier; /* what the store held; may be NULL */
    double began_ms, limit_ms;
    bool planned; /* the clean repeats are done, and the store holds this run's matrix */
};

void measure_declare(struct arena *arena, struct settings *settings)
{
    runners_declare(arena, settings);
    corpus_declare(arena, settings);
    settings_declare(arena, settings, engine_options);
    settings_declare(arena, settings, options);
    settings_declare(arena, settings, environment_key_options);
    settings_declare(arena, settings, shard_options);
    cluster_declare(arena, settings);
}

static bool read_limit(const char *text, double *ms, struct error *err)
{
    static const struct {
        const char *names;
        double ms;
    } units[] = { { "s|sec", 1e3 }, { "ms", 1 }, { "m|min", 60e3 }, { "h", 3600e3 } };
    if (!text)
        return true;
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; number > 0 && number < 1e9 && i < COUNT_OF(units); i++)
        if (text_in_list(units[i].names, '|', *unit ? unit + (*unit == ' ') : "s"))
            *ms = number * units[i].ms;
    if (*ms > 0)
        return true;
    error_set(err, ERROR_INPUT, "--max-time cannot be '%s'", text);
    return FAIL_HINT(err, "give a time such as 90s, 20m or 2h");
}

static long long audit_cells(const struct settings *settings)
{
    if (text_equal(settings_text(settings, "engine"), "reference"))
        return 0;
    return settings_given(settings, "audit") ? settings_integer(settings, "audit") : -1;
}

static bool gather(struct course *course, struct error *err)
{
    const struct measurement *request = course->request;
    struct matrix *matrix = course->matrix;
    struct run_facts *run = &matrix->run;
    struct corpus corpus = { .matrix = matrix,
                             .project = request->project,
                             .settings = request->settings,
                             .progress = request->progress,
                             .languages = course->runner->languages };
    run->since = settings_text(request->settings, "since");
    corpus.changes = course->agenda.changes = run->since ? &course->changes : NULL;
    if (!shard_read(request->settings, run, err) ||
        (run->since &&
         !changes_since(matrix->arena, request->project, run->since, &course->changes, err)) ||
        !corpus_gather(&corpus, err) || !corpus_choose(&corpus, err))
        return false;
    run->narrowed |= run->since != NULL;
    run->inputs.corpus = hash_text(course->changes.base, cache_key_of_corpus(matrix));
    shard_cut(matrix);
    return true;
}

static bool open_store(struct course *course, struct error *err)
{
    const char *path = course->request->store;
    if (path && (!store_open(path, &course->agenda.store, err) ||
                 !store_read(course->earlier_arena, course->agenda.store, &course->earlier, err)))
        return false;
    course->matrix->run.serial = course->earlier ? course->earlier->run.serial + 1 : 0;
    store_disconnect(course->agenda.store);
    return true;
}

static void note_facts(struct course *course)
{
    const struct settings *settings = course->request->settings;
    struct arena *arena = course->matrix->arena;
    struct run_facts *run = &course->matrix->run;
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%FT%TZ", gmtime(&now));
    run->runner = course->runner->name;
    run->engine = settings_text(settings, "engine");
    run->machine = machine_describe(arena);
    run->started = arena_strdup(arena, started);
    run->seed = (uint32_t)settings_integer(settings, "seed");
    run->repeats = (uint32_t)settings_integer(settings, "repeats");
    if (run->shard > 1 && run->repeats > LATER_SHARD_REPEATS)
        run->repeats = LATER_SHARD_REPEATS;
    run->budget_ms = settings_number(settings, "budget-ms");
    run->bench = course->request->project->bench;
}

static void note_abilities(struct course *course)
{
    struct run_facts *run = &course->matrix->run;
    run->timed = course->engine.suite.can.time;
    run->isolated = course->engine.suite.can.isolate;
    run->jobs = (uint32_t)course->engine.jobs;
}

static struct reuse_scope scope_of(const struct course *course, const struct suite *suite)
{
    return (struct reuse_scope){ .project = suite->project,
                                 .settings = suite->settings,
                                 .matrix = suite->matrix,
                                 .runner = course->runner->name,
                                 .languages = course->runner->languages,
                                 .runner_options = course->runner->options,
                                 .can = suite->can,
                                 .tools = suite->environment,
                                 .pristine = suite->temp_root ? suite->temp_root->pristine : NULL };
}

/* Starts the runner only to learn its tools, which spares the copies and builds of an engine. */
static bool probe_conditions(struct course *course, struct suite *suite, struct error *err)
{
    struct temp_root temp_root = { 0 };
    suite->temp_root = &temp_root;
    bool ok = temp_root_open(suite->arena, suite->project, &temp_root, err);
    if (ok) {
        ok = course->runner->start(course->runner, suite, err);
        struct reuse_scope scope = scope_of(course, suite);
        if (ok)
            environment_key_take(&scope, &course->matrix->run.inputs);
        if (course->runner->stop)
            course->runner->stop(suite);
    }
    temp_root_close(&temp_root);
    suite->temp_root = NULL;
    return ok;
}

/* Whether the stored matrix is the very one that this run would make. */
static bool check_earlier(struct course *course, bool *stands, struct error *err)
{
    const struct measurement *request = course->request;
    if (!course->earlier || course->agenda.fresh || audit_cells(request->settings))
        return true;
    struct suite suite = { .arena = course->matrix->arena,
                           .project = request->project,
                           .settings = request->settings,
                           .matrix = course->matrix };
    struct reuse_scope scope = scope_of(course, &suite);
    const struct run_facts *was = &course->earlier->run, *now = &course->matrix->run;
    if (!was->finished || was->inputs.code != cache_key_of_code(&scope) ||
        was->inputs.corpus != now->inputs.corpus || was->shard != now->shard ||
        was->shards != now->shards || !text_equal(was->machine, now->machine))
        return true;
    bool ok = probe_conditions(course, &suite, err);
    *stands = ok && was->inputs.options == now->inputs.options &&
              was->inputs.environment == now->inputs.environment;
    return ok;
}

static bool adopt_earlier(struct course *course, struct error *err)
{
    struct matrix *matrix = course->earlier;
    struct run_facts *run = &matrix->run, now = course->matrix->run;
    arena_adopt(course->matrix->arena, course->earlier_arena);
    course->earlier_arena = NULL;
    course->matrix = matrix;
    for (size_t m = 0; m < matrix->mutants.count; m++)
        matrix->mutants.items[m].row.reused = !matrix->mutants.items[m].rejection;
    run->reused += run->measured;
    run->measured = run->audited = run->audit_disagreed = 0;
    run->since = now.since;
    run->started = now.started;
    run->serial = now.serial;
    run->budget_ms = now.budget_ms;
    run->wall_ms = clock_ms() - course->began_ms;
    return store_save(course->agenda.store, matrix, err);
}

static void explain_conditions(const struct course *course)
{
    if (!course->earlier || course->earlier->run.imported || course->agenda.fresh)
        return;
    const char *changed = environment_key_compare(
        course->earlier_arena, &course->earlier->run.inputs, &course->matrix->run.inputs);
    if (*changed)
        progress_note(course->request->progress,
                      "the last run's results do not apply, since this changed: %s", changed);
}

static bool run_baseline(struct course *course, struct error *err)
{
    struct engine *engine = &course->engine;
    struct reuse_scope scope = scope_of(course, &engine->suite);
    struct journal *journal = NULL;
    if (course->agenda.store) {
        environment_key_take(&scope, &course->matrix->run.inputs);
        explain_conditions(course);
        cache_key_follow_copy(&scope);
        course->matrix->run.inputs.code = cache_key_of_code(&scope);
        bool holds = course->earlier && cache_key_still_hold(&scope, course->earlier);
        journal = journal_open(engine, course->agenda.store,
                               holds ? course->earlier->run.inputs.code : 0, course->agenda.fresh);
        arena_reset(course->earlier_arena);
        course->earlier = NULL;
    }
    bool ok = baseline_discover(engine, err) && (!journal || journal_align(journal, err));
    if (ok && !course->agenda.changes && !(journal && journal_replays(journal)))
        estimate_announce(engine);
    ok = ok && baseline_repeat(engine, err);
    journal_close(journal);
    /* The cause may lie outside all that we hash, so the next run must look again. */
    if (!ok && journal && err->kind != ERROR_INTERRUPTED)
        cache_forget_events(course->agenda.store, &(struct error){ 0 });
    return ok;
}

static bool make_agenda(struct course *course, struct error *err)
{
    struct agenda *agenda = &course->agenda;
    struct engine *engine = &course->engine;
    struct reuse_scope scope = scope_of(course, &engine->suite);
    note_abilities(course);
    if (agenda->changes &&
        !changed_tests_mark(agenda->changes, &scope, engine->runner->languages, err))
        return false;
    if (agenda->store) {
        cache_key_sign_tests(&scope);
        bool ok = store_begin(agenda->store, err) && agenda_make(agenda, err) &&
                  store_save(agenda->store, course->matrix, err);
        course->planned = store_end(agenda->store, ok, err);
    } else {
        course->planned = agenda_make(agenda, err);
    }
    if (course->planned && (agenda->changes || course->matrix->run.reused))
        progress_note(engine->progress, "%zu mutant%s to measure, %u reused", agenda->pending.count,
                      text_plural(agenda->pending.count), course->matrix->run.reused);
    return course->planned;
}

static bool run_rows(struct course *course, struct error *err)
{
    struct engine *engine = &course->engine;
    if (!agenda_run(&course->agenda, err) || !confirm_rare_kills(engine, err) ||
        !confirm_files_seen(engine, err))
        return false;
    for (size_t m = 0; m < course->matrix->mutants.count; m++)
        course->matrix->mutants.items[m].row.settled = true;
    course->matrix->run.finished = true;
    return audit_run(engine, audit_cells(course->request->settings),
                     (clock_ms() - course->began_ms) * AUDIT_SHARE, err);
}

static bool save_result(struct course *course, struct error *err)
{
    struct store *store = course->agenda.store;
    course->matrix->run.wall_ms = clock_ms() - course->began_ms;
    bool ok = !store || (store_begin(store, err) && agenda_remember(&course->agenda, err));
    if (course->agenda.changes)
        matrix_keep_mutants(course->matrix, course->agenda.chosen);
    return !store || store_end(store, ok && store_save(store, course->matrix, err), err);
}

/* The time ran out before any mutant. That matrix says nothing, so it replaces no other. */
static bool save_beginning(struct course *course, struct error *err)
{
    struct run_facts *run = &course->matrix->run;
    progress_warn(course->request->progress,
                  "--max-time ran out during the clean repeats, before any mutant was measured");
    if (course->engine.samples)
        samples_sum_up(course->engine.samples, course->matrix);
    note_abilities(course);
    run->wall_ms = clock_ms() - course->began_ms;
    return !course->agenda.store || (run->serial && !run->shards) ||
           store_save(course->agenda.store, course->matrix, err);
}

static bool run_engine(struct course *course, struct error *err)
{
    const struct measurement *request = course->request;
    struct engine *engine = &course->engine;
    if (!engine_open(engine, course->runner, course->matrix, request->project, request->settings,
                     request->progress, err))
        return false;
    engine->repeats = course->matrix->run.repeats;
    return run_baseline(course, err) && make_agenda(course, err) && run_rows(course, err);
}

static bool run_here(struct course *course, struct error *err)
{
    interrupt_watch();
    if (course->limit_ms)
        interrupt_after(fmax(1, course->began_ms + course->limit_ms - clock_ms()));
    bool stands = false;
    bool ok = check_earlier(course, &stands, err) && (stands || run_engine(course, err));
    if (course->limit_ms) {
        interrupt_after(0);
        if (interrupt_take())
            ok = FAIL(err, ERROR_INTERRUPTED, "interrupted");
        else if (!ok && err->kind == ERROR_INTERRUPTED)
            ok = true;
    }
    if (ok && stands)
        return adopt_earlier(course, err);
    if (ok)
        return course->planned ? save_result(course, err) : save_beginning(course, err);
    if (!ok && err->kind == ERROR_INTERRUPTED && course->agenda.store && course->planned) {
        save_result(course, &(struct error){ 0 });
        error_hint(err, "the finished mutants are stored; the same command goes on%s",
                   course->agenda.fresh ? " if you leave out --fresh" : "");
    }
    return ok;
}

static bool run_elsewhere(struct course *course, struct error *err)
{
    struct settings declared = { 0 };
    measure_declare(course->earlier_arena, &declared);
    struct cluster_request request = { .measurement = course->request,
                                       .declared = &declared,
                                       .store = course->agenda.store,
                                       .base = course->changes.base,
                                       .began_ms = course->began_ms,
                                       .limit_ms = course->limit_ms };
    return cluster_measure(&request, &course->matrix, err);
}

bool measure(struct arena *arena, const struct measurement *request, struct matrix **matrix,
             struct error *err)
{
    struct course course = { .request = request,
                             .runner = request->runner,
                             .matrix = matrix_new(arena),
                             .earlier_arena = arena_new(),
                             .began_ms = clock_ms() };
    course.agenda = (struct agenda){ .engine = &course.engine,
                                     .fresh = settings_flag(request->settings, "fresh"),
                                     .may_stop = settings_given(request->settings, "max-time") };
    bool ok = read_limit(settings_text(request->settings, "max-time"), &course.limit_ms, err) &&
              (course.runner ||
               runner_choose(request->project, request->settings, &course.runner, err)) &&
              gather(&course, err) && open_store(&course, err);
    if (ok) {
        note_facts(&course);
        bool away = course.agenda.store && !course.matrix->run.shards &&
                    cluster_is_wanted(request->settings);
        ok = away ? run_elsewhere(&course, err) : run_here(&course, err);
    }
    engine_close(&course.engine);
    store_close(course.agenda.store);
    arena_free(course.earlier_arena);
    *matrix = course.matrix;
    return ok;
}
