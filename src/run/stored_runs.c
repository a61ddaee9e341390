/* The records hold structs as they lie in memory, which is safe since their identity includes the
 * build of killrate. */
#include "run/stored_runs.h"

#include <string.h>

#include "store/cache.h"

/* A test's key is the hash of its id. */
enum { KEY_HEAD, KEY_FIRST_RUN, KEY_SITES, KEY_EVENTS };

static uint64_t conditions_of(const struct clean *clean)
{
    const struct run_facts *run = &clean->matrix->run;
    return hash_text(run->machine, run->inputs.options ^ run->inputs.environment);
}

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

struct carrying {
    struct arena *arena;
    struct stored_runs *runs;
    struct carried_runs carried;
    struct bytes sites;           /* today's, as in KEY_SITES */
    LIST_OF(struct bytes) events; /* moved, each with its quality */
};

/* For each mutant: its key if it is switched, so that sites in the events name it; else 0. */
static struct bytes sites_of(struct arena *arena, const uint64_t *row_keys, struct bitset switched)
{
    uint64_t *keys = ARENA_ARRAY(arena, uint64_t, switched.size);
    for (size_t m = 0; m < switched.size; m++)
        keys[m] = bitset_has(switched, m) ? row_keys[m] : 0;
    return (struct bytes){ (const char *)keys, switched.size * sizeof *keys };
}

static const char *site_name(struct arena *arena, struct bytes sites, size_t m)
{
    uint64_t key;
    memcpy(&key, sites.data + m * sizeof key, sizeof key);
    return key ? arena_printf(arena, "%llx", (unsigned long long)key) : NULL;
}

static void move_sites(struct carrying *carrying, struct bytes before)
{
    struct arena *arena = carrying->arena;
    struct map now = { 0 };
    for (uint32_t m = 0; m < carrying->carried.matrix->mutants.count; m++)
        if (site_name(arena, carrying->sites, m))
            map_put(arena, &now, site_name(arena, carrying->sites, m), m);
    for (size_t m = 0; m < before.size / sizeof(uint64_t); m++) {
        const char *name = site_name(arena, before, m);
        LIST_PUSH(arena, &carrying->carried.sites, name ? map_get(&now, name) : NOT_FOUND);
    }
}

/* Whether each site of today is one that the earlier traces counted, or lies on a changed line. */
static bool knows_sites(const struct carrying *carrying)
{
    const struct carried_runs *carried = &carrying->carried;
    struct arena *arena = carrying->arena;
    struct bitset known = bitset_new(arena, carried->matrix->mutants.count);
    for (size_t m = 0; m < carried->sites.count; m++)
        if (carried->sites.items[m] != NOT_FOUND)
            bitset_add(known, carried->sites.items[m]);
    for (size_t m = 0; m < known.size; m++) {
        const struct edit *edit = carried->matrix->mutants.items[m].edits.items;
        if (!bitset_has(known, m) && site_name(arena, carrying->sites, m) &&
            !line_moves_is_new(carried->moves, edit->file, edit->line))
            return false;
    }
    return true;
}

static enum outcome first_outcome(const struct clean *clean, uint32_t t)
{
    for (size_t i = 0; i < clean->tests[t].samples.count; i++) {
        const struct sample *sample = &clean->tests[t].samples.items[i];
        if (sample->in_suite && sample->seed_step == FIRST_SEED_STEP)
            return sample->outcome;
    }
    return OUTCOME_UNKNOWN;
}

/* Gives each unchanged test its earlier samples, unless today's first run contradicts them. */
static bool carry_tests(struct carrying *carrying, struct error *err)
{
    struct carried_runs *carried = &carrying->carried;
    struct clean *clean = carrying->runs->clean;
    for (size_t i = 0; i < carried->earlier->tests.count; i++) {
        const struct test *test = &carried->earlier->tests.items[i];
        uint32_t t = map_get(&carried->tests, test->id);
        struct bytes record;
        if (t == NOT_FOUND)
            continue;
        if (!cache_find_clean_run(carrying->arena, carrying->runs->store, hash_text(test->id, 0),
                                  &record, err))
            return false;
        struct clean_test today = clean->tests[t];
        enum outcome outcome = first_outcome(clean, t);
        clean->tests[t].samples.capacity = 0;
        clean->tests[t].samples.items = NULL;
        if (record.data)
            read_test(clean, t, record);
        if (!record.data || first_outcome(clean, t) != outcome) {
            clean->tests[t] = today;
            map_put(carrying->arena, &carried->tests, test->id, NOT_FOUND);
            continue;
        }
        carrying->runs->carried++;
        if (test->file)
            map_put(carrying->arena, &carried->groups, test->file, 0);
    }
    return true;
}

static bool carry_events(struct carrying *carrying, struct error *err)
{
    struct stored_runs *runs = carrying->runs;
    struct arena *scratch = arena_new();
    bool ok = true;
    for (uint32_t i = 0; ok && i < runs->head.records; i++, arena_reset(scratch)) {
        struct bytes record;
        struct buffer moved = { 0 };
        ok = cache_find_clean_run(scratch, runs->store, KEY_EVENTS + i, &record, err);
        if (!ok || !record.size--)
            continue;
        carried_runs_move_events(&carrying->carried, record, &moved);
        size_t size = moved.size;
        buffer_add_char(&moved, record.data[record.size]);
        const char *events = buffer_finish(&moved, carrying->arena);
        clean_take_events(runs->clean, (struct bytes){ events, size },
                          (enum trace_quality)events[size]);
        if (size)
            LIST_PUSH(carrying->arena, &carrying->events, (struct bytes){ events, size + 1 });
    }
    arena_free(scratch);
    return ok;
}

static bool carry(struct carrying *carrying, const struct last_run *last, struct error *err)
{
    struct stored_runs *runs = carrying->runs;
    struct clean *clean = runs->clean;
    struct bytes sites;
    if (!last->matrix || last->matrix->run.inputs.code != runs->head.code ||
        runs->head.conditions != conditions_of(clean))
        return true;
    carrying->carried = carried_runs_new(carrying->arena, last->matrix, clean->matrix, last->moves,
                                         last->unchanged);
    if (!cache_find_clean_run(carrying->arena, runs->store, KEY_SITES, &sites, err))
        return false;
    move_sites(carrying, sites);
    if (!knows_sites(carrying))
        return true;
    if (!carry_tests(carrying, err) || (runs->carried && !carry_events(carrying, err)))
        return false;
    clean->one_job |= runs->carried && runs->head.one_job;
    for (uint32_t t = 0; t < clean->matrix->tests.count; t++)
        clean_sum_up(clean, t);
    return true;
}

static bool start_over(struct carrying *carrying, struct bytes first_run, struct error *err)
{
    struct stored_runs *runs = carrying->runs;
    bool ok = cache_forget_clean_runs(runs->store, err) &&
              cache_save_clean_run(runs->store, KEY_FIRST_RUN, first_run, err);
    for (size_t i = 0; ok && i < carrying->events.count; i++)
        ok = cache_save_clean_run(runs->store, KEY_EVENTS + runs->head.records++,
                                  carrying->events.items[i], err);
    return ok && cache_save_clean_run(runs->store, KEY_SITES, carrying->sites, err);
}

bool stored_runs_open(struct stored_runs *runs, struct bytes first_run, double suite_ms,
                      const struct last_run *last, const uint64_t *row_keys, struct bitset switched,
                      bool fresh, struct error *err)
{
    struct arena *scratch = arena_new();
    uint64_t code = runs->clean->matrix->run.inputs.code;
    uint64_t identity = identity_of(runs->clean, code, first_run);
    struct bytes head = { 0 };
    bool ok = store_begin(runs->store, err) &&
              cache_find_clean_run(scratch, runs->store, KEY_HEAD, &head, err);
    if (head.size == sizeof runs->head)
        memcpy(&runs->head, head.data, head.size);
    runs->reused =
        !fresh && (runs->head.identity == identity ||
                   runs->head.identity == identity_of(runs->clean, last->code, first_run));
    if (runs->reused) {
        ok = ok && load(scratch, runs, err);
    } else {
        struct carrying carrying = { .arena = scratch,
                                     .runs = runs,
                                     .sites = sites_of(scratch, row_keys, switched) };
        clean_take_first(runs->clean, first_run, suite_ms);
        ok = ok && (fresh || carry(&carrying, last, err));
        runs->head = (struct stored_runs_head){ .first_identity = identity, .suite_ms = suite_ms };
        ok = ok && start_over(&carrying, first_run, err);
    }
    runs->head.identity = identity;
    runs->head.code = code;
    runs->head.conditions = conditions_of(runs->clean);
    arena_free(scratch);
    return store_end(runs->store, ok && stored_runs_save(runs, NULL, err), err);
}
