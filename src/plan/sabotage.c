/* A file in which nothing is caught, and that no trace shows the tests to load, is spoilt as a
 * whole. If the tests still pass they do not see it: its hand-written mutants are invalid, and the
 * others unreached. */
#include "plan/state.h"

/* So many mutants of a file may go uncaught before it is sabotaged, unless the run ends first. */
enum { TRIES_BEFORE_SABOTAGE = 8 };

static void queue_sabotage(struct plan *plan, uint32_t file)
{
    plan->files[file].visibility = FILE_SABOTAGING;
    plan_queue(plan, (struct task){ .kind = TASK_SABOTAGE,
                                    .purpose = PURPOSE_CHECK,
                                    .mutant = file,
                                    .tests = ids_copy(plan->arena, plan->usable),
                                    .loading = plan->all_tests,
                                    .loads = true });
}

static void note_mutant(struct plan *plan, const struct mutant *mutant, bool tried)
{
    for (size_t i = 0; !mutant->rejection && i < mutant->edits.count; i++) {
        const struct edit *edit = &mutant->edits.items[i];
        struct file_state *file = &plan->files[edit->file];
        file->tried += tried;
        if (file->visibility == FILE_UNTRIED &&
            (edit->kind == EDIT_CREATE_FILE || reach_sees_file(plan->reach, edit->file) ||
             row_is_caught(&mutant->row)))
            file->visibility = FILE_SEEN;
    }
}

void sabotage_watch(struct plan *plan, const struct task *task)
{
    const struct mutant *mutant = &plan->matrix->mutants.items[task->mutant];
    note_mutant(plan, mutant, task->tests.count > 0);
    for (size_t i = 0; i < mutant->edits.count; i++) {
        const struct file_state *file = &plan->files[mutant->edits.items[i].file];
        if (file->visibility == FILE_UNTRIED && file->tried >= TRIES_BEFORE_SABOTAGE)
            queue_sabotage(plan, mutant->edits.items[i].file);
    }
}

static bool is_unseen(const struct plan *plan, const struct mutant *mutant)
{
    bool unseen = mutant->edits.count > 0;
    for (size_t i = 0; i < mutant->edits.count; i++)
        unseen &= plan->files[mutant->edits.items[i].file].visibility == FILE_UNSEEN;
    return unseen;
}

void sabotage_queue_rest(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    reach_describe(plan->reach);
    struct bitset measured = bitset_new(plan->arena, matrix->files.count);
    bool any_seen = false;
    for (size_t m = 0; !any_seen && m < matrix->mutants.count; m++)
        any_seen = row_is_caught(&matrix->mutants.items[m].row);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection || !mutant->row.complete)
            continue;
        /* For an unreached one, sabotage could only show that the tests see no file at all. */
        note_mutant(plan, mutant,
                    !mutant->unreached || mutant_is_hand_written(mutant) ||
                        !(plan->can.trace_files || any_seen));
        for (size_t i = 0; i < mutant->edits.count; i++)
            bitset_add(measured, mutant->edits.items[i].file);
    }
    for (uint32_t f = 0; f < matrix->files.count; f++) {
        if (!bitset_has(measured, f) || plan->files[f].visibility != FILE_UNTRIED)
            continue;
        if (plan->files[f].tried)
            queue_sabotage(plan, f);
        else
            plan->files[f].visibility = FILE_UNSEEN;
    }
}

void sabotage_record(struct plan *plan, const struct task *task)
{
    struct matrix *matrix = plan->matrix;
    bool seen = task->unbuilt;
    for (size_t i = 0; i < task->tests.count; i++)
        seen |= outcome_catches(task->results[i].outcome) ||
                task->results[i].outcome == OUTCOME_UNKNOWN;
    plan->files[task->mutant].visibility = task->stopped ? FILE_UNTRIED
                                           : seen        ? FILE_SEEN
                                                         : FILE_UNSEEN;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection || !mutant_is_hand_written(mutant) || !is_unseen(plan, mutant))
            continue;
        plan->has_invalid = true;
        cells_reject(plan, m,
                     arena_printf(plan->arena,
                                  "the tests do not see '%s': they pass even when it is sabotaged",
                                  matrix->files.items[mutant->edits.items->file].path));
    }
}

void sabotage_sum_up(struct plan *plan)
{
    for (size_t m = 0; m < plan->matrix->mutants.count; m++) {
        struct mutant *mutant = &plan->matrix->mutants.items[m];
        mutant->unreached |= !mutant->rejection && is_unseen(plan, mutant);
    }
}

bool plan_check_files_seen(const struct plan *plan, struct error *err)
{
    const struct matrix *matrix = plan->matrix;
    const char *unseen_path = NULL;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection)
            continue;
        if (!is_unseen(plan, mutant))
            return true;
        unseen_path = matrix->files.items[mutant->edits.items->file].path;
    }
    if (plan->has_invalid || !unseen_path || matrix->run.narrowed || matrix->run.shards > 1)
        return true;
    error_set(err, ERROR_UNTRUSTED, "the tests see none of the mutated files, such as '%s'",
              unseen_path);
    return FAIL_HINT(err, "check that they use the code in this project and not an installed copy, "
                          "or name the code with --source");
}
