#include "run/journal.h"

#include <string.h>

#include "store/cache.h"

enum { KEY_HEAD, KEY_FIRST_PASS, KEY_TIMES };

struct journal {
    struct runner stand_in; /* first, so that the engine's runner leads back here */
    const struct runner *runner;
    struct engine *engine;
    struct store *store;
    uint64_t earlier_code;
    bool fresh, replays;
    struct arena *arena;
    struct map asked; /* how often each job came; the engine's lock guards it and the store */
};

/* An event is this, then its numbers, then its texts, padded to keep the next one aligned. */
struct packed {
    double ms;
    uint32_t size, line, number_count;
    uint8_t kind, outcome, flags, texts_present;
};

enum { FLAG_TEST_CODE = 1, FLAG_ALONE = 2, FLAG_SHARED_FAILURE = 4 };

static void pack(struct buffer *out, const struct event *event)
{
    static const char padding[sizeof(double)];
    const char *const texts[] = { event->test, event->group, event->file, event->name,
                                  event->detail };
    struct packed head = { .ms = event->ms,
                           .line = event->line,
                           .number_count = (uint32_t)event->numbers.count,
                           .kind = (uint8_t)event->kind,
                           .outcome = (uint8_t)event->outcome,
                           .flags = (uint8_t)(event->test_code * FLAG_TEST_CODE |
                                              event->alone * FLAG_ALONE |
                                              event->shared_failure * FLAG_SHARED_FAILURE) };
    size_t start = out->size;
    buffer_add(out, &head, sizeof head);
    if (event->numbers.count)
        buffer_add(out, event->numbers.items, event->numbers.count * sizeof(uint32_t));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i]) {
            head.texts_present |= 1 << i;
            buffer_add(out, texts[i], strlen(texts[i]) + 1);
        }
    buffer_add(out, padding, -out->size % sizeof padding);
    head.size = (uint32_t)(out->size - start);
    memcpy(out->bytes + start, &head, sizeof head);
}

static void replay(const struct job *job, struct bytes events)
{
    for (size_t at = 0; at < events.size;) {
        const struct packed *head = (const struct packed *)(events.data + at);
        uint32_t *numbers = (uint32_t *)(head + 1);
        struct event event = { .kind = (enum event_kind)head->kind,
                               .line = head->line,
                               .test_code = head->flags & FLAG_TEST_CODE,
                               .outcome = (enum outcome)head->outcome,
                               .ms = head->ms,
                               .alone = head->flags & FLAG_ALONE,
                               .shared_failure = head->flags & FLAG_SHARED_FAILURE,
                               .numbers = { numbers, head->number_count, head->number_count } };
        const char **const texts[] = { &event.test, &event.group, &event.file, &event.name,
                                       &event.detail };
        const char *text = (const char *)(numbers + head->number_count);
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            if (head->texts_present >> i & 1) {
                *texts[i] = text;
                text += strlen(text) + 1;
            }
        job_report(job, event);
        at += head->size;
    }
}

struct recording {
    const struct job *job;
    struct buffer events;
    uint64_t digest; /* of the tests and their outcomes, in any order */
};

static void record(void *context, const struct event *event)
{
    struct recording *recording = context;
    pack(&recording->events, event);
    job_report(recording->job, *event);
}

/* Holds back all but the list of tests, until it is known which pass counts. */
static void record_first(void *context, const struct event *event)
{
    struct recording *recording = context;
    if (event->kind == EVENT_TEST || event->kind == EVENT_RESULT)
        recording->digest += hash_text(event->test, event->outcome);
    if (event->kind == EVENT_TEST)
        job_report(recording->job, *event);
    else
        pack(&recording->events, event);
}

static struct bytes recorded(const struct recording *recording)
{
    return (struct bytes){ buffer_text(&recording->events), recording->events.size };
}

static uint64_t identity(const struct engine *engine, uint64_t code, uint64_t digest)
{
    const struct run_facts *run = &engine->matrix->run;
    uint64_t parts[] = { code, digest, run->inputs.options, run->inputs.environment, 0, 0 };
    if (engine->suite.can.trace_sites) { /* sites are places in this very list of mutants */
        parts[4] = run->inputs.corpus;
        parts[5] = (uint64_t)run->shard << 32 | run->shards;
    }
    return hash_text(run->machine, hash_bytes(parts, sizeof parts, 0));
}

/* Replaces `events` by the recorded ones if those count, and otherwise starts the journal again. */
static bool choose_first_pass(struct journal *journal, uint64_t digest, struct bytes *events,
                              struct error *err)
{
    struct store *store = journal->store;
    uint64_t now = identity(journal->engine, journal->engine->matrix->run.inputs.code, digest);
    uint64_t earlier = identity(journal->engine, journal->earlier_code, digest);
    struct bytes head = { 0 };
    bool ok =
        store_begin(store, err) && cache_find_events(journal->arena, store, KEY_HEAD, &head, err);
    journal->replays =
        !journal->fresh && head.size == sizeof now &&
        (memcmp(head.data, &now, sizeof now) == 0 || memcmp(head.data, &earlier, sizeof now) == 0);
    if (journal->replays)
        ok = ok && cache_find_events(journal->arena, store, KEY_FIRST_PASS, events, err);
    else
        ok = ok && cache_forget_events(store, err) &&
             cache_save_events(store, KEY_FIRST_PASS, *events, err);
    ok = ok &&
         cache_save_events(store, KEY_HEAD, (struct bytes){ (const char *)&now, sizeof now }, err);
    return store_end(store, ok, err);
}

static bool run_first(struct journal *journal, struct worker *worker, const struct job *job,
                      struct error *err)
{
    struct recording recording = { .job = job };
    struct job watched = *job;
    watched.take = record_first;
    watched.context = &recording;
    bool ok = journal->runner->run(worker, &watched, err);
    struct bytes events = recorded(&recording);
    ok = ok && choose_first_pass(journal, recording.digest, &events, err);
    replay(job, events);
    buffer_free(&recording.events);
    return ok;
}

/* A job that is asked for twice is meant to run twice. */
static uint64_t key_of(struct journal *journal, const struct job *job)
{
    const struct engine *engine = journal->engine;
    uint64_t parts[] = {
        job_is_suite(job), job->isolation, job->trace, job->seed, engine->jobs, 0
    };
    for (size_t i = 0; i < job->tests.count; i++)
        parts[5] += hash_text(engine->matrix->tests.items[job->tests.items[i]].id, 0);
    uint64_t hash = hash_bytes(parts, sizeof parts, 0);
    const char *name = arena_printf(journal->arena, "%llx", (unsigned long long)hash);
    uint32_t times = map_get(&journal->asked, name);
    times = times == NOT_FOUND ? 0 : times + 1;
    map_put(journal->arena, &journal->asked, name, times);
    return hash + times;
}

static bool run(struct worker *worker, const struct job *job, struct error *err)
{
    struct engine *engine =
        (struct engine *)((char *)worker->suite - offsetof(struct engine, suite));
    struct journal *journal = (struct journal *)engine->runner;
    if (job->mutant)
        return journal->runner->run(worker, job, err);
    if (!job->tests.count)
        return run_first(journal, worker, job, err);

    struct bytes events;
    pthread_mutex_lock(&engine->lock);
    uint64_t key = key_of(journal, job);
    bool ok = cache_find_events(worker->scratch, journal->store, key, &events, err);
    pthread_mutex_unlock(&engine->lock);
    if (ok && events.data)
        replay(job, events);
    if (!ok || events.data)
        return ok;

    struct recording recording = { .job = job };
    struct job watched = *job;
    watched.take = record;
    watched.context = &recording;
    ok = journal->runner->run(worker, &watched, err);
    pthread_mutex_lock(&engine->lock);
    ok = ok && cache_save_events(journal->store, key, recorded(&recording), err);
    pthread_mutex_unlock(&engine->lock);
    buffer_free(&recording.events);
    return ok;
}

struct journal *journal_open(struct engine *engine, struct store *store, uint64_t earlier_code,
                             bool fresh)
{
    struct arena *arena = arena_new();
    struct journal *journal = ARENA_NEW(arena, struct journal);
    *journal = (struct journal){ .stand_in = *engine->runner,
                                 .runner = engine->runner,
                                 .engine = engine,
                                 .store = store,
                                 .earlier_code = earlier_code,
                                 .fresh = fresh,
                                 .arena = arena };
    journal->stand_in.run = run;
    engine->runner = &journal->stand_in;
    return journal;
}

bool journal_align(struct journal *journal, struct error *err)
{
    struct engine *engine = journal->engine;
    double times[] = { engine->suite_ms, engine->startup_ms };
    struct bytes kept;
    if (!cache_find_events(journal->arena, journal->store, KEY_TIMES, &kept, err))
        return false;
    if (kept.size != sizeof times)
        return cache_save_events(journal->store, KEY_TIMES,
                                 (struct bytes){ (const char *)times, sizeof times }, err);
    memcpy(times, kept.data, sizeof times);
    engine->suite_ms = times[0];
    engine->startup_ms = times[1];
    return true;
}

bool journal_replays(const struct journal *journal)
{
    return journal->replays;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    journal->engine->runner = journal->runner;
    arena_free(journal->arena);
}
