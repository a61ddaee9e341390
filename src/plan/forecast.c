/* How long the whole matrix will take, as the user is told. */
#include <math.h>

#include "plan/state.h"

#define LONG_RUN_MS 3600e3
/* For hangs and crashes, which no clean run shows. */
#define UNFORESEEN_TIMES 1.15
/* By rough reach, all tests may reach what runs at load. About this share of them do. */
#define ROUGH_LOAD_SHARE 0.25
/* The rows so far correct the estimate once they are so many, and make up this share of it or this
 * time. */
#define CALIBRATION_ROWS 40
#define CALIBRATION_SHARE 0.03
#define CALIBRATION_MS 120e3

static double jobs_of(const struct plan *plan)
{
    return plan->clean->one_job ? 1 : plan->goal.jobs;
}

/* `work_ms` is the time of all workers together. */
static void announce(struct plan *plan, const char *start, double work_ms)
{
    double ms = work_ms / jobs_of(plan);
    plan->told_end_ms = plan_spent_ms(plan) + work_ms;
    if (plan->goal.keep || plan->goal.changed || plan->goal.admission)
        return;
    bool too_long = ms > LONG_RUN_MS && !plan->goal.quick && !plan->goal.limit_ms;
    const char *text = arena_printf(
        plan->arena, "%sthe whole matrix will take about %s%s", start,
        text_duration(plan->arena, ms),
        too_long
            ? ". Verdicts come first, and Ctrl-C keeps them; 'killrate run --quick' stops there"
            : "");
    struct strings *list = too_long ? &plan->warnings : &plan->notes;
    LIST_PUSH(plan->arena, list, text);
}

void forecast_rows(struct plan *plan)
{
    const struct matrix *matrix = plan->matrix;
    struct arena *scratch = arena_new();
    size_t mutants = 0;
    plan->rows_ms = 0;
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        struct mutant_state *state = &plan->mutants[m];
        state->row_ms = 0;
        if (!state->chosen || matrix->mutants.items[m].rejection || row_of(plan, m)->complete)
            continue;
        struct task row = { .kind = TASK_CELLS,
                            .tests = rows_missing(scratch, plan, m),
                            .isolation = plan->goal.reference ? ISOLATION_FRESH : ISOLATION_SHARED,
                            .loads = estimate_loads(plan, m) };
        bool overstated =
            !plan->exact && plan->can.trace_suite && row.tests.count == plan->usable.count;
        state->row_ms = 1e-3 + estimate_task_ms(plan, &row) * (overstated ? ROUGH_LOAD_SHARE : 1);
        plan->rows_ms += state->row_ms;
        mutants++;
        arena_reset(scratch);
    }
    arena_free(scratch);
    if (!mutants || plan->told_end_ms)
        return;
    size_t tests = matrix->tests.count;
    const char *start = arena_printf(
        plan->arena, "%s: %zu test%s in %s, %zu mutant%s, %.0f worker%s; ", matrix->run.runner,
        tests, text_plural(tests), text_duration(plan->arena, plan->clean->suite_ms), mutants,
        text_plural(mutants), jobs_of(plan), text_plural((size_t)jobs_of(plan)));
    announce(plan, start, UNFORESEEN_TIMES * plan->rows_ms + clean_tasks_left_ms(plan));
}

static double calibration_ms(const struct plan *plan)
{
    return fmin(CALIBRATION_SHARE * plan->rows_ms, CALIBRATION_MS);
}

double forecast_left_ms(const struct plan *plan)
{
    double spent_ms =
        plan->spent_ms[PURPOSE_ROW] + plan->spent_ms[PURPOSE_CHECK] + plan->spent_ms[PURPOSE_AUDIT];
    double prior_ms = calibration_ms(plan) / 4;
    return fmax(0, plan->rows_ms - plan->rows_done_ms) * (spent_ms + prior_ms) /
           (plan->rows_done_ms + prior_ms) / jobs_of(plan);
}

void forecast_recalibrate(struct plan *plan)
{
    if (plan->recalibrated || plan->steps_done < CALIBRATION_ROWS ||
        plan->rows_done_ms < calibration_ms(plan))
        return;
    plan->recalibrated = true;
    double left_ms = forecast_left_ms(plan) * jobs_of(plan);
    double told_ms = plan->told_end_ms - plan_spent_ms(plan);
    if (left_ms > 1.5 * told_ms || told_ms > 1.5 * left_ms)
        announce(plan, "by the first rows, the rest of ", left_ms);
}
