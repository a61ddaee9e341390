#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/names.h"
#include "policy/ledger.h"
#include "report/matrix_json.h"
#include "report/table.h"
#include "run/rerun.h"
#include "store/store.h"

static const struct option options[] = {
    { .name = "owner",
      .kind = OPTION_TEXT,
      .value = "NAME",
      .help = "add: who must fix the test (default: git's user)" },
    { .name = "reason", .kind = OPTION_TEXT, .value = "TEXT", .help = "add: why it is frozen" },
    { .name = "expires",
      .kind = OPTION_TEXT,
      .value = "DATE",
      .help = "add: the day on which the freeze expires" },
    { .name = "days",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .help = "add: or the days until then (default: 30)" },
    { .name = "runs",
      .kind = OPTION_INTEGER,
      .least = 1,
      .value = "N",
      .fallback = RERUNS_FOR_CONFIDENCE,
      .help = "lift: how often the test must pass" },
    { .name = "force", .help = "add: take the name as it is; lift: do not run the test first" },
    { 0 },
};

enum { MOST_DAYS = 36500 };

static void print_json(struct arena *arena, const char *key, const struct freeze *freezes,
                       size_t count)
{
    struct json_writer out = { .file = stdout, .line_depth = 2 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_open(&out, key, '[');
    for (const struct freeze *freeze = freezes; count--; freeze++) {
        json_open(&out, NULL, '{');
        json_put_text(&out, "test", freeze->test);
        json_put_text(&out, "owner", freeze->owner);
        json_put_text(&out, "reason", freeze->reason);
        json_put_text(&out, "opened", freeze->opened ? date_text(arena, freeze->opened) : NULL);
        json_put_text(&out, "expires", date_text(arena, freeze->expires));
        json_put_bool(&out, "expired", freeze->expired);
        json_put_integer(&out, "yield", 0);
        json_put_text(&out, "file", freeze->path);
        json_close(&out, '}');
    }
    json_close(&out, ']');
    json_close(&out, '}');
}

static void print_freezes(struct context *context, const struct freeze *freezes, size_t count,
                          bool only_expired)
{
    if (context_format(context, "json")) {
        print_json(context->arena, "freezes", freezes, count);
        return;
    }
    struct text_table *table = table_new(context->arena, "test|owner|expires|state|reason");
    for (const struct freeze *freeze = freezes; count--; freeze++) {
        size_t left = (size_t)(freeze->expires - date_today());
        if (freeze->expired || !only_expired)
            table_add(table, freeze->test, freeze->owner,
                      date_text(context->arena, freeze->expires),
                      freeze->expired
                          ? "EXPIRED"
                          : arena_printf(context->arena, "%zu day%s left", left, text_plural(left)),
                      freeze->reason ? freeze->reason : "", NULL);
    }
    if (table->rows.count)
        table_print(stdout, table);
    else
        puts(only_expired ? "No freeze is overdue." : "No test is frozen.");
}

static bool list(struct context *context, const struct ledger *ledger, const char *test,
                 struct error *err)
{
    (void)test, (void)err;
    print_freezes(context, ledger->freezes.items, ledger->freezes.count, false);
    return true;
}

static bool check(struct context *context, const struct ledger *ledger, const char *test,
                  struct error *err)
{
    (void)test;
    print_freezes(context, ledger->freezes.items, ledger->freezes.count, true);
    return ledger_check(ledger, err);
}

/* Turns a short name into the id of the test that it means. One that no test has gets only a
 * warning, since the test may be newer than the matrix. So may one whose id is the start of
 * another's, which is why a match elsewhere than at the end is refused. */
static bool resolve_test(struct context *context, const struct ledger *ledger, const char **test,
                         struct error *err)
{
    struct arena *arena = context->arena;
    struct matrix *matrix;
    if (settings_flag(&context->settings, "force") ||
        !store_load(arena, context_store(context), &matrix, &(struct error){ 0 }))
        return true;
    struct matches found = names_match(arena, matrix_test_ids(arena, matrix), *test);
    if (found.fit == FIT_NONE || (found.fit != FIT_WHOLE && ledger_find(ledger, *test))) {
        progress_warn(
            context->progress, "the last run found no test called '%s'%s", *test,
            found.ids.count ? arena_printf(arena, "; did you mean '%s'?", *found.ids.items) : "");
        return true;
    }
    if (found.fit != FIT_PART && found.ids.count == 1) {
        *test = found.ids.items[0];
        return true;
    }
    error_set(err, ERROR_INPUT, "'%s' is only a part of the id%s of %zu test%s", *test,
              text_plural(found.ids.count), found.ids.count, text_plural(found.ids.count));
    return FAIL_HINT(err, "try %s; for a test that is newer than the last run, give --force",
                     names_listed(arena, found));
}

static bool read_expiry(const struct settings *settings, long *expires, struct error *err)
{
    long long days =
        settings_given(settings, "days") ? settings_integer(settings, "days") : FREEZE_DAYS;
    if (settings_given(settings, "expires"))
        return date_parse(settings_text(settings, "expires"), expires, err) ||
               FAIL_WRAP(err, "--expires");
    if (days > MOST_DAYS)
        return FAIL(err, ERROR_INPUT, "--days is over the limit of %d", MOST_DAYS);
    *expires = date_today() + (long)days;
    return true;
}

/* A test that has a freeze keeps its file, and whatever the options do not change. */
static bool add(struct context *context, const struct ledger *ledger, const char *test,
                struct error *err)
{
    struct arena *arena = context->arena;
    const struct project *project = &context->project;
    if (!resolve_test(context, ledger, &test, err))
        return false;
    const struct freeze *old = ledger_find(ledger, test);
    const char *owner = settings_text(&context->settings, "owner");
    const char *reason = settings_text(&context->settings, "reason");
    struct freeze freeze =
        old ? *old : (struct freeze){ .test = test, .path = freeze_path(arena, project, test) };
    freeze.opened = freeze.opened ? freeze.opened : date_today();
    freeze.reason = reason ? reason : freeze.reason ? freeze.reason : "flaky";
    if (!read_expiry(&context->settings, &freeze.expires, err) ||
        !freeze_owner(arena, project, owner ? owner : freeze.owner, &freeze.owner, err))
        return false;
    freeze.expired = freeze.expires <= date_today();
    const char *text = freeze_text(arena, project, &freeze);
    if (!file_replace(project_path(arena, project, freeze.path), text, strlen(text), err))
        return false;
    if (freeze.expired)
        progress_warn(context->progress, "this freeze has expired already");
    print_freezes(context, &freeze, 1, false);
    progress_note(context->progress, "wrote %s", freeze.path);
    return true;
}

static bool prove_steady(struct context *context, const char *test, uint32_t runs,
                         struct error *err)
{
    struct rerun rerun;
    struct reruns reruns = { .tests = { &test, 1, 1 }, .times = runs, .fresh = true };
    if (!context_rerun(context, NULL, &rerun, err) ||
        !rerun_tests(context->arena, &rerun, &reruns, err))
        return false;
    const struct rerun_result *result = reruns.results;
    if (!result->found) {
        error_set(err, ERROR_INPUT, "the suite has no test called '%s'", test);
        return FAIL_HINT(err, "if it is gone, lift its freeze with --force");
    }
    if (result->tally.passed == runs && !result->failed_in_suite)
        return true;
    const char *what = result->tally.failed ? arena_printf(context->arena, "failed on run %u of %u",
                                                           result->tally.passed + 1, runs)
                       : result->failed_in_suite
                           ? "failed within the whole suite"
                           : arena_printf(context->arena,
                                          "passed only %u of %u runs, and was skipped or gave no "
                                          "result in the others",
                                          result->tally.passed, runs);
    error_set(err, ERROR_CHECK, "'%s' stays frozen: it %s%s%s", test, what,
              result->detail ? ": " : "", result->detail ? result->detail : "");
    return FAIL_HINT(err, "fix the test, or give --force");
}

static bool lift(struct context *context, const struct ledger *ledger, const char *test,
                 struct error *err)
{
    struct arena *arena = context->arena;
    struct strings frozen = { 0 };
    for (size_t i = 0; i < ledger->freezes.count; i++)
        LIST_PUSH(arena, &frozen, ledger->freezes.items[i].test);
    struct matches found = names_match(arena, frozen, test);
    test = found.fit <= FIT_END && found.ids.count == 1 ? found.ids.items[0] : test;
    const struct freeze *freeze = ledger_find(ledger, test);
    bool forced = settings_flag(&context->settings, "force");
    uint32_t runs = (uint32_t)settings_integer(&context->settings, "runs");
    if (!freeze) {
        error_set(err, ERROR_INPUT, "'%s' is not frozen", test);
        return FAIL_HINT(err, "'killrate freeze list' shows the freezes");
    }
    if (!forced && !prove_steady(context, test, runs, err))
        return false;
    if (unlink(project_path(arena, &context->project, freeze->path)) != 0)
        return FAIL_SYSTEM(err, "cannot remove '%s'", freeze->path);
    if (context_format(context, "json"))
        print_json(arena, "lifted", freeze, 1);
    else
        printf("Lifted the freeze of %s, %s.\n", text_printable(arena, test),
               forced ? "without running it" : arena_printf(arena, "which passed %u runs", runs));
    return true;
}

static const struct {
    const char *name;
    bool takes_test;
    bool (*run)(struct context *context, const struct ledger *ledger, const char *test,
                struct error *err);
} verbs[] = {
    { "add", true, add }, { "list", false, list }, { "lift", true, lift }, { "check", false, check }
};

static bool run(struct context *context, struct error *err)
{
    struct strings words = context->settings.arguments;
    struct ledger ledger;
    for (size_t i = 0; i < COUNT_OF(verbs) && words.count; i++) {
        if (!text_equal(words.items[0], verbs[i].name))
            continue;
        const char *test = words.count > 1 ? words.items[1] : NULL;
        if (words.count == 1U + verbs[i].takes_test && (!test || test[strspn(test, " \t")]))
            return ledger_load(context->arena, &context->project, &ledger, err) &&
                   verbs[i].run(context, &ledger, test, err);
        error_set(err, ERROR_INPUT, "'freeze %s' takes %s", verbs[i].name,
                  verbs[i].takes_test ? "the id of one test" : "no argument");
        return verbs[i].takes_test && FAIL_HINT(err, "quote an id that holds spaces or brackets");
    }
    error_set(err, ERROR_INPUT, "'freeze' takes add, list, lift or check");
    return FAIL_HINT(err, "see 'killrate freeze --help'");
}

const struct command command_freeze = {
    .name = "freeze",
    .order = 66,
    .summary = "keep the ledger of flaky tests",
    .arguments = "add TEST | list | lift TEST | check",
    .about =
        "A frozen test is out of the gate, yields 0 and has no vote. 'check' exits with 1 if a "
        "freeze has expired. 'lift' first runs the test often enough to see a 10% flake with "
        "95% confidence. 'add' also renews a freeze.",
    .examples = "killrate freeze add tests/test_net.py::test_retry --reason 'races the timer'\n"
                "killrate freeze check\n"
                "killrate freeze lift tests/test_net.py::test_retry",
    .formats = "table|json",
    .options = options,
    .declare = rerun_declare,
    .passes = true,
    .run = run,
};
