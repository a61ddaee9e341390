#include "plan/clean.h"

#include <math.h>

#include "model/stability.h"

/* A run of the suite takes about this many times as long with a rough trace. */
#define TRACED_SUITE_TIMES 1.08

static struct bitset reject_test_code(struct matrix *matrix, struct strings paths)
{
    struct bitset test_code = bitset_new(matrix->arena, matrix->files.count);
    for (size_t i = 0; i < paths.count; i++) {
        uint32_t file = map_get(&matrix->file_paths, paths.items[i]);
        if (file != NOT_FOUND) {
            bitset_add(test_code, file);
            matrix->files.items[file].mutable = false;
        }
    }
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->origin == ORIGIN_GENERATED && bitset_has(test_code, mutant->edits.items->file))
            mutant_reject(mutant, "it is in test code");
    }
    return test_code;
}

struct clean *clean_new(struct matrix *matrix, struct abilities can, struct bitset switched,
                        struct bytes events)
{
    struct arena *arena = matrix->arena;
    struct strings test_code = { 0 };
    struct event event;
    for (size_t at = 0; event_unpack(events, &at, &event);) {
        if (event.kind != EVENT_TEST && event.kind != EVENT_RESULT)
            continue;
        uint32_t t = matrix_add_test(matrix, event.test);
        struct test *test = &matrix->tests.items[t];
        if (event.kind == EVENT_RESULT || !event.file)
            continue;
        test->file = arena_strdup(arena, event.file);
        test->line = event.line;
        test->names = arena_strdup(arena, event.name);
        test->weak = event.weak;
        if (event.test_code)
            LIST_PUSH(arena, &test_code, test->file);
    }
    struct clean *clean = ARENA_NEW(arena, struct clean);
    *clean = (struct clean){ .matrix = matrix,
                             .can = can,
                             .reach = reach_new(matrix, can, switched,
                                                reject_test_code(matrix, test_code)),
                             .tests = ARENA_ARRAY(arena, struct clean_test, matrix->tests.count),
                             .unsaved = bitset_new(arena, matrix->tests.count) };
    return clean;
}

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median(struct times times)
{
    if (!times.count)
        return NAN;
    sort_items(times.items, times.count, sizeof(double), compare_times);
    return (times.items[times.count / 2] + times.items[(times.count - 1) / 2]) / 2;
}

static void add_fixture(struct clean *clean, uint32_t t, const struct event *event)
{
    struct matrix *matrix = clean->matrix;
    uint32_t fixture = matrix_add_fixture(matrix, event->name);
    while (clean->fixtures.count <= fixture)
        LIST_PUSH(matrix->arena, &clean->fixtures, (struct times){ 0 });
    ids_insert(matrix->arena, &matrix->tests.items[t].fixtures, fixture);
    if (event->inherited)
        ids_insert(matrix->arena, &clean->made_ahead, fixture);
    if (event->ms > 0)
        LIST_PUSH(matrix->arena, &clean->fixtures.items[fixture], event->ms);
}

static void cost_fixtures(struct clean *clean)
{
    for (size_t f = 0; f < clean->fixtures.count; f++)
        if (clean->fixtures.items[f].count)
            clean->matrix->fixtures.items[f].cost_ms = median(clean->fixtures.items[f]);
}

void clean_take_events(struct clean *clean, struct bytes events, enum trace_quality quality)
{
    struct event event;
    bool has_fixtures = false;
    for (size_t at = 0; event_unpack(events, &at, &event);) {
        has_fixtures |= event.kind == EVENT_FIXTURE && !quality;
        uint32_t t = event.test ? map_get(&clean->matrix->test_ids, event.test) : NOT_FOUND;
        if (quality)
            reach_add(clean->reach, &event, quality);
        else if (event.kind == EVENT_FIXTURE && t != NOT_FOUND)
            add_fixture(clean, t, &event);
        if (event.kind == EVENT_SHIFTS && t != NOT_FOUND)
            clean->matrix->tests.items[t].shifts = true;
        clean->uses_server |= event.kind == EVENT_SERVER;
        clean->any_contends |= event.kind == EVENT_CONTENDS;
        if (event.kind == EVENT_SERVER && event.name) {
            clean->shared_database = arena_strdup(clean->matrix->arena, event.name);
            clean->one_job = true;
        }
        for (uint32_t i = 0; event.kind == EVENT_CONTENDS && i < clean->matrix->tests.count; i++)
            if (!event.test || i == t)
                clean_change(clean, i)->contends = true;
    }
    if (has_fixtures)
        cost_fixtures(clean);
}

void clean_take_first(struct clean *clean, struct bytes events, double first_run_ms)
{
    const struct matrix *matrix = clean->matrix;
    struct event event;
    clean_take_events(clean, events, TRACE_NONE);
    for (size_t at = 0; event_unpack(events, &at, &event);)
        if (event.kind == EVENT_RESULT && event.outcome != OUTCOME_UNKNOWN)
            clean_add_sample(clean, map_get(&matrix->test_ids, event.test),
                             (struct sample){ .outcome = event.outcome,
                                              .seed_step = FIRST_SEED_STEP,
                                              .ms = event.ms,
                                              .detail = event.detail,
                                              .in_suite = true });
    double startup_ms = clean->first_run_ms = clean->suite_ms = first_run_ms;
    for (size_t at = 0; event_unpack(events, &at, &event);)
        clean->suite_ms -= event.kind == EVENT_COLD_START ? event.ms : 0;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        struct profile *profile = clean_change(clean, t);
        /* The suite is the only way to run such a test. */
        if (!clean->can.isolate)
            *profile =
                (struct profile){ .quality = TRACE_EXACT, .controlled = true, .checked = true };
        clean_sum_up(clean, t);
        startup_ms -= clean->can.isolate ? fmax(0, matrix->tests.items[t].cost_ms) : 0;
    }
    for (size_t f = 0; f < matrix->fixtures.count; f++)
        startup_ms -= matrix->fixtures.items[f].cost_ms;
    clean->startup_ms = fmax(startup_ms, 0);
}

enum trace_quality task_trace_quality(const struct task *task)
{
    return !task->trace ? TRACE_NONE : task->kind == TASK_SUITE ? TRACE_ROUGH : TRACE_EXACT;
}

static void record_lone(struct clean *clean, struct profile *profile, struct result result)
{
    /* Tracing lines takes about as long as running them. */
    profile->alone_ms = fmax(profile->alone_ms, result.ms / (clean->can.trace_lines ? 2 : 1));
    profile->fingerprint = result.fingerprint;
    profile->quality = TRACE_EXACT;
    profile->doubted |= result.outcome == OUTCOME_UNKNOWN;
    profile->checked = !clean->can.shortcuts;
    profile->controlled |= profile->checked;
    profile->suspect &= !profile->checked;
}

static void record_test(struct clean *clean, const struct task *task, uint32_t t,
                        struct result result)
{
    struct profile *profile = clean_change(clean, t);
    if (task->kind == TASK_CONTROL_RUN) {
        profile->least = result.least > profile->least ? result.least : profile->least;
        profile->helped_by_loading = result.helped_by_loading;
        profile->checked = profile->controlled = true;
        profile->suspect = false;
        profile->alone_ms = result.ms > 0 ? result.ms : profile->alone_ms;
        return;
    }
    if (task->kind == TASK_LONE)
        record_lone(clean, profile, result);
    else if (task->trace && !profile->quality)
        profile->quality = TRACE_ROUGH;
    /* With few repeats the traced run of the suite is none of them. */
    if (task->kind == TASK_LONE || task->seed_step)
        clean_add_sample(clean, t,
                         (struct sample){ result.outcome, task->seed_step, result.ms, result.detail,
                                          task->kind != TASK_LONE, task->trace, task->crowded });
}

void clean_record(struct clean *clean, const struct task *task)
{
    clean_take_events(clean, task->events, task_trace_quality(task));
    for (size_t i = 0; i < task->tests.count; i++) {
        if (task->results[i].given || !task->stopped)
            record_test(clean, task, task->tests.items[i], task->results[i]);
        clean_sum_up(clean, task->tests.items[i]);
    }
}

void clean_take_first_trace(struct clean *clean, struct bytes events)
{
    clean_take_events(clean, events, TRACE_ROUGH);
    clean->suite_ms /= TRACED_SUITE_TIMES;
    for (uint32_t t = 0; t < clean->matrix->tests.count; t++) {
        struct clean_test *test = &clean->tests[t];
        if (test->profile.quality || test->samples.count != 1)
            continue;
        clean_change(clean, t)->quality = TRACE_ROUGH;
        test->samples.items->traced = true;
        clean_sum_up(clean, t);
    }
}

struct profile *clean_change(struct clean *clean, uint32_t test)
{
    bitset_add(clean->unsaved, test);
    return &clean->tests[test].profile;
}

void clean_add_sample(struct clean *clean, uint32_t test, struct sample sample)
{
    sample.detail = arena_strdup(clean->matrix->arena, sample.detail);
    LIST_PUSH(clean->matrix->arena, &clean->tests[test].samples, sample);
    clean_change(clean, test)->triaged &= !outcome_catches(sample.outcome);
}

void clean_drop_samples(struct clean *clean, uint32_t test, sample_filter *unwanted)
{
    struct clean_test *own = &clean->tests[test];
    size_t kept = 0;
    for (size_t i = 0; i < own->samples.count; i++)
        if (!unwanted(&own->samples.items[i]))
            own->samples.items[kept++] = own->samples.items[i];
    own->samples.count = kept;
    bitset_add(clean->unsaved, test);
}

size_t clean_count_samples(const struct clean *clean, uint32_t test, sample_filter *wanted)
{
    const struct clean_test *own = &clean->tests[test];
    size_t count = 0;
    for (size_t i = 0; i < own->samples.count; i++)
        count += wanted(&own->samples.items[i]);
    return count;
}

static bool is_plain_red(const struct sample *sample)
{
    return outcome_catches(sample->outcome) && sample->in_suite && !sample->traced &&
           !sample->crowded;
}

static bool is_doubtful_red(const struct sample *sample)
{
    return outcome_catches(sample->outcome) && !is_plain_red(sample);
}

bool clean_needs_triage(const struct clean *clean, uint32_t test)
{
    return !clean->tests[test].profile.triaged &&
           clean_count_samples(clean, test, is_doubtful_red) &&
           !clean_count_samples(clean, test, is_plain_red);
}

bool clean_may_meet_state(const struct clean *clean, uint32_t test)
{
    return clean->uses_server || !clean->can.trace_lines || clean->tests[test].profile.contends ||
           reach_trace(clean->reach, test).spawns;
}

bool clean_is_watched(const struct clean *clean, uint32_t test)
{
    const struct test *own = &clean->matrix->tests.items[test];
    return (clean->uses_server || clean->has_met_mutants) && own->suite.passed &&
           test_stability(own) == STABILITY_STABLE && !clean->tests[test].profile.needs_suite &&
           clean_may_meet_state(clean, test);
}

bool clean_has_repeat(const struct clean *clean, uint32_t test, uint32_t seed_step)
{
    const struct clean_test *own = &clean->tests[test];
    for (size_t i = 0; i < own->samples.count; i++)
        if (own->samples.items[i].in_suite && own->samples.items[i].seed_step == seed_step)
            return true;
    return false;
}

static void count_sample(struct test *test, const struct sample *sample)
{
    struct tally *tally = sample->in_suite ? &test->suite : &test->alone;
    tally->passed += sample->outcome == OUTCOME_PASS;
    tally->skipped += sample->outcome == OUTCOME_SKIP;
    tally->failed += outcome_catches(sample->outcome);
    if (outcome_catches(sample->outcome) && !test->clean_outcome) {
        test->clean_outcome = sample->outcome;
        test->clean_detail = sample->detail;
    }
}

void clean_sum_up(struct clean *clean, uint32_t t)
{
    struct clean_test *own = &clean->tests[t];
    struct test *test = &clean->matrix->tests.items[t];
    bool waits = clean_needs_triage(clean, t);
    struct arena *scratch = arena_new();
    /* Traced times count only where there are no plain ones, and lone ones last of all. */
    struct times plain = { 0 }, traced = { 0 }, alone = { 0 };
    test->alone = test->suite = (struct tally){ 0 };
    test->clean_outcome = OUTCOME_UNKNOWN;
    test->clean_detail = NULL;
    for (size_t i = 0; i < own->samples.count; i++) {
        const struct sample *sample = &own->samples.items[i];
        if (sample->outcome == OUTCOME_UNKNOWN || (waits && outcome_catches(sample->outcome)))
            continue;
        count_sample(test, sample);
        struct times *times = !sample->in_suite ? &alone : sample->traced ? &traced : &plain;
        if (!isnan(sample->ms))
            LIST_PUSH(scratch, times, sample->ms);
    }
    test->cost_ms = median(plain.count ? plain : traced.count ? traced : alone);
    test->needs = own->profile.needs;
    test->setup_ms = own->fork_setup_ms = 0;
    for (size_t i = 0; i < test->fixtures.count; i++) {
        double ms = clean->matrix->fixtures.items[test->fixtures.items[i]].cost_ms;
        test->setup_ms += ms;
        if (clean->can.shortcuts && !ids_contain(clean->made_ahead, test->fixtures.items[i]))
            own->fork_setup_ms += ms;
    }
    reach_traced(clean->reach, t, own->profile.quality);
    if (own->profile.doubted)
        reach_doubt(clean->reach, t);
    arena_free(scratch);
}
