#include "analysis/catches.h"

#include "analysis/verdict.h"

const char *status_name(enum status status)
{
    static const char *const names[STATUS_COUNT] = {
        [STATUS_CAUGHT] = "caught",       [STATUS_SURVIVED] = "survived",
        [STATUS_UNREACHED] = "unreached", [STATUS_UNKNOWN] = "unknown",
        [STATUS_UNVIABLE] = "unviable",   [STATUS_INVALID] = "invalid",
    };
    return names[status];
}

static enum status status_of(const struct mutant *mutant, const bool *votes, size_t catchers)
{
    if (mutant->rejection)
        return mutant->rejection == REJECTION_INVALID ? STATUS_INVALID : STATUS_UNVIABLE;
    if (catchers)
        return STATUS_CAUGHT;
    if (!mutant->row.complete)
        return STATUS_UNKNOWN;
    for (size_t i = 0; i < mutant->row.cells.count; i++) {
        struct cell cell = mutant->row.cells.items[i];
        if (cell.outcome == OUTCOME_UNKNOWN && votes[cell.test])
            return STATUS_UNKNOWN;
    }
    return mutant->unreached ? STATUS_UNREACHED : STATUS_SURVIVED;
}

static struct ids catchers_of(struct arena *arena, const struct mutant *mutant, const bool *votes)
{
    size_t count = mutant->rejection ? 0 : mutant->row.cells.count;
    struct ids catchers = { ARENA_ARRAY(arena, uint32_t, count), 0, count };
    for (size_t i = 0; i < count; i++) {
        struct cell cell = mutant->row.cells.items[i];
        if (votes[cell.test] && outcome_catches(cell.outcome))
            catchers.items[catchers.count++] = cell.test;
    }
    return catchers;
}

struct catches catches_index(struct arena *arena, const struct matrix *matrix)
{
    size_t tests = matrix->tests.count, mutants = matrix->mutants.count;
    struct catches index = { .votes = ARENA_ARRAY(arena, bool, tests),
                             .by_test = ARENA_ARRAY(arena, struct ids, tests),
                             .by_mutant = ARENA_ARRAY(arena, struct ids, mutants),
                             .status = ARENA_ARRAY(arena, enum status, mutants) };
    for (size_t t = 0; t < tests; t++)
        index.votes[t] = test_votes(&matrix->tests.items[t]);
    for (size_t m = 0; m < mutants; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        index.by_mutant[m] = catchers_of(arena, mutant, index.votes);
        index.status[m] = status_of(mutant, index.votes, index.by_mutant[m].count);
        index.status_counts[index.status[m]]++;
        for (size_t i = 0; i < index.by_mutant[m].count; i++)
            index.by_test[index.by_mutant[m].items[i]].capacity++;
    }
    for (size_t t = 0; t < tests; t++)
        index.by_test[t].items = ARENA_ARRAY(arena, uint32_t, index.by_test[t].capacity);
    for (uint32_t m = 0; m < mutants; m++)
        for (size_t i = 0; i < index.by_mutant[m].count; i++) {
            struct ids *caught = &index.by_test[index.by_mutant[m].items[i]];
            caught->items[caught->count++] = m;
        }
    return index;
}

size_t catches_sound_mutants(const struct catches *catches)
{
    const size_t *counts = catches->status_counts;
    return counts[STATUS_CAUGHT] + counts[STATUS_SURVIVED] + counts[STATUS_UNREACHED] +
           counts[STATUS_UNKNOWN];
}

bool outcomes_tell_kills(const struct matrix *matrix)
{
    bool any_fail = false;
    for (size_t m = 0; matrix->run.imported && m < matrix->mutants.count; m++) {
        struct cells cells = matrix->mutants.items[m].row.cells;
        for (size_t i = 0; i < cells.count; i++) {
            if (cells.items[i].outcome > OUTCOME_TIMEOUT)
                return true;
            any_fail |= cells.items[i].outcome == OUTCOME_FAIL;
        }
    }
    return !any_fail;
}
