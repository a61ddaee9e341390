/* A mutant may leave something behind that outlives its process, such as a row in a database, and a
 * server may go away. Every later test that meets this would read as a catch. So a test that was
 * red is unchecked until it passes again on the same worker: on any mutant, or in a recheck on
 * clean code. If it cannot, the cells since are dropped and the state is reset. For a while after
 * that, tasks run one at a time with a recheck after each, which finds the mutant to blame. */
#include <math.h>

#include "plan/state.h"

/* Rechecks take at most this share of a worker's time, and come at most this often. */
#define RECHECK_SHARE 0.02
#define LEAST_PAUSE_MS 1000
/* A test that takes this long is half as welcome in a recheck. */
#define QUICK_TEST_MS 20

enum {
    SAMPLE_TESTS = 4,
    WARY_TASKS = 50,
    NAMED_SUSPECTS = 3,
    /* A test that fails a recheck and then passes may have cleaned up after a mutant. One that does
     * so more often than this is flaky. */
    MOST_LAPSES = 2,
};

/* A task on a mutant. Such tasks are numbered as they are recorded. */
struct entry {
    uint32_t mutant;
    struct ids tests; /* whose cells it set */
    bool ended_badly; /* a crash or a hang, after which no teardown ran */
};

struct watched_test {
    uint32_t reds;                 /* since it last passed; 0 if it is not unchecked */
    uint32_t passed_at, first_red; /* entries */
};

struct watched_worker {
    struct watched_test *tests;
    double work_ms; /* since its last recheck */
    bool urgent, loaded;
};

enum phase { PHASE_RUNNING, PHASE_TO_RESET, PHASE_TO_VERIFY, PHASE_VERIFYING, PHASE_FAILED };

struct recheck {
    LIST_OF(struct entry) entries;
    struct watched_worker *workers;
    uint8_t *lapses;
    enum phase phase;
    uint32_t wary;        /* tasks to go */
    struct ids witnesses; /* tests that have shown bad state before */
    struct ids failing;   /* those that show it now */
    const char *finding;
    bool told;
};

void recheck_begin(struct plan *plan)
{
    struct arena *arena = plan->arena;
    size_t tests = plan->matrix->tests.count;
    plan->recheck = ARENA_NEW(arena, struct recheck);
    plan->recheck->lapses = ARENA_ARRAY(arena, uint8_t, tests);
    plan->recheck->workers = ARENA_ARRAY(arena, struct watched_worker, plan->goal.jobs);
    for (uint32_t w = 0; w < plan->goal.jobs; w++)
        plan->recheck->workers[w].tests = ARENA_ARRAY(arena, struct watched_test, tests);
}

static struct task recheck_task(const struct plan *plan, uint32_t worker, struct ids tests)
{
    return (struct task){ .kind = TASK_RECHECK,
                          .purpose = PURPOSE_CHECK,
                          .mutant = NOT_FOUND,
                          .tests = tests,
                          .loads = plan->recheck->workers[worker].loaded && !plan->can.shortcuts };
}

/* A test that may meet such state tells the most, whatever it costs. */
static double sample_value(const struct plan *plan, const struct watched_test *tests, uint32_t t)
{
    return clean_may_meet_state(plan->clean, t)
               ? tests[t].reds
               : tests[t].reds / (1 + estimate_test_ms(plan, t) / QUICK_TEST_MS);
}

/* Those that have been red most often in a row, as a sample of the worker's latest work. With
 * `all`, also any that may meet such state. */
static struct ids choose_unchecked(struct arena *arena, struct plan *plan, uint32_t worker,
                                   bool all)
{
    const struct watched_test *tests = plan->recheck->workers[worker].tests;
    bool has_worked = plan->recheck->workers[worker].work_ms > 0;
    struct ids chosen = { 0 }, unchecked = { 0 };
    for (size_t i = 0; i < plan->usable.count; i++)
        if (tests[plan->usable.items[i]].reds)
            LIST_PUSH(arena, &unchecked, plan->usable.items[i]);
    while (has_worked && unchecked.count && chosen.count < SAMPLE_TESTS) {
        uint32_t most = *unchecked.items;
        for (size_t i = 1; i < unchecked.count; i++)
            if (sample_value(plan, tests, unchecked.items[i]) > sample_value(plan, tests, most))
                most = unchecked.items[i];
        ids_remove(&unchecked, most);
        LIST_PUSH(arena, &chosen, most);
    }
    for (size_t i = 0; all && i < unchecked.count; i++)
        if (clean_may_meet_state(plan->clean, unchecked.items[i]))
            LIST_PUSH(arena, &chosen, unchecked.items[i]);
    ids_sort(&chosen);
    return chosen;
}

bool recheck_next(struct plan *plan, uint32_t worker, struct arena *arena, bool last,
                  struct task *task)
{
    struct recheck *recheck = plan->recheck;
    struct watched_worker *watched = &recheck->workers[worker];
    if (recheck->phase == PHASE_TO_VERIFY) {
        recheck->phase = PHASE_VERIFYING;
        *task = recheck_task(plan, worker, recheck->failing);
        task->after_reset = true;
        return true;
    }
    if (recheck->phase != PHASE_RUNNING ||
        !(last || watched->urgent || watched->work_ms > LEAST_PAUSE_MS))
        return false;
    *task =
        recheck_task(plan, worker, choose_unchecked(arena, plan, worker, last || recheck->wary));
    for (size_t i = 0; recheck->wary && watched->work_ms && i < recheck->witnesses.count; i++)
        if (ids_contain(plan->usable, recheck->witnesses.items[i]))
            ids_insert(arena, &task->tests, recheck->witnesses.items[i]);
    if (!task->tests.count)
        *watched = (struct watched_worker){ .tests = watched->tests };
    return task->tests.count && (last || watched->urgent ||
                                 estimate_task_ms(plan, task) < RECHECK_SHARE * watched->work_ms);
}

enum plan_answer recheck_holds_back(const struct plan *plan)
{
    const struct recheck *recheck = plan->recheck;
    if (plan->under_way && (recheck->wary || recheck->phase != PHASE_RUNNING))
        return PLAN_WAIT;
    return recheck->phase == PHASE_TO_RESET ? PLAN_RESET
           : recheck->phase == PHASE_FAILED ? PLAN_DONE
                                            : PLAN_TASK;
}

bool recheck_resume(struct plan *plan)
{
    bool was_reset = plan->recheck->phase == PHASE_TO_RESET;
    if (was_reset)
        plan->recheck->phase = PHASE_TO_VERIFY;
    return was_reset;
}

void recheck_narrow(struct plan *plan, struct arena *arena, struct task *task)
{
    if (plan->recheck->wary && plan->can.isolate && task->kind == TASK_CELLS &&
        task->tests.count > 1 && plan->mutants[task->mutant].leaves_state)
        *task = cells_task(arena, plan, task->purpose, task->mutant,
                           (struct ids){ task->tests.items, 1, 1 });
}

/* Of one test, or for NOT_FOUND of all. */
static void drop_cells_since(struct plan *plan, uint32_t first, uint32_t test)
{
    for (size_t e = first; e < plan->recheck->entries.count; e++) {
        struct entry *entry = &plan->recheck->entries.items[e];
        for (size_t i = 0; i < entry->tests.count; i++)
            if (test == NOT_FOUND || test == entry->tests.items[i])
                cell_forget(plan, entry->mutant, entry->tests.items[i]);
        if (plan->in_rows && !row_of(plan, entry->mutant)->complete)
            LIST_PUSH(plan->arena, &plan->revisit, entry->mutant);
    }
}

/* Returns the first entry in which a test was red that may meet such state, or with `any` whichever
 * test. All count as checked from now on. */
static uint32_t take_unchecked(struct plan *plan, bool any)
{
    uint32_t first = (uint32_t)plan->recheck->entries.count;
    for (uint32_t w = 0; w < plan->goal.jobs; w++) {
        struct watched_worker *watched = &plan->recheck->workers[w];
        for (uint32_t t = 0; t < plan->matrix->tests.count; t++) {
            if (watched->tests[t].reds && watched->tests[t].first_red < first &&
                (any || clean_may_meet_state(plan->clean, t)))
                first = watched->tests[t].first_red;
            watched->tests[t].reds = 0;
        }
        *watched = (struct watched_worker){ .tests = watched->tests };
    }
    return first;
}

void plan_drop_unchecked(struct plan *plan)
{
    drop_cells_since(plan, take_unchecked(plan, false), NOT_FOUND);
}

/* The mutants that ran from the failing tests' last pass to their first red result. */
static const char *name_suspects(struct plan *plan, const struct task *task)
{
    const struct recheck *recheck = plan->recheck;
    size_t from = 0, to = recheck->entries.count;
    for (size_t i = 0; i < task->failing.count; i++) {
        struct watched_test test = recheck->workers[task->worker].tests[task->failing.items[i]];
        from = test.passed_at > from ? test.passed_at : from;
        to = test.reds && test.first_red + 1 < to ? test.first_red + 1 : to;
    }
    struct strings names = { 0 };
    bool more = false;
    for (int badly = 1; badly >= 0; badly--)
        for (size_t e = from < to || !to ? from : to - 1; e < to; e++) {
            const struct entry *entry = &recheck->entries.items[e];
            const char *id = plan->matrix->mutants.items[entry->mutant].id;
            if (entry->ended_badly != badly || strings_contain(names, id))
                continue;
            more |= names.count == NAMED_SUSPECTS;
            if (!more)
                LIST_PUSH(plan->arena, &names, id);
        }
    if (!names.count)
        return "a server that it needs may be gone";
    return arena_printf(
        plan->arena, "the mutant '%s'%s may have left something behind, or a server may be gone",
        strings_join(plan->arena, names, "' or '"), more ? " or one that ran soon after" : "");
}

/* With a recheck after each task, the last one is to blame. Returns whether its cells stand. */
static bool blame_last(struct plan *plan, const struct task *task, bool by_witness)
{
    const struct entry *last = &plan->recheck->entries.items[plan->recheck->entries.count - 1];
    struct mutant_state *mutant = &plan->mutants[last->mutant];
    bool single = task->kind == TASK_RECHECK ? last->tests.count <= 1 : task->tests.count == 1;
    /* Its own rerun on clean code meets what it left, so no way to a result remains. */
    if (task->kind >= TASK_CELLS && mutant->leaves_state &&
        (single || task->kind != TASK_CELLS || !plan->can.isolate))
        cell_set(plan, last->mutant, *task->failing.items,
                 (struct result){ .outcome = OUTCOME_UNKNOWN, .alone = true });
    mutant->leaves_state = true;
    return by_witness && (single || !plan->can.isolate);
}

static void note_bad_state(struct plan *plan, const struct task *task)
{
    struct recheck *recheck = plan->recheck;
    bool by_witness = false;
    for (size_t i = 0; i < task->failing.count; i++)
        by_witness |= ids_contain(recheck->witnesses, task->failing.items[i]);
    if (!by_witness)
        ids_insert(plan->arena, &recheck->witnesses, *task->failing.items);
    recheck->failing = ids_copy(plan->arena, task->failing);
    recheck->finding = arena_printf(plan->arena, "'%s' has begun to fail on clean code%s%s%s; %s",
                                    plan->matrix->tests.items[*task->failing.items].id,
                                    task->failure ? " (" : "", task->failure ? task->failure : "",
                                    task->failure ? ")" : "", name_suspects(plan, task));
    uint32_t first = take_unchecked(plan, !clean_may_meet_state(plan->clean, *task->failing.items));
    bool blames = recheck->wary && recheck->entries.count && task->kind >= TASK_RECHECK;
    if (!blames || !blame_last(plan, task, by_witness))
        drop_cells_since(plan, blames ? (uint32_t)recheck->entries.count - 1 : first, NOT_FOUND);
    recheck->phase = PHASE_TO_RESET;
    recheck->wary = WARY_TASKS;
}

static void add_entry(struct plan *plan, const struct task *task, struct ids tests)
{
    struct entry entry = { task->mutant, tests, false };
    for (size_t i = 0; i < task->tests.count; i++) {
        enum outcome outcome = task->results[i].outcome;
        entry.ended_badly |= outcome == OUTCOME_CRASH || outcome_is_hang(outcome);
    }
    LIST_PUSH(plan->arena, &plan->recheck->entries, entry);
    plan->clean->has_met_mutants = true;
}

bool recheck_admits(struct plan *plan, const struct task *task)
{
    enum phase phase = plan->recheck->phase;
    if (task->kind == TASK_RECHECK)
        return phase == PHASE_RUNNING || phase == PHASE_VERIFYING;
    if (phase == PHASE_RUNNING && task->failing.count) {
        if (task_is_on_mutant(task))
            add_entry(plan, task, (struct ids){ 0 });
        note_bad_state(plan, task);
    }
    return plan->recheck->phase == PHASE_RUNNING;
}

void recheck_watch(struct plan *plan, const struct task *task)
{
    struct recheck *recheck = plan->recheck;
    struct watched_worker *watched = &recheck->workers[task->worker];
    uint32_t at = (uint32_t)recheck->entries.count;
    struct ids set = { 0 };
    for (size_t i = 0; task->kind != TASK_ORDER && i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        struct result result = task->results[i];
        struct watched_test *test = &watched->tests[t];
        /* A search that is red gives no cell, and needs a look only where state may be the cause.
         */
        bool has_cell = row_has(row_of(plan, task->mutant), t);
        if (has_cell && (task->kind == TASK_CELLS || outcome_catches(result.outcome)))
            LIST_PUSH(plan->arena, &set, t);
        if (result.outcome == OUTCOME_PASS || result.control == OUTCOME_PASS)
            *test = (struct watched_test){ .passed_at = at };
        else if (outcome_catches(result.outcome) &&
                 (has_cell || clean_is_watched(plan->clean, t)) && !test->reds++)
            test->first_red = at;
    }
    add_entry(plan, task, set);
    watched->work_ms += fmax(task->spent_ms, 1e-3);
    watched->urgent |= recheck->wary || recheck->entries.items[at].ended_badly;
    watched->loaded = task->loads;
}

/* It was red at first, and then passed. Straight after a crash, it has only cleaned up. */
static void note_lapse(struct plan *plan, const struct task *task, size_t index)
{
    uint32_t t = task->tests.items[index];
    struct watched_test test = plan->recheck->workers[task->worker].tests[t];
    const struct recheck *recheck = plan->recheck;
    if (!test.reds || (test.first_red + 1 == recheck->entries.count &&
                       recheck->entries.items[test.first_red].ended_badly))
        return;
    drop_cells_since(plan, test.first_red, t);
    if (++recheck->lapses[t] <= MOST_LAPSES)
        return;
    struct result result = task->results[index];
    clean_add_sample(
        plan->clean, t,
        (struct sample){ result.outcome, .ms = NAN, .detail = result.detail, .in_suite = true });
    clean_sum_up(plan->clean, t);
}

void recheck_record(struct plan *plan, const struct task *task)
{
    struct recheck *recheck = plan->recheck;
    struct watched_worker *watched = &recheck->workers[task->worker];
    if (task->after_reset && !task->stopped) {
        recheck->phase = task->failing.count ? PHASE_FAILED : PHASE_RUNNING;
        if (!task->failing.count && !recheck->told)
            LIST_PUSH(plan->arena, &plan->warnings,
                      arena_printf(plan->arena,
                                   "%s. It passes after a reset, and the cells in doubt run again",
                                   recheck->finding));
        recheck->told = true;
    } else if (!task->after_reset && task->failing.count) {
        note_bad_state(plan, task);
    }
    if (task->stopped || task->failing.count)
        return;
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        struct result result = task->results[i];
        struct watched_test *test = &watched->tests[t];
        if (result.control != OUTCOME_PASS && outcome_catches(result.outcome)) {
            /* It passes only within the suite, so it waits for its lone run. */
            clean_change(plan->clean, t)->suspect |= !profile_of(plan, t)->checked;
            if (test->reds && profile_of(plan, t)->controlled)
                drop_cells_since(plan, test->first_red, t);
        } else if (outcome_catches(result.outcome) &&
                   (result.alone || abilities_fork(&plan->can))) {
            note_lapse(plan, task, i);
        } else if (task->after_reset) {
            clean_change(plan->clean, t)->controlled = true;
        }
        *test = (struct watched_test){ .passed_at = (uint32_t)recheck->entries.count };
    }
    *watched = (struct watched_worker){ .tests = watched->tests };
    recheck->wary -= recheck->wary > 0;
    cells_review_tests(plan);
}

bool plan_check_state(const struct plan *plan, struct error *err)
{
    if (plan->recheck->phase != PHASE_FAILED)
        return true;
    error_set(err, ERROR_UNTRUSTED, "%s", plan->recheck->finding);
    return FAIL_HINT(err, "the cells in doubt are dropped. Restore the database or server, and the "
                          "same command goes on; --reset-command lets killrate restore it");
}
