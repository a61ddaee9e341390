#include "cli/context.h"

#include "base/file.h"
#include "policy/ledger.h"
#include "run/measure.h"
#include "run/rerun.h"
#include "store/store.h"
#include "workspace/ignored_files.h"

static const struct option budget_options[] = {
    { .name = "budget-ms",
      .kind = OPTION_NUMBER,
      .value = "MS",
      .fallback = "2000",
      .help = "a test that costs more is DEFER" },
    { 0 },
};

void context_declare_budget(struct arena *arena, struct settings *settings)
{
    settings_declare(arena, settings, budget_options);
}

bool context_format(const struct context *context, const char *name)
{
    return text_equal(settings_text(&context->settings, "format"), name);
}

const char *context_store(const struct context *context)
{
    const char *given = settings_text(&context->settings, "store");
    return given ? given : project_path(context->arena, &context->project, CONTEXT_STORE);
}

bool context_prepare_store(const struct context *context, struct error *err)
{
    const char *cache = project_path(context->arena, &context->project, PROJECT_CACHE);
    const char *ignore = path_join(context->arena, cache, ".gitignore");
    return !path_below(cache, context_store(context)) || file_exists(ignore) ||
           file_replace(ignore, "*\n", 2, err) ||
           FAIL_HINT(err, "if the project is read-only, put the store elsewhere with --store");
}

bool context_load(struct context *context, struct matrix **matrix, struct error *err)
{
    struct ledger ledger;
    if (!ledger_load(context->arena, &context->project, &ledger, err) ||
        !store_load(context->arena, context_store(context), matrix, err))
        return false;
    ledger_mark(&ledger, *matrix);
    return true;
}

struct keeping {
    struct arena *arena;
    const struct ledger *ledger;
    const struct keep_list *list;
};

static bool resolve_list(void *context, struct matrix *matrix, struct ids *tests, struct error *err)
{
    const struct keeping *keeping = context;
    ledger_mark(keeping->ledger, matrix);
    return keep_list_resolve(keeping->arena, keeping->list, matrix, tests, err);
}

static bool measure_marked(struct context *context, struct measurement request,
                           struct ledger *ledger, struct matrix **matrix, struct error *err)
{
    request.project = &context->project;
    request.settings = &context->settings;
    request.progress = context->progress;
    ignored_files_warn(request.project, request.progress);
    if (!ledger_load(context->arena, &context->project, ledger, err) ||
        !runner_choose(request.project, request.settings, &request.runner, err) ||
        (request.store && !context_prepare_store(context, err)) ||
        !measure(context->arena, &request, matrix, err))
        return false;
    ledger_mark(ledger, *matrix);
    return true;
}

bool context_measure(struct context *context, const struct keep_list *list, struct matrix **matrix,
                     struct error *err)
{
    struct ledger ledger;
    struct measurement request = { .store = context_store(context),
                                   .checks_own_command = !list,
                                   .keep_list = list ? resolve_list : NULL,
                                   .context = &(struct keeping){ context->arena, &ledger, list } };
    return measure_marked(context, request, &ledger, matrix, err);
}

bool context_measure_to_admit(struct context *context, struct admitting *admitting,
                              struct matrix **matrix, struct error *err)
{
    struct measurement request = { .store = admitting->background ? NULL : context_store(context),
                                   .admitting = admitting };
    return measure_marked(context, request, &(struct ledger){ 0 }, matrix, err);
}

bool context_rerun(struct context *context, const char *usual, struct rerun *rerun,
                   struct error *err)
{
    *rerun = (struct rerun){ &context->project, &context->settings, context->progress, NULL };
    for (const struct runner *const *runner = runners; *runner; runner++)
        if (!settings_given(rerun->settings, "runner") && text_equal((*runner)->name, usual))
            rerun->runner = *runner;
    return rerun->runner || runner_choose(rerun->project, rerun->settings, &rerun->runner, err);
}

struct ranking *context_rank(struct context *context, const struct matrix *matrix)
{
    static const char *const keys[] = { [RANK_BY_RATE] = "rate",
                                        [RANK_BY_KILLS] = "kills",
                                        [RANK_BY_UNIQUE] = "unique",
                                        [RANK_BY_ADDED] = "added" };
    const struct settings *settings = &context->settings;
    enum rank_key key = RANK_BY_RATE;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (text_equal(keys[i], settings_text(settings, "by")))
            key = (enum rank_key)i;
    double budget_ms = settings_given(settings, "budget-ms") || matrix->run.imported
                           ? settings_number(settings, "budget-ms")
                           : matrix->run.budget_ms;
    return ranking_new(context->arena, matrix, budget_ms, key);
}
