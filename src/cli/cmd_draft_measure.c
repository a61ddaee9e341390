/* The half of `draft` that runs inside the sandbox. */
#include "cli/command.h"
#include "draft/calibrate.h"
#include "draft/stage.h"
#include "run/measure.h"

static bool run(struct context *context, struct error *err)
{
    struct settings *settings = &context->settings;
    const struct runner *runner;
    if (!settings_given(settings, "stage") || !settings_given(settings, "store")) {
        error_set(err, ERROR_INPUT, "this command is for killrate's own use");
        return FAIL_HINT(err, "see 'killrate draft --help'");
    }
    calibrate_clear_scope(settings);
    if (!stage_choose_runner(&context->project, settings, &runner, err))
        return false;
    struct runner staged = stage_runner(runner);
    struct measurement request = { .project = &context->project,
                                   .settings = settings,
                                   .progress = context->progress,
                                   .store = context_store(context),
                                   .runner = &staged };
    struct matrix *matrix;
    return measure(context->arena, &request, &matrix, err);
}

const struct command command_draft_measure = {
    .name = "draft-measure",
    .summary = "measure the suite with staged candidates",
    .formats = "table",
    .options = stage_options,
    .declare = measure_declare,
    .passes = true,
    .run = run,
};
