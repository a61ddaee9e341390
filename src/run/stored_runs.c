/* The records hold structs as they lie in memory, which is safe since their identity includes the
 * build of killrate. */
#include "run/stored_runs.h"

#include <string.h>

#include "store/cache.h"

/* A test's key is the hash of its id. */
enum { KEY_HEAD, KEY_FIRST_RUN, KEY_EVENTS };

static uint64_t identity_of(const struct clean *clean, uint64_t code, struct bytes first_run)
{
    const struct run_facts *run = &clean->matrix->run;
    uint64_t parts[] = { code, 0, run->inputs.options, run->inputs.environment, 0, 0 };
    struct event event;
    for (size_t at = 0; event_unpack(first_run, &at, &event);)
        if (event.kind == EVENT_TEST || event.kind == EVENT_RESULT)
            parts[1] += hash_text(event.test, event.outcome);
    if (clean->can.trace_sites) { /* sites are indexes in this very list of mutants */
        parts[4] = run->inputs.corpus;
        parts[5] = (uint64_t)run->shard << 32 | run->shards;
    }
    return hash_text(run->machine, hash_bytes(parts, sizeof parts, 0));
}

static bool save_buffer(struct stored_runs *runs, uint64_t key, struct buffer *record,
                        struct error *err)
{
    bool ok =
        cache_save_clean_run(runs->store, key, (struct bytes){ record->bytes, record->size }, err);
    buffer_free(record);
    return ok;
}

/* The profile, and then each sample with its detail. */
static bool save_test(struct stored_runs *runs, uint32_t t, struct error *err)
{
    const struct clean_test *test = &runs->clean->tests[t];
    struct buffer record = { 0 };
    buffer_add(&record, &test->profile, sizeof test->profile);
    for (size_t i = 0; i < test->samples.count; i++) {
        const char *detail = test->samples.items[i].detail ? test->samples.items[i].detail : "";
        buffer_add(&record, &test->samples.items[i], sizeof(struct sample));
        buffer_add(&record, detail, strlen(detail) + 1);
    }
    return save_buffer(runs, hash_text(runs->clean->matrix->tests.items[t].id, 0), &record, err);
}

static void read_test(struct clean *clean, uint32_t t, struct bytes record)
{
    clean->tests[t].samples.count = 0;
    for (size_t at = sizeof(struct profile); at < record.size; at += strlen(record.data + at) + 1) {
        struct sample sample;
        memcpy(&sample, record.data + at, sizeof sample);
        at += sizeof sample;
        sample.detail = record.data[at] ? record.data + at : NULL;
        clean_add_sample(clean, t, sample);
    }
    memcpy(&clean->tests[t].profile, record.data, sizeof(struct profile));
}

bool stored_runs_save(struct stored_runs *runs, const struct task *task, struct error *err)
{
    struct clean *clean = runs->clean;
    struct arena *scratch = arena_new();
    struct ids unsaved = bitset_ids(scratch, clean->unsaved);
    bool ok = true, has_events = task && task->events.size;
    for (size_t i = 0; ok && i < unsaved.count; i++)
        ok = save_test(runs, unsaved.items[i], err);
    bitset_clear(clean->unsaved);
    arena_free(scratch);
    if (ok && has_events) { /* the last byte is their quality */
        struct buffer record = { 0 };
        buffer_add(&record, task->events.data, task->events.size);
        buffer_add_char(&record, (char)task_trace_quality(task));
        ok = save_buffer(runs, KEY_EVENTS + runs->head.records++, &record, err);
    }
    runs->head.one_job = clean->one_job;
    return ok && ((task && !has_events) ||
                  cache_save_clean_run(
                      runs->store, KEY_HEAD,
                      (struct bytes){ (const char *)&runs->head, sizeof runs->head }, err));
}

static bool load(struct arena *scratch, struct stored_runs *runs, struct error *err)
{
    struct clean *clean = runs->clean;
    struct bytes record;
    if (!cache_find_clean_run(scratch, runs->store, KEY_FIRST_RUN, &record, err))
        return false;
    clean_take_first(clean, record, runs->head.suite_ms);
    clean->one_job = runs->head.one_job;
    for (uint32_t i = 0; i < runs->head.records; i++) {
        arena_reset(scratch);
        if (!cache_find_clean_run(scratch, runs->store, KEY_EVENTS + i, &record, err))
            return false;
        if (record.size--)
            clean_take_events(clean, record, (enum trace_quality)record.data[record.size]);
    }
    for (uint32_t t = 0; t < clean->matrix->tests.count; t++) {
        if (!cache_find_clean_run(scratch, runs->store,
                                  hash_text(clean->matrix->tests.items[t].id, 0), &record, err))
            return false;
        if (record.data)
            read_test(clean, t, record);
        clean_sum_up(clean, t);
    }
    bitset_clear(clean->unsaved);
    return true;
}

bool stored_runs_open(struct stored_runs *runs, struct bytes first_run, double suite_ms,
                      uint64_t earlier_code, bool fresh, struct error *err)
{
    struct arena *scratch = arena_new();
    uint64_t identity = identity_of(runs->clean, runs->clean->matrix->run.inputs.code, first_run);
    struct bytes head = { 0 };
    bool ok = store_begin(runs->store, err) &&
              cache_find_clean_run(scratch, runs->store, KEY_HEAD, &head, err);
    if (head.size == sizeof runs->head)
        memcpy(&runs->head, head.data, head.size);
    runs->reused =
        !fresh && (runs->head.identity == identity ||
                   runs->head.identity == identity_of(runs->clean, earlier_code, first_run));
    if (runs->reused) {
        ok = ok && load(scratch, runs, err);
    } else {
        runs->head = (struct stored_runs_head){ .first_identity = identity, .suite_ms = suite_ms };
        clean_take_first(runs->clean, first_run, suite_ms);
        ok = ok && cache_forget_clean_runs(runs->store, err) &&
             cache_save_clean_run(runs->store, KEY_FIRST_RUN, first_run, err);
    }
    runs->head.identity = identity;
    arena_free(scratch);
    return store_end(runs->store, ok && stored_runs_save(runs, NULL, err), err);
}
