#include "base/file.h"
#include "cli/annotation_files.h"
#include "cli/command.h"
#include "corpus/corpus.h"
#include "model/stability.h"
#include "policy/new_tests.h"
#include "report/admission_json.h"
#include "report/admission_text.h"
#include "reuse/real_changes.h"
#include "run/measure.h"
#include "syntax/language.h"

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "judge the tests that were added since REF" },
    { .name = "runs",
      .kind = OPTION_INTEGER,
      .value = "N",
      .fallback = RERUNS_FOR_CONFIDENCE,
      .help = "clean runs of each new test in all, to find flakes" },
    { 0 },
};

struct admit {
    struct context *context;
    struct rerun rerun;
    struct changes changes;
    struct new_tests new_tests;
    const struct ranking *stored; /* may be NULL */
    struct admitting admitting;
    struct matrix *matrix;
};

static void declare(struct arena *arena, struct settings *settings)
{
    measure_declare(arena, settings);
    context_declare_budget(arena, settings);
    annotation_files_declare(arena, settings);
}

static size_t count_code_changes(const struct changes *changes)
{
    size_t count = 0;
    for (size_t i = 0; i < changes->files.count; i++)
        count += language_of(changes->files.items[i].path, NULL) != NULL;
    return count;
}

static bool may_add_tests(struct admit *admit, bool *may, struct error *err)
{
    struct gate_result now;
    struct gate_request all = { .aim = GATE_LIST };
    if (!new_tests_list(&admit->new_tests, (struct strings){ 0 }, err))
        return false;
    bool listed = rerun_gate(admit->context->arena, &admit->rerun, &all, &now, err);
    *may = !listed || !now.green || !now.tests.count;
    for (size_t i = 0; i < now.tests.count; i++)
        *may |= map_get(&admit->new_tests.old, now.tests.items[i]) == NOT_FOUND;
    return listed || err->kind != ERROR_INTERRUPTED;
}

/* Of a slow suite, only the changed test files are listed, unless data has changed too. */
static bool find_added(void *context, const struct matrix *matrix, double suite_ms,
                       struct ids *added, struct error *err)
{
    struct admit *admit = context;
    struct new_tests *new_tests = &admit->new_tests;
    const struct matrix *background = admit->admitting.background;
    bool only_code = count_code_changes(&admit->changes) == admit->changes.files.count;
    if (background && !new_tests->is_listed &&
        !new_tests_recall(new_tests, background, matrix, err))
        return false;
    struct strings skipped = { 0 };
    strings_extend(new_tests->arena, &skipped, admit->admitting.skipped.files);
    if (suite_ms >= SLOW_SUITE_MS && only_code)
        strings_extend(new_tests->arena, &skipped, new_tests_unchanged_files(new_tests, matrix));
    if (!new_tests->is_listed &&
        !(background ? new_tests_list_beside(new_tests, background, matrix, skipped, err)
                     : new_tests_list(new_tests, skipped, err)))
        return false;
    *added = new_tests_among(new_tests, matrix);
    return true;
}

/* Only if it is of this suite, and may be used. */
static void load_stored(struct admit *admit)
{
    struct context *context = admit->context;
    struct matrix *stored;
    if (settings_flag(&context->settings, "fresh") || !file_exists(context_store(context)) ||
        !context_load(context, &stored, &(struct error){ 0 }) || stored->run.imported ||
        stored->run.shards > 1 || !text_equal(stored->run.runner, admit->rerun.runner->name))
        return;
    admit->stored = context_rank(context, stored);
}

static bool judges_most_tests(const struct ranking *ranking)
{
    return 2 * ranking->verdict_counts[VERDICT_UNMEASURED] < ranking->matrix->tests.count;
}

static bool measure_with(struct admit *admit, const struct matrix *background, struct error *err)
{
    admit->admitting = (struct admitting){
        .changes = &admit->changes,
        .background = background,
        .store = context_store(admit->context),
        .has_stored_ranking = admit->stored && judges_most_tests(admit->stored),
        .runs = (uint32_t)settings_integer(&admit->context->settings, "runs"),
        .find_added = find_added,
        .context = admit,
    };
    return context_measure_to_admit(admit->context, &admit->admitting, &admit->matrix, err) &&
           corpus_check(admit->matrix, err);
}

/* A test that fails may only lack a file that was skipped. */
static bool needs_whole_suite(const struct admit *admit)
{
    struct ids added = admit->admitting.goal.added;
    for (size_t i = 0; i < added.count; i++)
        if (test_stability(&admit->matrix->tests.items[added.items[i]]) == STABILITY_BROKEN)
            return true;
    return false;
}

static bool judge(struct admit *admit, struct admission *admission, struct error *err)
{
    struct context *context = admit->context;
    /* A new test may check old code, so the corpus is not cut down to the changed lines. */
    settings_find(&context->settings, "since")->values.count = 0;
    load_stored(admit);
    bool narrow = admit->stored && admitting_may_narrow(admit->rerun.runner, admit->stored->matrix),
         ok = narrow && measure_with(admit, admit->stored->matrix, err);
    if (narrow && !ok && err->kind == ERROR_INTERRUPTED)
        return false;
    if ((!ok || needs_whole_suite(admit)) && !measure_with(admit, NULL, err))
        return false;
    if (admit->new_tests.is_listed && !admit->new_tests.whole)
        progress_warn(context->progress,
                      "not all tests at '%s' could be listed, so the diff decides which are new",
                      admission->since);
    const struct admitting *done = &admit->admitting;
    admission->ranking = context_rank(context, admit->matrix);
    if (done->background || (done->has_stored_ranking && matrix_is_partial(admit->matrix)))
        admission->background = admit->stored;
    admission->tests = done->goal.added;
    admission->edited = done->edited;
    admission->changed = bitset_ids(context->arena, done->goal.changed);
    if (admit->new_tests.is_listed)
        return true;
    error_set(err, ERROR_UNTRUSTED, "the time ran out before the tests were listed");
    return FAIL_HINT(err, "raise --max-time");
}

/* A change that adds no test is admitted even where nothing can be measured. */
static bool judge_if_needed(struct admit *admit, struct admission *admission, struct error *err)
{
    bool may = true;
    if (!count_code_changes(&admit->changes))
        return may_add_tests(admit, &may, err) && (!may || judge(admit, admission, err));
    if (judge(admit, admission, err))
        return true;
    struct error cause = *err;
    if (cause.kind == ERROR_INTERRUPTED || !may_add_tests(admit, &may, err))
        return false;
    *err = cause;
    *admission = (struct admission){ .arena = admission->arena, .since = admission->since };
    if (!may)
        progress_warn(admit->context->progress, "the changed lines were not measured: %s",
                      cause.message);
    return !may;
}

static bool run(struct context *context, struct error *err)
{
    struct admission admission = { .arena = context->arena,
                                   .since = settings_text(&context->settings, "since") };
    struct admit admit = { .context = context };
    admit.new_tests = (struct new_tests){ .arena = context->arena,
                                          .rerun = &admit.rerun,
                                          .changes = &admit.changes };
    if (!admission.since) {
        error_set(err, ERROR_INPUT, "'admit' needs --since REF");
        return FAIL_HINT(err, "name the branch that the change goes into: --since origin/main");
    }
    if (!context_rerun(context, NULL, &admit.rerun, err) ||
        !real_changes_since(context->arena, &context->project, admission.since, &admit.changes,
                            err) ||
        !judge_if_needed(&admit, &admission, err))
        return false;
    admission_review(&admission);
    if (context_format(context, "json"))
        admission_print_json(stdout, &admission);
    else if (context_format(context, "table"))
        admission_print_table(stdout, &admission);
    else
        admission_print_markdown(stdout, &admission);
    if (!annotation_files_write(context, admission.ranking, admission.tests, admission.changed,
                                err))
        return false;
    size_t refused = admission.refused;
    if (!refused)
        return true;
    error_set(err, ERROR_CHECK, "%zu new test%s not admitted", refused,
              refused == 1 ? " is" : "s are");
    return FAIL_HINT(err, admission.background ? "'killrate run --quick' and 'killrate why TEST' "
                                                 "show the evidence"
                                               : "'killrate why TEST' shows the evidence");
}

const struct command command_admit = {
    .name = "admit",
    .order = 68,
    .summary = "judge the tests that a change adds",
    .about = "Measures what bears on the change, and prints a comment for the pull request. Exits "
             "with 1 if a new test is a tautology, flaky or broken.",
    .examples = "killrate admit --since origin/main > comment.md\n"
                "killrate admit --since HEAD --format table --max-time 2m",
    .formats = "markdown|table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
