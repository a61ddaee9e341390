#include "cli/assess.h"
#include "cli/command.h"
#include "cli/names.h"
#include "report/why.h"

static const struct option options[] = {
    { .name = "all", .help = "cut no list short" },
    { 0 },
};

static bool find_name(struct arena *arena, struct strings ids, const char *name, const char **id,
                      struct error *err)
{
    struct matches found = names_match(arena, ids, name);
    *id = found.fit != FIT_NONE && found.ids.count == 1 ? found.ids.items[0] : NULL;
    if (*id)
        return true;
    if (found.fit != FIT_NONE)
        error_set(err, ERROR_INPUT, "%zu tests or mutants match '%s'", found.ids.count, name);
    else
        error_set(err, ERROR_INPUT, "no test or mutant is called '%s'", name);
    return found.ids.count
               ? FAIL_HINT(err, "try %s", names_listed(arena, found))
               : FAIL_HINT(err, "'killrate rank --all' and 'killrate mutants' list them");
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    struct matrix *matrix;
    if (context->settings.arguments.count != 1) {
        error_set(err, ERROR_INPUT, "'why' takes the name of one test or mutant");
        return FAIL_HINT(err, "quote a name that holds spaces or brackets");
    }
    if (!context_load(context, &matrix, err))
        return false;
    struct strings ids = matrix_test_ids(arena, matrix);
    strings_extend(arena, &ids, matrix_mutant_ids(arena, matrix));
    const char *id;
    if (!find_name(arena, ids, context->settings.arguments.items[0], &id, err))
        return false;
    struct why why = { .arena = arena,
                       .ranking = context_rank(context, matrix),
                       .out = stdout,
                       .json = context_format(context, "json"),
                       .all = settings_flag(&context->settings, "all") };
    uint32_t test = map_get(&matrix->test_ids, id);
    struct assessment assessment;
    if (test == NOT_FOUND)
        why_mutant(&why, map_get(&matrix->mutant_ids, id));
    else if (assess(context, why.ranking, &assessment, err))
        why_test(&why, &assessment, test);
    else
        return false;
    return true;
}

const struct command command_why = {
    .name = "why",
    .order = 40,
    .summary = "show the evidence on one test or mutant",
    .arguments = "NAME",
    .about = "NAME is an id, or a part that only one id has.",
    .examples = "killrate why tests/test_cart.py::test_total\n"
                "killrate why Cart.total.boundary.3fa9c1e",
    .formats = "table|json",
    .options = options,
    .declare = context_declare_budget,
    .run = run,
};
