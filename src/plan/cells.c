/* Keeps the results on mutants in the rows, and makes the tasks that give them. */
#include <math.h>

#include "model/stability.h"
#include "plan/state.h"

bool cell_is_open(const struct plan *plan, uint32_t m, uint32_t t)
{
    const struct mutant *mutant = &plan->matrix->mutants.items[m];
    return !mutant->rejection && !mutant->row.complete && plan->mutants[m].chosen &&
           !row_has(&mutant->row, t);
}

static void note_change(struct plan *plan, uint32_t m)
{
    struct row *row = row_of(plan, m);
    bitset_add(plan->unsaved, m);
    plan->has_results = plan->mutants[m].measured = true;
    plan->mutants[m].audited_out = 0;
    row->reused = false;
    row->engine = plan->matrix->run.engine;
    row->machine = plan->matrix->run.machine;
}

void cell_set(struct plan *plan, uint32_t m, uint32_t t, struct result result)
{
    struct mutant *mutant = &plan->matrix->mutants.items[m];
    plan->tests[t].kills += (uint32_t)outcome_kills(result.outcome, mutant) -
                            outcome_kills(row_outcome(&mutant->row, t), mutant);
    row_set(plan->arena, &mutant->row, t, result.outcome, result.alone);
    ids_remove(&mutant->row.timed_out, t);
    struct cell *cell = row_find(&mutant->row, t);
    if (cell) {
        cell->confirmed = result.confirmed;
        cell->searched = result.searched;
    }
    note_change(plan, m);
}

void cell_forget(struct plan *plan, uint32_t m, uint32_t t)
{
    cell_set(plan, m, t, (struct result){ .outcome = OUTCOME_UNREACHED });
    row_of(plan, m)->complete = false;
}

void cells_forget_row(struct plan *plan, uint32_t m, bool shared_only)
{
    struct row *row = row_of(plan, m);
    for (size_t left = row->cells.count; left; left--)
        if (!shared_only || !row->cells.items[left - 1].alone)
            cell_forget(plan, m, row->cells.items[left - 1].test);
    if (!shared_only || row->isolation == ISOLATION_SHARED)
        row->passed.count = 0;
    row->complete = row->cut = false;
    note_change(plan, m);
}

void cells_reject(struct plan *plan, uint32_t m, const char *reason)
{
    cells_forget_row(plan, m, false);
    mutant_reject(&plan->matrix->mutants.items[m], arena_strdup(plan->arena, reason));
}

void cells_review_tests(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    bool were_crowded = plan->clean->one_job && !plan->one_job;
    plan->one_job = plan->clean->one_job;
    plan->usable.count = 0;
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        struct test_state *state = &plan->tests[t];
        const struct profile *profile = profile_of(plan, t);
        bool sound = test_is_sound(&matrix->tests.items[t]);
        bool stale = state->sound && (!sound || profile->least > state->least || were_crowded);
        for (uint32_t m = 0; stale && m < matrix->mutants.count; m++)
            if (row_has(row_of(plan, m), t))
                cell_forget(plan, m, t);
        state->sound = sound;
        state->least = profile->least;
        if (sound && !profile->suspect && !clean_needs_triage(plan->clean, t))
            LIST_PUSH(plan->arena, &plan->usable, t);
    }
}

void cells_count_kills(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    for (size_t t = 0; t < matrix->tests.count; t++)
        plan->tests[t].kills = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        plan->has_results |= mutant->row.reused;
        for (size_t i = 0; i < mutant->row.cells.count; i++)
            plan->tests[mutant->row.cells.items[i].test].kills +=
                outcome_kills(mutant->row.cells.items[i].outcome, mutant);
    }
}

const struct own *own_of(struct plan *plan, uint32_t t)
{
    struct test_state *state = &plan->tests[t];
    enum trace_quality quality = profile_of(plan, t)->quality;
    if (!state->has_own || state->own_quality != quality)
        state->own = own_find(plan->arena, plan->own_index, t);
    state->has_own = true;
    state->own_quality = quality;
    return &state->own;
}

/* A red result shows something only if the test passes on clean code from the same start. Where a
 * runner has shortcuts, a mutant that needs a load starts from another point than the rest. */
static bool starts_apart(const struct plan *plan, const struct task *task)
{
    return task->loads && plan->can.shortcuts;
}

struct task cells_task(struct arena *arena, struct plan *plan, enum purpose purpose, uint32_t m,
                       struct ids tests)
{
    const struct row *row = row_of(plan, m);
    struct task task = { .kind = TASK_CELLS,
                         .purpose = purpose,
                         .mutant = m,
                         .tests = tests,
                         .isolation = !plan->can.isolate     ? ISOLATION_SHARED
                                      : plan->goal.reference ? ISOLATION_FRESH
                                                             : row->isolation,
                         .loads = estimate_task_loads(plan, m, tests),
                         .loading = reach_loading(arena, plan->reach, m, plan->all_tests) };
    for (size_t i = 0; i < row->cells.count; i++)
        task.hangs |= row->cells.items[i].outcome == OUTCOME_TIMEOUT;
    for (size_t i = 0; i < tests.count; i++) {
        const struct profile *profile = profile_of(plan, tests.items[i]);
        if (starts_apart(plan, &task) ? profile->quality != TRACE_EXACT : !profile->controlled)
            LIST_PUSH(arena, &task.controls, tests.items[i]);
        if (ids_contain(row->timed_out, tests.items[i]))
            LIST_PUSH(arena, &task.timed_out, tests.items[i]);
    }
    return task;
}

bool cells_take_control(struct plan *plan, const struct task *task, uint32_t t,
                        struct result result)
{
    bool red = outcome_catches(result.outcome);
    enum outcome control = red ? result.control : result.outcome;
    bool passed = control == OUTCOME_PASS || (red && control == OUTCOME_SKIP);
    if (!ids_contain(task->controls, t) || (!passed && !red))
        return !red || !ids_contain(task->controls, t);
    struct profile *profile = clean_change(plan->clean, t);
    profile->suspect = !passed;
    profile->controlled |= passed && !starts_apart(plan, task);
    if (passed)
        profile->alone_ms = fmax(profile->alone_ms, red ? result.control_ms : result.ms);
    return passed;
}

void cells_record(struct plan *plan, const struct task *task)
{
    uint32_t m = task->mutant;
    struct row *row = row_of(plan, m);
    bool any_suspect = false;
    plan->mutants[m].built |= !task->stopped;
    if (plan->matrix->mutants.items[m].rejection)
        return;
    if (task->unbuilt) {
        cells_reject(plan, m, task->unbuilt);
        return;
    }
    row->isolation = task->isolation;
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        struct result result = task->results[i];
        /* Another task may have shown meanwhile that the test cannot be run in this way. */
        if ((task->stopped && !result.given) || !plan->tests[t].sound ||
            result.least < plan->tests[t].least)
            continue;
        if (result.searched) {
            if (result.outcome == OUTCOME_FAIL && result.control == OUTCOME_PASS)
                cell_set(plan, m, t, result);
        } else if (result.outcome == OUTCOME_TIMEOUT && !result.confirmed && task->stopped) {
            ids_insert(plan->arena, &row->timed_out, t);
            note_change(plan, m);
        } else if (cells_take_control(plan, task, t, result)) {
            cell_set(plan, m, t, result);
        }
        any_suspect |= profile_of(plan, t)->suspect;
    }
    order_note_tidy(plan, task);
    if (any_suspect)
        cells_review_tests(plan);
}
