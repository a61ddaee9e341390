#include "cli/assess.h"

#include <string.h>

#include "base/file.h"
#include "base/shell.h"
#include "cli/budget.h"
#include "cli/config.h"
#include "cli/names.h"
#include "policy/staleness.h"

/* A time is for the whole gate. A share is of the tests' own times, so start-up is on top of it. */
bool assess_gate(struct context *context, const struct ranking *ranking,
                 const struct selector *selector, struct goal goal, const char *budget,
                 const struct proposal **proposal, struct error *err)
{
    struct lists lists;
    if (!lists_load(context->arena, &context->project, &lists, err))
        return false;
    *proposal = proposal_new(context->arena, ranking, selector, &lists, goal,
                             budget && !strchr(budget, '%'));
    return true;
}

struct doubts assess_doubts(struct context *context, const struct ranking *ranking)
{
    return doubts_of(context->arena, ranking,
                     staleness_changed_files(context->arena, &context->project, ranking->matrix,
                                             context_store(context)));
}

/* The option as a later command must repeat it, or "". A path counts from the project's root. */
static const char *repeated(const struct context *context, const char *name)
{
    const struct setting *setting = settings_find(&context->settings, name);
    if (!setting || !setting->on_command_line)
        return "";
    const char *value = settings_text(&context->settings, name);
    const char *inside =
        setting->option->kind == OPTION_PATH ? path_below(context->project.root, value) : NULL;
    return arena_printf(context->arena, " --%s %s", name,
                        shell_quote(context->arena, inside ? inside : value));
}

/* The goal that `select` would have. What it would refuse in the config costs no report. */
static bool read_goal(struct context *context, const struct selector *selector,
                      struct assessment *assessment, struct goal *goal, struct error *err)
{
    const struct command *command = command_find("select");
    struct context select = *context;
    struct error refusal;
    select.settings = command_settings(context->arena, command);
    if (!config_load(&select, command, err))
        return false;
    if (!pins_find(context->arena, assessment->ranking, settings_list(&select.settings, "pin"),
                   &goal->pins, &refusal))
        progress_warn(context->progress, "%s; %s", refusal.message, refusal.hint);
    const char *usual = settings_text(&select.settings, "budget");
    assessment->budget =
        settings_given(&context->settings, "budget") ? settings_text(&context->settings, "budget")
        : usual && budget_parse(usual, selector, goal, &refusal) ? usual
                                                                 : ASSESS_GATE_BUDGET;
    return budget_parse(assessment->budget, selector, goal, err);
}

bool assess(struct context *context, const struct ranking *ranking, struct assessment *assessment,
            struct error *err)
{
    struct arena *arena = context->arena;
    const struct selector *selector = selector_new(arena, ranking->matrix, &ranking->catches);
    struct goal goal = { 0 };
    *assessment = (struct assessment){ .ranking = ranking,
                                       .doubts = assess_doubts(context, ranking),
                                       .store_option = repeated(context, "store"),
                                       .verdict_option = repeated(context, "budget-ms") };
    return ledger_load(arena, &context->project, &assessment->ledger, err) &&
           read_goal(context, selector, assessment, &goal, err) &&
           assess_gate(context, ranking, selector, goal, assessment->budget, &assessment->proposal,
                       err);
}
