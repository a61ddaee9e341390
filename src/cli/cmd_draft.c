#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "cli/command.h"
#include "draft/calibrate.h"
#include "draft/chat.h"
#include "draft/judge.h"
#include "draft/prompt.h"
#include "draft/sandbox.h"
#include "draft/stage.h"
#include "report/draft_report.h"
#include "report/matrix_json.h"
#include "run/measure.h"

#define OUTPUT_MARK "# Drafted with killrate."

static const struct option options[] = {
    { .name = "since",
      .kind = OPTION_TEXT,
      .value = "REF",
      .help = "draft tests for what changed since this git ref" },
    { .name = "diff",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "draft tests for this unified diff, which is applied already" },
    { .name = "print-prompt", .help = "print the prompt for a coding agent, and send nothing" },
    { .name = "from",
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "judge the candidates in this file, and ask no model" },
    { .name = "output",
      .letter = 'o',
      .kind = OPTION_PATH,
      .value = "FILE",
      .help = "write the candidates that are kept" },
    { 0 },
};

struct draft {
    struct context *context;
    const char *key;
    struct chat chat;
    struct subject subject;
    struct calibration calibration;
};

static void declare(struct arena *arena, struct settings *settings)
{
    settings_declare(arena, settings, chat_options);
    settings_declare(arena, settings, sandbox_options);
    measure_declare(arena, settings);
    context_declare_budget(arena, settings);
}

static bool check_usage(struct settings *settings, struct error *err)
{
    struct setting *since = settings_find(settings, "since");
    if (settings_given(settings, "diff") && !since->on_command_line)
        since->values.count = 0;
    if (settings_given(settings, "since") && settings_given(settings, "diff")) {
        error_set(err, ERROR_INPUT, "--since and --diff both name the patch");
        return FAIL_HINT(err, "give one of them");
    }
    if (settings_flag(settings, "print-prompt") && settings_given(settings, "from")) {
        error_set(err, ERROR_INPUT, "--print-prompt and --from are two steps");
        return FAIL_HINT(err, "print the prompt first, then give the reply to --from");
    }
    if (settings_given(settings, "since") || settings_given(settings, "diff") ||
        settings_given(settings, "from"))
        return true;
    error_set(err, ERROR_INPUT, "no patch is named");
    return FAIL_HINT(err, "give --since REF or --diff FILE");
}

/* Only an earlier draft is overwritten: the file might be the user's tests. */
static bool check_output(struct arena *arena, const char *path, struct error *err)
{
    char *text;
    struct stat info;
    if (!path || stat(path, &info) != 0 || S_ISCHR(info.st_mode) || S_ISFIFO(info.st_mode))
        return true;
    if (!file_read_text(arena, path, &text, err))
        return false;
    if (!*text || text_starts_with(text, OUTPUT_MARK))
        return true;
    error_set(err, ERROR_INPUT, "'%s' exists, and is not an earlier draft", path);
    return FAIL_HINT(err, "give -o a new file, and copy from there what you want");
}

static bool load_subject(struct draft *draft, struct error *err)
{
    struct context *context = draft->context;
    const char *since = settings_text(&context->settings, "since");
    const struct runner *runner;
    calibrate_clear_scope(&context->settings);
    if (!stage_choose_runner(&context->project, &context->settings, &runner, err))
        return false;
    draft->calibration = (struct calibration){ context->arena, &draft->subject, runner,
                                               &context->settings, context->progress };
    struct corpus corpus = { .matrix = matrix_new(context->arena),
                             .project = &context->project,
                             .settings = &context->settings,
                             .progress = context->progress,
                             .languages = runner->languages };
    return subject_load(&corpus, text_equal(runner->name, "properties"), since,
                        settings_text(&context->settings, "diff"), &draft->subject, err);
}

static bool make_prompt(struct draft *draft, const char **prompt, struct error *err)
{
    struct arena *arena = draft->context->arena;
    struct ids survivors;
    if (!calibrate_survivors(&draft->calibration, &survivors, err))
        return false;
    progress_note(draft->context->progress, "%zu of the patch's %zu mutants survive",
                  survivors.count, draft->subject.in_patch.count);
    *prompt = chat_hide_key(arena, draft->key, prompt_write(arena, &draft->subject, survivors));
    return true;
}

static bool print_prompt(struct draft *draft, struct error *err)
{
    const char *prompt;
    if (!load_subject(draft, err) || !make_prompt(draft, &prompt, err))
        return false;
    if (!context_format(draft->context, "json")) {
        fputs(prompt, stdout);
        return true;
    }
    struct json_writer out = { .file = stdout, .line_depth = 1 };
    json_open(&out, NULL, '{');
    json_put_integer(&out, "format", JSON_FORMAT);
    json_put_text(&out, "prompt", prompt);
    json_close(&out, '}');
    return true;
}

static bool get_reply(struct draft *draft, struct chat_reply *reply, struct error *err)
{
    struct arena *arena = draft->context->arena;
    const char *from = settings_text(&draft->context->settings, "from"), *prompt;
    if (!from)
        return make_prompt(draft, &prompt, err) &&
               chat_request(arena, &draft->chat, prompt, reply, err);
    char *text;
    if (!file_read_text(arena, from, &text, err))
        return false;
    *reply = (struct chat_reply){ .text = chat_hide_key(arena, draft->key, text) };
    return true;
}

static bool read_candidates(struct draft *draft, struct chat_reply reply,
                            struct candidates *candidates, struct error *err)
{
    struct arena *arena = draft->context->arena;
    bool bench = draft->subject.bench;
    struct syntax *syntax = syntax_open();
    bool ok = candidates_read(arena, syntax, reply.text, bench, reply.cut_off, candidates, err);
    syntax_close(syntax);
    if (!ok)
        return false;
    if (candidates_left(candidates)) {
        if (reply.cut_off)
            progress_warn(draft->context->progress,
                          "the reply was cut off at the token limit; see --max-tokens");
        contract_enforce(arena, &draft->subject.vocabulary, candidates);
        return true;
    }
    const char *from = settings_text(&draft->context->settings, "from");
    const char *tail = text_last_lines(arena, reply.text, 5);
    error_set(err, ERROR_INPUT, "%s %s function named %s%s%s",
              from ? arena_printf(arena, "'%s'", from) : "the reply",
              reply.cut_off ? "was cut off at the token limit, and holds no whole" : "holds no",
              bench ? "p_NAME" : "test_NAME", *tail ? "; it ends:" : "", tail);
    return FAIL_HINT(err, reply.cut_off ? "raise --max-tokens, or name a smaller patch"
                          : from        ? "'killrate draft --print-prompt' says what to write"
                                        : "try again, or try another --model");
}

/* In the calibration each candidate had its own helpers. In one file the later definition wins. */
static void warn_of_clashes(struct draft *draft, const struct candidates *candidates)
{
    struct ids kept = candidates_kept_statements(draft->context->arena, candidates);
    for (size_t i = 0; candidates->bench && i < kept.count; i++) {
        const struct python_statement *statement = &candidates->module.items[kept.items[i]];
        for (size_t k = 0; statement->kind != PYTHON_IMPORT && k < statement->binds.count; k++)
            if (map_get(&draft->subject.vocabulary.bench, statement->binds.items[k]) != NOT_FOUND &&
                !strstr(draft->subject.sample, statement->text))
                progress_warn(draft->context->progress,
                              "the bench has another '%s': rename the draft's before you add it",
                              statement->binds.items[k]);
    }
}

static bool write_output(struct draft *draft, const struct candidates *candidates,
                         struct error *err)
{
    struct context *context = draft->context;
    const char *path = settings_text(&context->settings, "output");
    if (!candidates_left(candidates)) {
        if (path)
            progress_warn(context->progress, "no candidate is kept, so '%s' is not written", path);
        return true;
    }
    if (!path) {
        progress_note(context->progress, "nothing was written; -o FILE saves those that are kept");
        return true;
    }
    const char *text =
        arena_printf(context->arena, OUTPUT_MARK " Read these before you %s.\n%s",
                     candidates->bench ? "add them to " BENCH_PROPERTIES : "commit them",
                     candidates_kept_source(context->arena, candidates));
    if (!check_output(context->arena, path, err) || !file_replace(path, text, strlen(text), err))
        return false;
    progress_note(context->progress, "wrote '%s'", path);
    return true;
}

static void warn_of_failing_suite(struct draft *draft, const struct ranking *ranking,
                                  const struct candidates *candidates)
{
    struct bitset ours = bitset_new(draft->context->arena, ranking->order.count);
    for (size_t i = 0; i < candidates->all.count; i++)
        bitset_add_all(ours, candidates->all.items[i].tests);
    size_t failing = 0;
    for (size_t t = 0; t < ranking->order.count; t++)
        failing += !bitset_has(ours, t) && !ranking->catches.votes[t];
    if (failing)
        progress_warn(draft->context->progress,
                      "%zu of the project's own tests did not pass reliably in the calibration, so "
                      "a kill that counts as new may be theirs",
                      failing);
}

static bool run(struct context *context, struct error *err)
{
    struct arena *arena = context->arena;
    struct settings *settings = &context->settings;
    struct draft draft = { .context = context, .key = chat_take_key(arena) };
    if (!check_usage(settings, err))
        return false;
    interrupt_watch();
    if (settings_flag(settings, "print-prompt"))
        return print_prompt(&draft, err);
    /* Whatever can be refused is refused before the model is paid. */
    struct chat_reply reply;
    struct candidates candidates;
    if ((!settings_given(settings, "from") &&
         !chat_configure(arena, settings, draft.key, context->progress, &draft.chat, err)) ||
        !check_output(arena, settings_text(settings, "output"), err) ||
        !sandbox_check(arena, context->project.top, settings, err) || !load_subject(&draft, err) ||
        !get_reply(&draft, &reply, err) || !read_candidates(&draft, reply, &candidates, err))
        return false;
    struct ranking *ranking = NULL;
    if (candidates_left(&candidates)) {
        struct matrix *matrix;
        if (!calibrate_candidates(&draft.calibration, &candidates, &matrix, err))
            return false;
        ranking = ranking_new(arena, matrix, settings_number(settings, "budget-ms"), RANK_BY_RATE);
        candidates_judge(arena, ranking, &candidates);
        warn_of_failing_suite(&draft, ranking, &candidates);
        warn_of_clashes(&draft, &candidates);
    }
    (context_format(context, "json") ? draft_report_json
                                     : draft_report_print)(arena, stdout, &candidates, ranking);
    return write_output(&draft, &candidates, err);
}

const struct command command_draft = {
    .name = "draft",
    .order = 69,
    .summary = "get candidate tests from a model, and keep those that kill mutants",
    .about = "Sends the patch and its surviving mutants to --url, and to nowhere else. Candidates "
             "must keep the prompt's rules, and run in a sandbox. Only -o writes them.",
    .examples = "killrate draft --since main --url http://127.0.0.1:8080/v1 --model local\n"
                "killrate draft --since main --print-prompt\n"
                "killrate draft --since main --from reply.md -o tests/test_drafted.py",
    .formats = "table|json",
    .options = options,
    .declare = declare,
    .passes = true,
    .run = run,
};
