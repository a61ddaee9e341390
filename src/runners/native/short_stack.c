#include "runners/native/short_stack.h"

/* The whole stack is eight times as large, and a large one is slower to fill. */
enum { WHOLE_STACK_TIMES = 20 };

static void learn(const struct run *run, uint32_t place, enum stack_need need)
{
    enum stack_need unknown = STACK_UNKNOWN;
    atomic_compare_exchange_strong(&run->native->clean_work[place].stack, &unknown, need);
}

bool short_stack_applies(const struct run *run, uint32_t place)
{
    const struct catalog *catalog = &run->native->catalog;
    return run->tree->kind == TREE_SWITCHED &&
           catalog->programs.items[catalog->cases.items[place].program]
               .framework->has_large_stack &&
           run->native->clean_work[place].stack != STACK_WHOLE;
}

void short_stack_give(struct execution *execution)
{
    LIST_PUSH(execution->arena, &execution->launch.env, "KILLRATE_SHORT_STACK=1");
    execution->has_short_stack = true;
}

void short_stack_note(const struct run *run, uint32_t place, enum outcome outcome)
{
    if (outcome == OUTCOME_PASS)
        learn(run, place, STACK_SHORT);
}

bool short_stack_settles(const struct run *run, uint32_t place, const struct execution *execution,
                         struct limit *limit)
{
    limit->cpu_ms += WHOLE_STACK_TIMES * execution->result.wall_ms;
    limit->wall_ms += WHOLE_STACK_TIMES * execution->result.wall_ms;
    return run->job->mutant && run->state->fills_stack == run->job->mutant &&
           run->native->clean_work[place].stack == STACK_SHORT;
}

void short_stack_note_whole(const struct run *run, uint32_t place,
                            const struct execution *execution)
{
    if (execution->transcript.overflowed)
        run->state->fills_stack = run->job->mutant;
    else if (process_succeeded(&execution->result))
        learn(run, place, STACK_WHOLE);
}
