#include <math.h>

#include "model/stability.h"
#include "plan/steps.h"

/* The rest is for what comes before the first run of the suite and after the last task, and for a
 * first run that was slower than a plain one. */
#define TASKS_SHARE 0.92
/* At most this share of the tasks' time is given back as waiting, since the user waits too. */
#define MOST_WAITED_SHARE 0.15
/* Ten times a suite of a fraction of a second would not even start the workers. */
#define LEAST_BUDGET_MS 5000
/* Nor would they repay builds that take far longer, so the tasks get this share of that time. */
#define PREPARE_SHARE 0.5
/* A run that is to finish the matrix seeks verdicts for this share of its time, since cells that
 * run one by one cost more than in their rows. One with a limit does so for at least as long as
 * --quick would. */
#define VERDICTS_SHARE 0.01
/* While verdicts are sought, drawn cells get this share of that time. */
#define DRAWS_SHARE 0.05

enum { ROUGH_RATE_DRAWS = 6, SHARE_BATCH = 8, TRIAGE_STARTS = 2 };

double plan_spent_ms(const struct plan *plan)
{
    double ms = 0;
    for (enum purpose purpose = 0; purpose < PURPOSE_COUNT; purpose++)
        ms += plan->spent_ms[purpose];
    return ms;
}

double plan_left_ms(const struct plan *plan)
{
    return plan->budget_ms ? plan->budget_ms + plan->waited_ms - plan_spent_ms(plan) : INFINITY;
}

static double least_budget_ms(const struct plan *plan)
{
    return fmax(LEAST_BUDGET_MS, PREPARE_SHARE * plan->goal.prepare_ms);
}

static double quick_budget_ms(const struct plan *plan, double suite_ms)
{
    return fmax(least_budget_ms(plan) + fmin(plan->goal.spent_ms, plan->goal.prepare_ms),
                TASKS_SHARE * QUICK_SUITE_TIMES * fmax(suite_ms, plan->goal.own_command_ms));
}

void plan_queue(struct plan *plan, struct task task)
{
    LIST_PUSH(plan->arena, &plan->queue, task);
    plan->steps += task.tests.count;
}

struct plan *plan_new(struct clean *clean, struct plan_goal goal)
{
    struct matrix *matrix = clean->matrix;
    struct arena *arena = matrix->arena;
    struct plan *plan = ARENA_NEW(arena, struct plan);
    size_t tests = matrix->tests.count, mutants = matrix->mutants.count;
    struct words *words = words_new(matrix);
    *plan = (struct plan){
        .matrix = matrix,
        .arena = arena,
        .clean = clean,
        .reach = clean->reach,
        .can = clean->can,
        .goal = goal,
        .own_index = own_index_new(matrix, clean->reach, clean->can, goal.switched, words),
        .words = words,
        /* Each run on a store audits other cells, so that reused ones get more and more checked. */
        .rng = { goal.seed + ((uint64_t)matrix->run.serial << 32) },
        .tests = ARENA_ARRAY(arena, struct test_state, tests),
        .mutants = ARENA_ARRAY(arena, struct mutant_state, mutants),
        .files = ARENA_ARRAY(arena, struct file_state, matrix->files.count),
        .catchers = ARENA_ARRAY(arena, struct odds, tests),
        .all_tests = ids_up_to(arena, tests),
        .set_up = ARENA_ARRAY(arena, const char *, goal.jobs),
        .audit.built = ARENA_ARRAY(arena, uint32_t, goal.jobs),
        .order = ids_up_to(arena, mutants),
        .one_job = clean->one_job,
        .spent_ms = { [PURPOSE_CLEAN] = clean->first_run_ms + goal.spent_ms },
        .unsaved = bitset_new(arena, mutants),
    };
    rng_shuffle(&(struct rng){ goal.seed }, plan->order);
    plan->judges_by_own = matrix->left_out.count > 0;
    for (uint32_t i = 0; i < mutants; i++) {
        plan->mutants[plan->order.items[i]] = (struct mutant_state){ .rank = i, .chosen = true };
        plan->judges_by_own |= matrix->mutants.items[i].origin == ORIGIN_GENERATED;
    }
    plan->judges_by_own &= !matrix->run.bench;
    estimate_begin(plan);
    recheck_begin(plan);
    cells_review_tests(plan);
    plan->exact = clean_tasks_are_done(plan);
    plan->admission.is_rough =
        goal.admission && !plan->exact && !goal.reference &&
        (!goal.admission->is_whole_suite ||
         plan_spent_ms(plan) + clean_tasks_left_ms(plan) > goal.admission->budget_ms * 2 / 3);
    plan->budget_ms = goal.quick && !goal.keep && !goal.limit_ms
                          ? quick_budget_ms(plan, plan->clean->suite_ms)
                          : 0;
    return plan;
}

/* A proof whose time would all go on clean runs makes do with rough reach, and gives an estimate.
 */
static bool proves_roughly(const struct plan *plan)
{
    return plan->goal.keep && plan->goal.limit_ms && !plan->exact &&
           clean_tasks_left_ms(plan) / plan->goal.jobs > plan->goal.limit_ms / 2;
}

static bool seeks_verdicts(const struct plan *plan)
{
    return !plan->goal.clean_first && !plan->goal.keep && !plan->goal.admission;
}

static bool wants_trace(const struct plan *plan)
{
    return !plan->exact &&
           (seeks_verdicts(plan) || proves_roughly(plan) || plan->admission.is_rough);
}

static bool is_inexact(const struct plan *plan)
{
    return !plan->exact && !proves_roughly(plan) && !plan->admission.is_rough;
}

static size_t count_to_triage(const struct plan *plan)
{
    size_t count = 0;
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        count += clean_needs_triage(plan->clean, t);
    return count;
}

static bool wants_triage(const struct plan *plan)
{
    size_t count = count_to_triage(plan);
    return count &&
           sqrt((double)count) * TRIAGE_STARTS * plan->clean->startup_ms < plan_left_ms(plan);
}

static bool wants_early_triage(const struct plan *plan)
{
    return plan->goal.quick && seeks_verdicts(plan) && wants_triage(plan);
}

static bool wants_late_triage(const struct plan *plan)
{
    return is_inexact(plan) && wants_triage(plan);
}

static bool admits(const struct plan *plan)
{
    return plan->goal.admission != NULL;
}

static bool wants_triage_to_admit(const struct plan *plan)
{
    for (uint32_t t = 0; admits(plan) && t < plan->matrix->tests.count; t++)
        if (admission_judges(plan, t) && clean_needs_triage(plan->clean, t))
            return true;
    return false;
}

static bool may_stop(const struct plan *plan)
{
    return seeks_verdicts(plan) && (plan->goal.quick || plan->goal.limit_ms);
}

static bool is_quick(const struct plan *plan)
{
    return seeks_verdicts(plan) && plan->goal.quick;
}

static bool is_owed(const struct plan *plan, enum purpose purpose, double share)
{
    return may_stop(plan) && plan->spent_ms[purpose] < share * plan->spent_ms[PURPOSE_VERDICT];
}

double plan_left_for_verdicts_ms(const struct plan *plan)
{
    if (plan->goal.quick || admits(plan))
        return INFINITY;
    double left_ms = VERDICTS_SHARE * plan->rows_ms - plan->spent_ms[PURPOSE_VERDICT];
    return plan->goal.limit_ms
               ? fmax(left_ms, quick_budget_ms(plan, plan->clean->suite_ms) - plan_spent_ms(plan))
               : left_ms;
}

static bool next_for_verdict(struct plan *plan, struct arena *arena, struct task *task)
{
    if (plan_left_for_verdicts_ms(plan) < 0)
        return false;
    return (is_owed(plan, PURPOSE_DRAW, DRAWS_SHARE) &&
            draws_next(plan, arena, ROUGH_RATE_DRAWS, SHARE_BATCH, task)) ||
           (is_owed(plan, PURPOSE_DRAWN_MUTANT, drawn_mutants_share(plan)) &&
            drawn_mutants_next(plan, arena, task)) ||
           verdicts_next(plan, arena, task);
}

/* Drawn cells and drawn mutants share the time that is left. */
static bool next_draw(struct plan *plan, struct arena *arena, struct task *task)
{
    plan->steps = plan->usable.count * ROUGH_RATE_DRAWS;
    plan->steps_done = draws_count(plan, ROUGH_RATE_DRAWS);
    return (plan->spent_ms[PURPOSE_DRAW] < plan->spent_ms[PURPOSE_DRAWN_MUTANT] &&
            draws_next(plan, arena, ROUGH_RATE_DRAWS, SIZE_MAX, task)) ||
           drawn_mutants_next(plan, arena, task) ||
           draws_next(plan, arena, ROUGH_RATE_DRAWS, SIZE_MAX, task);
}

static bool next_audit(struct plan *plan, struct arena *arena, struct task *task)
{
    return rows_next_revisit(plan, arena, task) || audit_next(plan, arena, true, task);
}

static bool has_all_verdicts(struct plan *plan)
{
    for (uint32_t t = 0; t < plan->matrix->tests.count; t++)
        if (test_stability(&plan->matrix->tests.items[t]) == STABILITY_STABLE &&
            !plan->tests[t].kills && steps_own_state(plan, t) != OWN_MET &&
            steps_own_state(plan, t) != OWN_LEFT_OUT)
            return false;
    return true;
}

static void stop_if_only_tracing(struct plan *plan)
{
    plan->out_of_time |= plan->goal.only_traces;
}

static void note_exact(struct plan *plan)
{
    plan->exact = clean_tasks_are_done(plan);
    plan->out_of_time = !plan->exact;
}

static void note_finished(struct plan *plan)
{
    plan->finished = true;
    for (uint32_t m = 0; m < plan->matrix->mutants.count; m++)
        plan->finished &= !plan->mutants[m].chosen || plan->matrix->mutants.items[m].rejection ||
                          (row_of(plan, m)->complete && !(plan->goal.keep && row_of(plan, m)->cut));
}

/* A number that the user gave for the audit is not held to the budget of --quick. */
static bool owes_audit(const struct plan *plan)
{
    return plan->out_of_time && is_quick(plan) && !plan->goal.limit_ms && plan->has_results &&
           plan->audit.turn < plan->goal.audit_cells;
}

static void lift_budget(struct plan *plan)
{
    plan->out_of_time = false;
    plan->budget_ms = 0;
    plan->queued_out = plan->queue.count;
}

/* A stage ends when it has no task to give and none is under way. */
static const struct stage {
    const char *label;
    bool (*applies)(const struct plan *plan); /* NULL for always */
    void (*begin)(struct plan *plan);
    bool (*next)(struct plan *plan, struct arena *arena, struct task *task);
    enum plan_answer step; /* for the caller to do, unless it is PLAN_TASK */
    bool ends_quick;       /* --quick goes on from here only while a test lacks its verdict */
    bool after_budget;     /* it may begin although the time is spent */
} stages[] = {
    { "clean run", .begin = clean_tasks_queue_hidden },
    { .step = PLAN_REUSE },
    { "traced run", wants_trace, .begin = clean_tasks_queue_trace },
    { "verdicts", seeks_verdicts, verdicts_begin, .next = next_for_verdict },
    { .applies = wants_early_triage, .step = PLAN_TRIAGE },
    { "rates", is_quick, .next = next_draw },
    { "confirming", may_stop, .begin = confirm_queue },
    { "audit", is_quick, .next = next_audit, .ends_quick = true },
    { "clean repeats", is_inexact, .begin = clean_tasks_queue_repeats },
    { .applies = wants_late_triage, .step = PLAN_TRIAGE },
    { .begin = stop_if_only_tracing },
    { "control run", is_inexact, .begin = clean_tasks_queue_control_run },
    { .applies = is_inexact, .begin = note_exact, .step = PLAN_REUSE },
    { "repeats", admits, .begin = admission_queue_repeats },
    { "new tests", admits, .begin = admission_queue_lone },
    { .applies = wants_triage_to_admit, .step = PLAN_TRIAGE },
    { "control run", admits, .begin = admission_queue_control_run },
    { "repeats", admits, .begin = admission_settle_repeats },
    { "verdicts", admits, verdicts_begin, .next = next_for_verdict },
    { "confirming", admits, .begin = confirm_queue },
    { "rates", admits, admission_begin, .next = admission_next_first_draw },
    { "changed lines", admits, .next = admission_next_changed },
    { "rates", admits, .next = admission_next_draw },
    { "sole catches", admits, .next = admission_next_catcher },
    { .applies = admits, .begin = admission_finish_or_stop },
    { "mutants", NULL, rows_begin, .next = rows_next },
    { "confirming", NULL, confirm_queue, .next = rows_next_revisit },
    { "sabotage", .begin = sabotage_queue_rest },
    { "audit", .next = next_audit },
    { .begin = note_finished },
    { "audit", owes_audit, lift_budget, .next = next_audit, .after_budget = true },
};

static bool next_queued(struct plan *plan, struct task *task)
{
    for (size_t i = plan->queued_out; i < plan->queue.count; i++) {
        struct task *queued = &plan->queue.items[i];
        if (queued->kind == TASK_CONFIRM && plan->mutants[queued->mutant].busy)
            continue;
        *task = *queued;
        *queued = plan->queue.items[plan->queued_out++];
        return true;
    }
    return false;
}

static void mark_busy(struct plan *plan, const struct task *task, bool busy)
{
    plan->under_way += busy ? 1 : (size_t)-1;
    /* A draw that starts a server must not use up the share of the draws. The files that it loads
     * are its own cost. */
    bool is_draw = task->purpose == PURPOSE_DRAW || task->purpose == PURPOSE_DRAWN_MUTANT;
    double start_ms = busy || !is_draw || plan->can.keeps_files
                          ? 0
                          : fmax(0, task->spent_ms - 5 * task->expected_ms);
    plan->spent_ms[PURPOSE_CLEAN] += start_ms;
    plan->spent_ms[task->purpose] +=
        busy ? task->expected_ms : task->spent_ms - start_ms - task->expected_ms;
    if (task_is_on_mutant(task))
        plan->mutants[task->mutant].busy = busy;
    for (size_t i = 0; task->purpose == PURPOSE_VERDICT && i < task->tests.count; i++)
        plan->tests[task->tests.items[i]].busy = busy;
}

static bool next_in_stage(struct plan *plan, struct arena *arena, struct task *task)
{
    const struct stage *stage = &stages[plan->stage];
    if (plan->out_of_time ||
        !((stage->next != next_audit && (!admits(plan) || plan->in_rows) &&
           audit_next(plan, arena, false, task)) ||
          next_queued(plan, task) || (stage->next && stage->next(plan, arena, task))))
        return false;
    recheck_narrow(plan, arena, task);
    plan->out_of_time = estimate_task_ms(plan, task) > plan_left_ms(plan);
    return !plan->out_of_time;
}

static enum plan_answer give_out(struct plan *plan, uint32_t worker, struct task *task)
{
    task->worker = worker;
    for (size_t i = 0; plan->can.keeps_files && i < task->tests.count; i++)
        task->changes_file |=
            !text_equal(plan->set_up[worker], plan->matrix->tests.items[task->tests.items[i]].file);
    plan->set_up[worker] =
        task->keeps_setup || (plan->can.keeps_files && task->tests.count)
            ? plan->matrix->tests.items[task->tests.items[task->tests.count - 1]].file
            : NULL;
    task->expected_ms = estimate_task_ms(plan, task);
    mark_busy(plan, task, true);
    return PLAN_TASK;
}

enum plan_answer plan_next(struct plan *plan, uint32_t worker, struct arena *arena,
                           struct task *task)
{
    plan->asking = worker;
    if (recheck_next(plan, worker, arena, false, task))
        return give_out(plan, worker, task);
    enum plan_answer first = recheck_holds_back(plan);
    if (first != PLAN_TASK)
        return first;
    for (; plan->stage < COUNT_OF(stages); plan->stage++, plan->entered = false) {
        const struct stage *stage = &stages[plan->stage];
        if (!plan->entered) {
            if ((plan->out_of_time && !stage->after_budget) ||
                (stage->applies && !stage->applies(plan)))
                continue;
            plan->entered = true;
            plan->steps = plan->steps_done = 0;
            if (stage->begin)
                stage->begin(plan);
        }
        if (stage->step != PLAN_TASK && !plan->out_of_time)
            return stage->step;
        if (next_in_stage(plan, arena, task) || recheck_next(plan, worker, arena, true, task))
            return give_out(plan, worker, task);
        if (plan->under_way)
            return PLAN_WAIT;
        plan->out_of_time |= stage->ends_quick && has_all_verdicts(plan);
    }
    return PLAN_DONE;
}

void plan_spend(struct plan *plan, double ms)
{
    plan->spent_ms[PURPOSE_CLEAN] += ms;
}

void plan_note_cpu(struct plan *plan, double cpu_ms)
{
    double spent_ms = plan_spent_ms(plan) - plan->clean->first_run_ms - plan->goal.spent_ms;
    if (plan->goal.cpu_share)
        plan->waited_ms =
            fmax(0, fmin(spent_ms - cpu_ms / plan->goal.cpu_share, MOST_WAITED_SHARE * spent_ms));
}

void plan_resume(struct plan *plan, double spent_ms)
{
    plan_spend(plan, spent_ms);
    if (recheck_resume(plan))
        return;
    cells_review_tests(plan);
    if (stages[plan->stage].step == PLAN_REUSE) {
        cells_count_kills(plan);
        rows_take_reused(plan);
    }
    plan->stage++;
    plan->entered = false;
}

/* A row asks again for what it lacks, but nothing would for a run on clean code. */
static void discard(struct plan *plan, const struct task *task)
{
    if (task->kind < TASK_RECHECK) {
        struct task again = clean_task(plan, task->kind, ids_copy(plan->arena, task->tests));
        again.isolation = task->isolation;
        again.seed_step = task->seed_step;
        again.trace = task->trace;
        again.is_repeated = true;
        plan_queue(plan, again);
    } else if (task_is_on_mutant(task) && plan->in_rows) {
        LIST_PUSH(plan->arena, &plan->revisit, task->mutant);
    }
}

void plan_record(struct plan *plan, const struct task *task)
{
    static void (*const recorders[TASK_KIND_COUNT])(struct plan *, const struct task *) = {
        [TASK_SUITE] = clean_tasks_record,
        [TASK_LONE] = clean_tasks_record,
        [TASK_CONTROL_RUN] = clean_tasks_record,
        [TASK_REPEAT] = admission_record_repeat,
        [TASK_CELLS] = cells_record,
        [TASK_CONFIRM] = confirm_record,
        [TASK_AUDIT] = audit_record,
        [TASK_SABOTAGE] = sabotage_record,
        [TASK_RECHECK] = recheck_record,
        [TASK_ORDER] = order_record,
    };
    mark_busy(plan, task, false);
    if (!recheck_admits(plan, task)) {
        discard(plan, task);
        return;
    }
    recorders[task->kind](plan, task);
    if (task->kind == TASK_RECHECK)
        return;
    /* The first run may have met a cold or a busy machine. */
    if (task->kind == TASK_SUITE && task->tests.count == plan->all_tests.count && !task->stopped &&
        !admits(plan))
        plan->budget_ms = fmin(plan->budget_ms, quick_budget_ms(plan, task->spent_ms));
    /* Many quick tests take far longer in a process each, and without that trace nothing follows.
     */
    if (plan->budget_ms && plan->can.keeps_apart && stages[plan->stage].applies == wants_trace)
        plan->budget_ms = fmax(plan->budget_ms, plan_spent_ms(plan) + least_budget_ms(plan));
    if (!stages[plan->stage].next || stages[plan->stage].next == rows_next_revisit)
        plan->steps_done += task->kind == TASK_AUDIT ? 0 : task->tests.count;
    estimate_learn(plan, task);
    if (task->kind == TASK_CELLS) {
        sabotage_watch(plan, task);
        keep_list_record(plan, task);
    }
    if (stages[plan->stage].next == next_for_verdict)
        verdicts_record(plan, task);
    if (task_is_on_mutant(task)) {
        recheck_watch(plan, task);
        rows_record(plan, task);
    }
}

bool plan_is_exact(const struct plan *plan)
{
    return plan->exact;
}

bool plan_has_results(const struct plan *plan)
{
    return plan->has_results;
}

struct ids plan_take_unsaved(struct arena *arena, struct plan *plan)
{
    struct ids unsaved = bitset_ids(arena, plan->unsaved);
    bitset_clear(plan->unsaved);
    return unsaved;
}

static struct strings take_strings(struct strings *list)
{
    struct strings taken = *list;
    *list = (struct strings){ 0 };
    return taken;
}

struct strings plan_take_notes(struct plan *plan)
{
    return take_strings(&plan->notes);
}

struct strings plan_take_warnings(struct plan *plan)
{
    return take_strings(&plan->warnings);
}

struct plan_status plan_status(const struct plan *plan)
{
    if (plan->stage == COUNT_OF(stages))
        return (struct plan_status){ .left_ms = NAN };
    const struct stage *stage = &stages[plan->stage];
    struct plan_status status = { stage->label, plan->steps_done, plan->steps, NAN };
    if (stage->next == rows_next)
        status.left_ms = forecast_left_ms(plan);
    else if (stage->next == next_audit)
        status.done = plan->matrix->run.audited;
    else if (stage->next && plan->budget_ms)
        status.left_ms = fmax(0, plan_left_ms(plan)) / plan->goal.jobs;
    return status;
}

void plan_sum_up(struct plan *plan)
{
    struct matrix *matrix = plan->matrix;
    struct run_facts *run = &matrix->run;
    reach_describe(plan->reach);
    sabotage_sum_up(plan);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        matrix->tests.items[t].own = plan->tests[t].kills ? OWN_MET : steps_own_state(plan, t);
    draws_sum_up(plan);
    keep_list_sum_up(plan);
    admission_sum_up(plan);
    run->measured = run->reused = 0;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        run->measured += plan->mutants[m].measured;
        run->reused += plan->mutants[m].chosen && row_of(plan, m)->reused;
    }
    run->finished = plan->finished;
    run->quick = plan->goal.quick;
    run->suite_ms = plan->clean->suite_ms;
    run->jobs = plan->clean->one_job ? 1 : plan->goal.jobs;
}

struct ids plan_chosen(struct arena *arena, const struct plan *plan)
{
    struct ids chosen = { 0 };
    for (uint32_t m = 0; m < plan->matrix->mutants.count; m++)
        if (plan->mutants[m].chosen)
            LIST_PUSH(arena, &chosen, m);
    return chosen;
}
