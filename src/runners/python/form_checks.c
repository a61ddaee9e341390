#include "runners/python/form_checks.h"

#define WIDE "                                                            "

/* An id that is not in the map is of a test that was neither traced nor examined. A trace within
 * the suite does not show what a test reads. */
enum kind { KIND_TRACED_IN_SUITE, KIND_READS_SOURCE, KIND_BEHAVIOUR, KIND_FORM, KIND_BOTH };

/* What one job said. */
struct hearing {
    const struct matrix *matrix;
    const struct job *passed_on; /* gets each event at once; may be NULL */
    struct arena *arena;
    struct strings green_ids;
    struct buffer events; /* all of them, without `passed_on` */
    struct map red, green, reading, running;
    struct map controlled; /* they passed with the mutant on disk, once it was out of memory */
};

void python_forms_open(struct arena *arena, struct python_forms *forms)
{
    *forms = (struct python_forms){ .arena = arena_new() };
    arena_adopt(arena, forms->arena);
    pthread_mutex_init(&forms->lock, NULL);
}

static bool is_source(const struct source_file *file)
{
    return file->content.data && text_ends_with(file->path, ".py");
}

static bool is_failure(const struct event *event)
{
    return event->kind == EVENT_RESULT &&
           (event->outcome == OUTCOME_FAIL || event->outcome == OUTCOME_ERROR);
}

static bool has(const struct map *tests, const char *id)
{
    return map_get(tests, id) != NOT_FOUND;
}

static void hear(void *context, const struct event *event)
{
    struct hearing *hearing = context;
    const struct matrix *matrix = hearing->matrix;
    uint32_t file = event->file ? map_get(&matrix->file_paths, event->file) : NOT_FOUND;
    bool in_source = file != NOT_FOUND && is_source(&matrix->files.items[file]);
    struct map *tests = NULL;
    if (is_failure(event) && !event->searched)
        tests = &hearing->red;
    else if (event->kind == EVENT_CONTROL)
        tests = &hearing->controlled;
    else if (event->kind == EVENT_RESULT && event->outcome == OUTCOME_PASS)
        tests = &hearing->green;
    else if (event->kind == EVENT_SPAWNS ||
             (event->kind == EVENT_USES && (in_source || !event->file)))
        tests = &hearing->reading;
    else if (event->kind == EVENT_LINES && in_source && event->numbers.count && !event->in_setup)
        tests = &hearing->running;
    if (tests && event->test && !has(tests, event->test)) {
        const char *id = arena_strdup(hearing->arena, event->test);
        map_put(hearing->arena, tests, id, 0);
        if (tests == &hearing->green)
            LIST_PUSH(hearing->arena, &hearing->green_ids, id);
    }
    if (hearing->passed_on)
        job_report(hearing->passed_on, *event);
    else
        event_pack(&hearing->events, event);
}

static bool listen_to(job_runner *run, struct worker *worker, struct job job,
                      struct hearing *hearing, struct error *err)
{
    hearing->matrix = worker->suite->matrix;
    hearing->arena = worker->scratch;
    job.take = hear;
    job.context = hearing;
    return run(worker, &job, err);
}

static uint32_t kind_of(struct python_forms *forms, const char *id)
{
    pthread_mutex_lock(&forms->lock);
    uint32_t kind = map_get(&forms->kinds, id);
    pthread_mutex_unlock(&forms->lock);
    return kind;
}

static bool is_unexamined(uint32_t kind)
{
    return kind == NOT_FOUND || kind <= KIND_READS_SOURCE;
}

/* What was found by examining a test stands. So does a trace that saw it read. */
static void note(struct python_forms *forms, const char *id, enum kind kind, bool examined)
{
    pthread_mutex_lock(&forms->lock);
    uint32_t before = map_get(&forms->kinds, id);
    if (before == NOT_FOUND || before == KIND_TRACED_IN_SUITE || examined ||
        (before == KIND_BEHAVIOUR && kind == KIND_READS_SOURCE))
        map_put(forms->arena, &forms->kinds, arena_strdup(forms->arena, id), kind);
    pthread_mutex_unlock(&forms->lock);
}

static void note_traces(struct python_forms *forms, const struct hearing *heard, bool in_suite)
{
    for (size_t i = 0; i < heard->green_ids.count; i++) {
        const char *id = heard->green_ids.items[i];
        enum kind kind = has(&heard->reading, id) ? KIND_READS_SOURCE : KIND_BEHAVIOUR;
        note(forms, id, in_suite ? KIND_TRACED_IN_SUITE : kind, false);
    }
}

static const struct mutant *untidy_mutant(struct python_forms *forms, const struct matrix *matrix)
{
    static const char text[] = "\nif  False and (not not True):" WIDE WIDE "pass;\n";
    pthread_mutex_lock(&forms->lock);
    if (!forms->untidy) {
        forms->untidy = ARENA_NEW(forms->arena, struct mutant);
        *forms->untidy = (struct mutant){ .id = "\x01untidy", .origin = ORIGIN_REPLACEMENT };
        for (uint32_t f = 0; f < matrix->files.count; f++) {
            uint32_t end = (uint32_t)matrix->files.items[f].content.size;
            struct edit edit = {
                .file = f, .line = 1, .start = end, .end = end, .text = { text, sizeof text - 1 }
            };
            if (is_source(&matrix->files.items[f]))
                LIST_PUSH(forms->arena, &forms->untidy->edits, edit);
        }
    }
    pthread_mutex_unlock(&forms->lock);
    return forms->untidy;
}

/* Runs some of the job's tests with another mutant on disk, or traced with none. */
static bool try_with(job_runner *run, struct worker *worker, const struct job *job,
                     const struct mutant *mutant, enum isolation isolation, struct ids tests,
                     struct hearing *hearing, struct error *err)
{
    const struct matrix *matrix = worker->suite->matrix;
    struct limit *limits = ARENA_ARRAY(worker->scratch, struct limit, tests.count);
    for (size_t i = 0; i < tests.count; i++)
        limits[i] = job->unlisted;
    struct job other = { .kind = JOB_TESTS,
                         .mutant = mutant,
                         .mutant_index = NOT_FOUND,
                         .tests = tests,
                         .isolation = isolation,
                         .trace = !mutant,
                         .seed = job->seed,
                         .limits = limits,
                         .limits_if_first = limits,
                         .startup = job->unlisted,
                         .unlisted = job->unlisted };
    bool ok = !tests.count || (workspace_apply(worker->workspace, matrix, mutant, err) &&
                               listen_to(run, worker, other, hearing, err) &&
                               workspace_apply(worker->workspace, matrix, job->mutant, err));
    buffer_free(&hearing->events);
    return ok;
}

/* A search counts only with a control, and a control shows that the text is not the cause. */
static bool needs_examining(struct python_forms *forms, const struct hearing *heard, const char *id)
{
    return has(&heard->red, id) && !has(&heard->controlled, id) &&
           is_unexamined(kind_of(forms, id));
}

static struct ids suspects_of(struct python_forms *forms, struct worker *worker,
                              const struct job *job, const struct hearing *heard)
{
    struct ids tests = { 0 };
    for (size_t i = 0; i < job->tests.count; i++)
        if (needs_examining(forms, heard,
                            worker->suite->matrix->tests.items[job->tests.items[i]].id))
            LIST_PUSH(worker->scratch, &tests, job->tests.items[i]);
    return tests;
}

/* A job that is stopped loses the failures of its unexamined tests. One that outlasts --max-time
 * would do so in every run, so tests that will get no control are then examined before it. */
static struct ids to_examine_first(struct python_forms *forms, struct worker *worker,
                                   const struct job *job)
{
    struct ids tests = { 0 };
    if (job->mutant_index == NOT_FOUND || job->search || job->tests.count < 2 ||
        !settings_given(worker->suite->settings, "max-time"))
        return tests;
    for (size_t i = 0; i < job->tests.count; i++) {
        uint32_t kind = kind_of(forms, worker->suite->matrix->tests.items[job->tests.items[i]].id);
        if (is_unexamined(kind) &&
            (kind != KIND_TRACED_IN_SUITE || job->mutant->origin != ORIGIN_GENERATED))
            LIST_PUSH(worker->scratch, &tests, job->tests.items[i]);
    }
    return tests;
}

static bool examine(struct python_forms *forms, job_runner *run, struct worker *worker,
                    const struct job *job, struct ids tests, struct error *err)
{
    const struct matrix *matrix = worker->suite->matrix;
    struct ids failed_untidy = { 0 };
    struct hearing untidy = { 0 }, clean = { 0 };
    if (!tests.count)
        return true;
    if (!try_with(run, worker, job, untidy_mutant(forms, matrix), ISOLATION_COLD, tests, &untidy,
                  err))
        return false;
    for (size_t i = 0; i < tests.count; i++)
        if (has(&untidy.red, matrix->tests.items[tests.items[i]].id))
            LIST_PUSH(worker->scratch, &failed_untidy, tests.items[i]);
    if (!try_with(run, worker, job, NULL, ISOLATION_COLD, failed_untidy, &clean, err))
        return false;
    for (size_t i = 0; i < tests.count; i++) {
        const char *id = matrix->tests.items[tests.items[i]].id;
        bool is_check = has(&clean.green, id) && has(&clean.reading, id);
        bool is_news = is_check && is_unexamined(kind_of(forms, id));
        enum kind kind = has(&clean.running, id) ? KIND_BOTH : KIND_FORM;
        note(forms, id, is_check ? kind : KIND_BEHAVIOUR, true);
        if (is_news)
            progress_warn(worker->suite->progress,
                          "'%s' checks how the source is written, so its failures %s", id,
                          kind == KIND_FORM ? "are no catches" : "count as unknown");
    }
    return true;
}

static bool run_traced(struct python_forms *forms, job_runner *run, struct worker *worker,
                       const struct job *job, struct error *err)
{
    struct hearing heard = { .passed_on = job };
    bool ok = listen_to(run, worker, *job, &heard, err);
    if (ok)
        note_traces(forms, &heard, job_is_suite(job));
    return ok;
}

/* A trace in a fork clears most tests, and costs far less than the load that examines one. */
static bool examine_suspects(struct python_forms *forms, job_runner *run, struct worker *worker,
                             const struct job *job, const struct hearing *heard, struct error *err)
{
    struct ids suspects = suspects_of(forms, worker, job, heard), untraced = { 0 };
    struct hearing traced = { 0 };
    for (size_t i = 0; i < suspects.count; i++)
        if (kind_of(forms, heard->matrix->tests.items[suspects.items[i]].id) ==
            KIND_TRACED_IN_SUITE)
            LIST_PUSH(worker->scratch, &untraced, suspects.items[i]);
    if (!try_with(run, worker, job, NULL, ISOLATION_ALONE, untraced, &traced, err))
        return false;
    note_traces(forms, &traced, false);
    return examine(forms, run, worker, job, suspects_of(forms, worker, job, heard), err);
}

static void pass_on(struct python_forms *forms, const struct job *job, const struct hearing *heard)
{
    struct bytes events = { heard->events.bytes, heard->events.size };
    struct event event;
    for (size_t at = 0; event_unpack(events, &at, &event);) {
        uint32_t kind = is_failure(&event) ? kind_of(forms, event.test) : KIND_BEHAVIOUR;
        if (kind == KIND_FORM || kind == KIND_BOTH) {
            event.outcome = kind == KIND_FORM ? OUTCOME_PASS : OUTCOME_UNKNOWN;
            event.detail = NULL;
        }
        /* Only a job that was stopped leaves one unexamined. */
        if (!is_failure(&event) || !needs_examining(forms, heard, event.test))
            job_report(job, event);
    }
}

bool python_forms_run(struct python_forms *forms, job_runner *run, struct worker *worker,
                      const struct job *job, struct error *err)
{
    if (job->trace && !job->mutant)
        return run_traced(forms, run, worker, job, err);
    if (!examine(forms, run, worker, job, to_examine_first(forms, worker, job), err))
        return false;
    bool in_doubt = false;
    struct job controlled = *job;
    controlled.controls = ids_copy(worker->scratch, job->controls);
    for (size_t i = 0; job->mutant_index != NOT_FOUND && i < job->tests.count; i++) {
        uint32_t t = job->tests.items[i];
        uint32_t kind = kind_of(forms, worker->suite->matrix->tests.items[t].id);
        in_doubt |= kind != KIND_BEHAVIOUR;
        /* Until its lone run tells, a control costs far less than the load that examines it. */
        if (kind == KIND_TRACED_IN_SUITE && !job->in_order)
            ids_insert(worker->scratch, &controlled.controls, t);
    }
    if (!in_doubt)
        return run(worker, job, err);
    struct hearing heard = { 0 };
    bool ok = listen_to(run, worker, controlled, &heard, err) &&
              examine_suspects(forms, run, worker, job, &heard, err);
    pass_on(forms, job, &heard);
    buffer_free(&heard.events);
    return ok;
}
