#include "runners/native/sharing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runners/native/form_checks.h"
#include "runners/native/short_stack.h"

enum { MOST_TESTS = 64 };
/* After so many processes that gave no result, as when the mutant hangs, the rest run alone. */
enum { MOST_FAILURES = 2 };

static const struct listed_test *case_at(const struct run *run, uint32_t i)
{
    return &run->native->catalog.cases.items[run->cases.items[i]];
}

/* The next tests of one program, from the job's test `*next` on, which it moves past the first. */
static struct ids next_batch(const struct run *run, uint32_t *next, size_t most)
{
    const struct native *native = run->native;
    struct ids batch = { 0 };
    for (uint32_t i = *next; i < run->cases.count && batch.count < most; i++) {
        uint32_t place = run->cases.items[i];
        if (place == NOT_FOUND ||
            !native->catalog.programs.items[case_at(run, i)->program].shares ||
            text_starts_with(case_at(run, i)->name, "Example") ||
            native->forms.kinds[place] == TEST_OF_FORM || native->clean_work[place].writes ||
            !short_stack_applies(run, place))
            continue;
        if (batch.count && case_at(run, i)->program != case_at(run, *batch.items)->program)
            break;
        LIST_PUSH(run->arena, &batch, i);
    }
    *next = batch.count ? *batch.items + 1 : (uint32_t)run->cases.count;
    return batch;
}

/* They start anew with each test. */
static void add_limits(const struct run *run, struct ids batch, struct execution *execution)
{
    bool limits_work = true;
    for (size_t i = 0; i < batch.count; i++) {
        struct limit limit = run->job->limits_if_first[batch.items[i]];
        struct execution one = { 0 };
        run_limit_work(run, case_at(run, batch.items[i]), &one);
        limits_work &= one.most_visits > 0;
        execution->limit.cpu_ms = fmax(execution->limit.cpu_ms, limit.cpu_ms);
        execution->limit.wall_ms = fmax(execution->limit.wall_ms, limit.wall_ms);
        execution->most_cpu_ms = limits_work ? fmax(execution->most_cpu_ms, one.most_cpu_ms) : 0;
        if (!limits_work || one.most_visits > execution->most_visits)
            execution->most_visits = limits_work ? one.most_visits : 0;
    }
    execution->limit_each = true;
}

static bool execute(const struct run *run, struct ids batch, struct execution *execution,
                    struct error *err)
{
    const struct program *program =
        &run->native->catalog.programs.items[case_at(run, *batch.items)->program];
    struct strings names = { 0 };
    for (size_t i = 0; i < batch.count; i++)
        LIST_PUSH(run->arena, &names, case_at(run, batch.items[i])->name);
    *execution = run_plan(run, program, &names, (struct limit){ 0 });
    add_limits(run, batch, execution);
    LIST_PUSH(run->arena, &execution->launch.env, "KILLRATE_SHARING=1");
    short_stack_give(execution);
    return run_tidy(run, err) && run_execute(run, execution, err);
}

static bool is_kept(const struct transcript_entry *entry)
{
    return text_starts_with(entry->state, "kept");
}

/* How many of the first entries ran as they would alone, and ended in a way that is their own. */
static size_t count_sound(const struct execution *execution, size_t asked)
{
    const struct transcript *said = &execution->transcript;
    const struct transcript_entry *entries = said->entries.items;
    const struct process_result *result = &execution->result;
    size_t count = 0;
    bool any_failed = false;
    while (count < said->entries.count && entries[count].state && entries[count].outcome)
        any_failed |= entries[count++].outcome == OUTCOME_FAIL;
    if (!count || said->repeats || said->exhausted || said->crashed || said->asserted)
        return 0;
    const struct transcript_entry *last = &entries[count - 1];
    bool exited = result->end == PROCESS_EXITED;
    /* What runs after all tests may fail for what a green one has left. */
    if (exited && !said->raised && said->entries.count == asked && result->code == any_failed)
        return count - (any_failed && last->outcome != OUTCOME_FAIL && !is_kept(last));
    if (count < said->entries.count)
        return is_kept(last) && !entries[count].outcome ? count : 0;
    return exited && said->raised && last->outcome == OUTCOME_FAIL ? count : 0;
}

/* Puts the entry's visits into the switch. False if the mutant's site is not among them. */
static bool take_visits(const struct run *run, const struct transcript_entry *entry)
{
    struct switch_memory *memory = &run->state->memory;
    switch_memory_reset(memory);
    char *end;
    for (const char *at = entry->state + strcspn(entry->state, " ");; at = end) {
        unsigned long counter = strtoul(at, &end, 10);
        if (end == at || counter >= memory->counters)
            break;
        memory->words->visits[counter] = 1;
    }
    return memory->words->visits[run->native->instrumented.counter_of[run->job->mutant_index]];
}

static void report_entry(struct run *run, const struct execution *execution, uint32_t i,
                         const struct transcript_entry *entry)
{
    const struct transcript *said = &execution->transcript;
    bool is_first = entry == said->entries.items, is_red = entry->outcome == OUTCOME_FAIL;
    bool panicked = said->raised && entry == &said->entries.items[said->entries.count - 1];
    /* A closure can hide a cache, and a red test may be one that checks the source's form. */
    if ((!take_visits(run, entry) && !is_first) ||
        (is_red && run->native->forms.kinds[run->cases.items[i]] != TEST_OF_BEHAVIOUR))
        return;
    struct event result = execution_judge(execution, entry->name, panicked);
    if (entry->panic) {
        result.outcome = OUTCOME_ERROR;
        result.detail = entry->panic;
    }
    form_checks_note(run, run->cases.items[i], result.outcome);
    short_stack_note(run, run->cases.items[i], result.outcome);
    result.test = case_at(run, i)->id;
    result.alone = is_first;
    result.tidy = is_kept(entry) && !panicked;
    result.watched = run->worker->suite->can.watches;
    if (result.watched)
        result.numbers = run_entered_functions(run, run->state->memory.words->visits);
    job_report(run->job, result);
    run->cases.items[i] = NOT_FOUND;
}

/* `sound` is how many of the batch it got through. */
static bool run_batch(struct run *run, struct ids batch, size_t *sound, struct error *err)
{
    struct execution execution;
    run_begin_turn(run, SHARES_ALL);
    bool ok = execute(run, batch, &execution, err);
    run_end_turn(run, SHARES_ALL);
    *sound = ok && !workspace_is_touched(run->workspace) ? count_sound(&execution, batch.count) : 0;
    for (size_t k = 0; k < *sound; k++) {
        const struct transcript_entry *entry = &execution.transcript.entries.items[k];
        for (size_t i = 0; i < batch.count; i++)
            if (run->cases.items[batch.items[i]] != NOT_FOUND &&
                text_equal(case_at(run, batch.items[i])->name, entry->name))
                report_entry(run, &execution, batch.items[i], entry);
    }
    return ok;
}

bool sharing_run(struct run *run, struct error *err)
{
    const struct job *job = run->job;
    size_t most = MOST_TESTS, sound = 0, failures = 0;
    if (!job->switched || job->isolation != ISOLATION_SHARED)
        return true;
    for (uint32_t next = 0; next < run->cases.count && failures < MOST_FAILURES;) {
        struct ids batch = next_batch(run, &next, most);
        if (batch.count > 1 && !run_batch(run, batch, &sound, err))
            return false;
        if (batch.count > 1) {
            failures += !sound;
            next = sound ? batch.items[sound - 1] + 1 : next;
            most = sound == batch.count || sound >= MOST_TESTS / 4 ? MOST_TESTS : 4 * sound + 4;
        }
        arena_reset(run->arena);
    }
    return true;
}
