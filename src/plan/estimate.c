/* What tasks take: the tests' clean times, and overheads that are learnt as the run goes. */
#include <math.h>

#include "plan/state.h"

/* Each task moves an overhead at least this far towards what it took, and counts as at most this
 * many times the overhead, since it may have started a server or met a hang. */
#define LEARNING_RATE 0.1
#define MOST_SURPRISE 4
/* A slow test takes this many times the mean. */
#define SLOW_TIMES 10
/* A failure that takes this many times the test's clean time is the mutant's cost. */
#define SLOW_FAILURE_TIMES 2
/* In a process that takes this long to start, each test gets a fork. In smaller ones, most share.
 */
#define LARGE_START_MS 10000
/* The quickest test is mostly the runner's own work, of which the shortcuts spare a share. */
#define MOST_RUNNER_MS 1
#define SPARED_SHARE 0.6
/* A search keeps shared set-up that takes longer than this. */
#define KEPT_SETUP_MS 10
/* Tracing makes a test this many times slower. */
#define TRACED_TIMES 2
/* Each further test file adds this share of the first one's load. */
#define FURTHER_FILE 0.15
/* Where files are kept loaded, this share of the tests is red, and leaves the next a new load. */
#define RELOADING_SHARE 0.3

static size_t count_files(const struct plan *plan, struct ids tests)
{
    const struct test *all = plan->matrix->tests.items;
    size_t count = 0;
    for (size_t i = 0; i < tests.count; i++)
        count += !i || !text_equal(all[tests.items[i]].file, all[tests.items[i - 1]].file);
    return count;
}

void estimate_begin(struct plan *plan)
{
    double startup_ms = plan->clean->startup_ms, setup_ms = 0;
    /* That is the start of all the suite's programs, and a test needs one. */
    if (plan->can.keeps_apart)
        startup_ms /= (double)count_files(plan, plan->all_tests);
    /* A fork's cost grows with what the process has loaded. These guesses err low, since a kind of
     * task that looks dear is never tried, and so never corrected. */
    plan->costs = plan->can.shortcuts
                      ? (struct costs){ .task_ms = 4 + startup_ms / 500,
                                        .cell_ms = 0.1 + startup_ms / 500 *
                                                             fmin(1, startup_ms / LARGE_START_MS),
                                        .load_ms = 60 + startup_ms / 20,
                                        .search_ms = 2 + startup_ms / 2000 }
                      : (struct costs){ .task_ms = 1, .cell_ms = 2, .load_ms = 1 + startup_ms };
    for (size_t f = 0; plan->can.keeps_files && f < plan->matrix->fixtures.count; f++)
        setup_ms += plan->matrix->fixtures.items[f].cost_ms / (double)plan->matrix->fixtures.count;
    if (plan->can.keeps_files)
        plan->costs = (struct costs){ .task_ms = 2, .cell_ms = 0.5, .load_ms = 10 + setup_ms / 10 };
    plan->costs.load_ms += plan->goal.build_ms;
    plan->costs.fresh_ms = startup_ms + setup_ms;
    plan->costs.file_load_ms = plan->costs.load_ms / 2;
    double least_ms = plan->can.shortcuts ? MOST_RUNNER_MS : 0;
    for (size_t t = 0; t < plan->matrix->tests.count; t++)
        least_ms = fmin(least_ms, plan->matrix->tests.items[t].cost_ms);
    plan->costs.spared_ms = SPARED_SHARE * least_ms;
    const struct test *tests = plan->matrix->tests.items;
    for (size_t t = 0; t < plan->matrix->tests.count; t++)
        plan->tests[t].load_ms = t && text_equal(tests[t].file, tests[t - 1].file)
                                     ? plan->tests[t - 1].load_ms
                                     : ARENA_NEW(plan->arena, double);
}

double estimate_load_ms(const struct plan *plan, uint32_t t)
{
    if (!plan->can.searches || plan->in_rows)
        return plan->costs.load_ms;
    return *plan->tests[t].load_ms ? *plan->tests[t].load_ms : plan->costs.file_load_ms;
}

bool estimate_loads(const struct plan *plan, uint32_t m)
{
    const struct mutant *mutant = &plan->matrix->mutants.items[m];
    if (mutant->row.isolation >= ISOLATION_COLD || plan->goal.reference)
        return true;
    if (!plan->can.shortcuts || plan->can.keeps_files)
        return !bitset_has(plan->goal.switched, m) ||
               (plan->can.shortcuts && own_runs_at_load(plan->own_index, m));
    return mutant->origin != ORIGIN_GENERATED || !mutant->edits.items->unit_end ||
           own_runs_at_load(plan->own_index, m);
}

bool estimate_cell_loads(const struct plan *plan, uint32_t m, uint32_t t)
{
    bool by_file = plan->can.loads_apart && !plan->goal.reference &&
                   row_of(plan, m)->isolation < ISOLATION_COLD &&
                   bitset_has(plan->goal.switched, m);
    return estimate_loads(plan, m) && (!by_file || reach_site_loads(plan->reach, m, t));
}

bool estimate_task_loads(const struct plan *plan, uint32_t m, struct ids tests)
{
    bool loads = !tests.count && estimate_loads(plan, m);
    for (size_t i = 0; i < tests.count && !loads; i++)
        loads = estimate_cell_loads(plan, m, tests.items[i]);
    return loads;
}

static double own_ms(const struct plan *plan, uint32_t t)
{
    double switched_ms = plan->tests[t].switched_ms;
    return switched_ms ? switched_ms : fmax(0, plan->matrix->tests.items[t].cost_ms);
}

/* The switch makes a busy test several times slower, and a warm process a short one quicker. */
static void learn_switched_times(struct plan *plan, const struct task *task)
{
    bool is_warm = task->trace || (task->kind == TASK_CELLS && !task->loads);
    bool tells = plan->can.keeps_files ? is_warm : plan->can.keeps_apart && task->trace;
    for (size_t i = 0; tells && i < task->tests.count; i++)
        if (task->results[i].outcome == OUTCOME_PASS && task->results[i].ms > 0)
            plan->tests[task->tests.items[i]].switched_ms = task->results[i].ms;
}

bool estimate_is_slow(const struct plan *plan, uint32_t t)
{
    return plan->matrix->tests.items[t].cost_ms > SLOW_TIMES * plan->mean_test_ms;
}

double estimate_test_ms(const struct plan *plan, uint32_t t)
{
    enum isolation least = profile_of(plan, t)->least,
                   loaded = plan->can.keeps_files ? ISOLATION_ALONE : ISOLATION_COLD;
    return fmax(0, own_ms(plan, t) - plan->costs.spared_ms) + fork_setup_ms(plan, t) +
           (least == ISOLATION_FRESH ? plan->costs.fresh_ms
            : least >= loaded        ? plan->costs.load_ms
                                     : plan->costs.cell_ms);
}

double estimate_cell_ms(const struct plan *plan, uint32_t m, uint32_t t)
{
    const struct mutant_state *mutant = &plan->mutants[m];
    double load_setup_ms =
        plan->can.keeps_files ? 0 : plan->matrix->tests.items[t].setup_ms - fork_setup_ms(plan, t);
    return estimate_test_ms(plan, t) + mutant->overrun_ms / (mutant->tried + 1) +
           (estimate_cell_loads(plan, m, t) ? estimate_load_ms(plan, t) + load_setup_ms
                                            : plan->costs.task_ms);
}

bool estimate_keeps_setup(const struct plan *plan, uint32_t m, uint32_t t)
{
    /* What is kept might hold a port that another worker needs. */
    return fork_setup_ms(plan, t) > KEPT_SETUP_MS && !plan->clean->any_contends &&
           !ids_contain(plan->tests[t].own.in_shared_setup, m);
}

/* A kill runs its test three times, and a miss once. */
double estimate_search_ms(const struct plan *plan, uint32_t m, uint32_t t)
{
    const struct mutant_state *mutant = &plan->mutants[m];
    double run_ms = own_ms(plan, t) + plan->tests[t].search_overrun_ms +
                    (estimate_keeps_setup(plan, m, t) ? 0 : fork_setup_ms(plan, t));
    return plan->costs.search_ms + 1.5 * run_ms + mutant->overrun_ms / (mutant->tried + 1);
}

static double tests_ms(const struct plan *plan, struct ids tests)
{
    double ms = 0;
    for (size_t i = 0; i < tests.count; i++)
        ms += estimate_test_ms(plan, tests.items[i]);
    return ms;
}

static double loads_of(const struct plan *plan, struct ids tests)
{
    if (!plan->can.shortcuts)
        return 1;
    if (plan->can.keeps_files)
        return (double)count_files(plan, tests) + RELOADING_SHARE * (double)tests.count;
    return tests.count ? 1 + FURTHER_FILE * (double)(count_files(plan, tests) - 1) : 0;
}

double estimate_task_ms(const struct plan *plan, const struct task *task)
{
    double count = (double)task->tests.count, startup_ms = plan->clean->startup_ms;
    double ms = tests_ms(plan, task->tests), traced = plan->can.trace_lines ? TRACED_TIMES : 1;
    double load_ms = count_files(plan, task->tests) == 1
                         ? estimate_load_ms(plan, *task->tests.items)
                         : plan->costs.load_ms;
    if (task->search)
        return estimate_search_ms(plan, task->mutant, *task->tests.items);
    if (task->kind == TASK_SUITE)
        return startup_ms +
               (plan->clean->first_run_ms - startup_ms) * count / (double)plan->all_tests.count;
    if (task->kind == TASK_LONE && plan->can.keeps_files)
        return ms + count * plan->costs.load_ms;
    if (task->kind == TASK_LONE && plan->can.shortcuts)
        return traced * (ms + count * plan->costs.task_ms +
                         (double)count_files(plan, task->tests) * load_ms);
    if (task->kind == TASK_LONE || task->isolation == ISOLATION_FRESH)
        return ms + plan->costs.fresh_ms * (plan->can.isolate ? count : 1) +
               (task_is_on_mutant(task) ? plan->goal.build_ms : 0);
    if (task->kind == TASK_CONTROL_RUN)
        return traced * (ms + plan->costs.task_ms);
    return ms + plan->costs.task_ms + (task->loads ? loads_of(plan, task->tests) * load_ms : 0);
}

static void learn(double *overhead_ms, uint32_t *seen, double ms)
{
    double rate = fmax(LEARNING_RATE, 1.0 / (++*seen + 1));
    *overhead_ms += rate * (fmax(0.05, fmin(ms, MOST_SURPRISE * *overhead_ms)) - *overhead_ms);
}

static void learn_search(struct plan *plan, uint32_t t, double spent_ms)
{
    double overrun_ms = spent_ms - own_ms(plan, t) - plan->costs.search_ms;
    /* Even a search that keeps the set-up may have had to make it. */
    overrun_ms -= fmin(fmax(0, overrun_ms), fork_setup_ms(plan, t));
    plan->tests[t].search_overrun_ms =
        fmin(fmax(overrun_ms, -own_ms(plan, t)), plan->costs.load_ms);
}

/* In a warm process a wait for nothing costs as much as hundreds of cells. So the untried mutants
 * of an operator that has caused one are expected to do so as often as the tried ones did. */
static void expect_hangs(struct plan *plan, uint32_t hung, double ms)
{
    const struct mutant *mutants = plan->matrix->mutants.items;
    double tried = 1;
    for (size_t m = 0; m < plan->matrix->mutants.count; m++)
        tried += plan->mutants[m].tried && text_equal(mutants[m].operator, mutants[hung].operator);
    for (size_t m = 0; m < plan->matrix->mutants.count; m++)
        if (!plan->mutants[m].tried && text_equal(mutants[m].operator, mutants[hung].operator))
            plan->mutants[m].overrun_ms += ms / tried;
}

/* Test files differ much in what they import. One that is not known yet is taken to be as the
 * geometric mean of the others. */
static void learn_file_load(struct plan *plan, const struct task *task, double surprise_ms)
{
    struct costs *costs = &plan->costs;
    double *load_ms = plan->tests[*task->tests.items].load_ms;
    double ms = fmax(1, estimate_load_ms(plan, *task->tests.items) + surprise_ms);
    bool controlled = false; /* that took a second load */
    for (size_t i = 0; i < task->tests.count; i++)
        controlled |= task->results[i].control != OUTCOME_UNKNOWN;
    ms = fmin(ms / (1 + controlled), MOST_SURPRISE * costs->load_ms);
    if (!*load_ms)
        costs->file_load_ms *= pow(ms / costs->file_load_ms, 1.0 / (++costs->files_seen + 1));
    /* One slow load must not keep the file from being tried again. */
    *load_ms = *load_ms ? fmin(ms, sqrt(ms * *load_ms)) : ms;
    learn(&costs->load_ms, &costs->loads_seen, ms);
}

static void learn_overheads(struct plan *plan, const struct task *task)
{
    struct costs *costs = &plan->costs;
    double surprise_ms = task->spent_ms - estimate_task_ms(plan, task);
    for (size_t i = 0; i < task->tests.count; i++)
        if (outcome_is_hang(task->results[i].outcome)) {
            plan->mutants[task->mutant].overrun_ms += fmax(0, surprise_ms);
            if (plan->can.keeps_files && task->purpose == PURPOSE_VERDICT)
                expect_hangs(plan, task->mutant, fmax(0, surprise_ms));
            return;
        }
    /* A test can also be slow to fail, as by a recursion without end. */
    for (size_t i = 0; plan->can.keeps_files && i < task->tests.count; i++)
        plan->mutants[task->mutant].overrun_ms +=
            fmax(0, task->results[i].ms - SLOW_FAILURE_TIMES * own_ms(plan, task->tests.items[i])) *
            outcome_catches(task->results[i].outcome);
    if (task->search && task->results->outcome == OUTCOME_PASS)
        learn_search(plan, *task->tests.items, task->spent_ms);
    /* What that costs is the file's set-up, and is weighed apart. */
    if (task->search || (task->changes_file && !task->loads && task->isolation != ISOLATION_FRESH))
        return;
    double count = (double)task->tests.count;
    if (task->isolation == ISOLATION_FRESH)
        learn(&costs->fresh_ms, &costs->fresh_seen,
              costs->fresh_ms + surprise_ms / (plan->can.isolate ? count : 1));
    else if (task->loads && plan->can.searches && count_files(plan, task->tests) == 1 &&
             !plan->in_rows)
        learn_file_load(plan, task, surprise_ms);
    else if (task->loads)
        learn(&costs->load_ms, &costs->loads_seen,
              costs->load_ms + surprise_ms / loads_of(plan, task->tests));
    else if (count == 1)
        learn(&costs->task_ms, &costs->tasks_seen, costs->task_ms + surprise_ms);
    else if (!task->controls.count)
        learn(&costs->cell_ms, &costs->cells_seen, costs->cell_ms + surprise_ms / count);
}

void estimate_learn(struct plan *plan, const struct task *task)
{
    if (task->stopped || task->unbuilt || !task->tests.count)
        return;
    learn_switched_times(plan, task);
    if (task->kind == TASK_CELLS || task->kind == TASK_AUDIT)
        learn_overheads(plan, task);
}
