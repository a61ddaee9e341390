#include "cli/command.h"
#include "policy/lists.h"
#include "report/matrix_json.h"

static bool check_demoted(struct arena *arena, const struct lists *lists, const char *test,
                          struct error *err)
{
    if (lists_tier(lists, test) != TIER_GATE)
        return true;
    struct strings all = { 0 };
    for (enum tier tier = TIER_NIGHTLY; tier < TIER_COUNT; tier++)
        for (size_t i = 0; i < lists->listed[tier].entries.count; i++)
            LIST_PUSH(arena, &all, lists->listed[tier].entries.items[i].id);
    struct strings near = text_closest(arena, test, all, 3);
    error_set(err, ERROR_INPUT, "'%s' is in neither nightly.txt nor attic.txt", test);
    return near.count ? FAIL_HINT(err, "try %s", strings_join(arena, near, ", "))
                      : FAIL_HINT(err, "'killrate gate --why' lists the tests that are left out");
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    struct strings tests = context->settings.arguments;
    struct batch batch = { .arena = arena };
    struct lists lists;
    struct map promoted = { 0 };
    if (!tests.count) {
        error_set(err, ERROR_INPUT, "'promote' needs the id of a test");
        return FAIL_HINT(err, "'killrate gate --why' lists the tests that are left out");
    }
    bool ok = lists_load(arena, &context->project, &lists, err);
    for (size_t i = 0; ok && i < tests.count; i++) {
        ok = check_demoted(arena, &lists, tests.items[i], err);
        map_put(arena, &promoted, tests.items[i], 0);
    }
    for (enum tier tier = TIER_NIGHTLY; ok && tier < TIER_COUNT; tier++) {
        const struct keep_list *list = &lists.listed[tier];
        struct strings staying = { 0 };
        for (size_t i = 0; i < list->entries.count; i++)
            if (keep_entry_find(&list->entries.items[i], &promoted) == NOT_FOUND)
                LIST_PUSH(arena, &staying, list->entries.items[i].id);
        ok = !list->name || lists_write(&batch, &context->project, &lists, tier, staying, err);
    }
    if (!ok || !batch_commit(&batch, err))
        return false;
    if (context_format(context, "json")) {
        struct json_writer out = { .file = stdout, .line_depth = 2 };
        json_open(&out, NULL, '{');
        json_put_integer(&out, "format", JSON_FORMAT);
        json_put_strings(&out, "tests", tests);
        json_close(&out, '}');
    } else {
        printf("The gate has %zu more test%s. Commit " PROJECT_POLICY
               "/, and give 'killrate select' a --pin to keep it so.\n",
               promoted.count, text_plural(promoted.count));
    }
    return true;
}

const struct command command_promote = {
    .name = "promote",
    .order = 66,
    .summary = "bring demoted tests back into the gate",
    .arguments = "TEST...",
    .about = "Takes the tests out of nightly.txt and attic.txt. The next 'killrate apply' places "
             "every test anew.",
    .examples = "killrate promote tests/test_cart.py::test_total",
    .formats = "table|json",
    .run = run,
};
