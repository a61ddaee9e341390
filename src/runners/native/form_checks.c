#include "runners/native/form_checks.h"

#include <string.h>

#include "base/file.h"
#include "syntax/language.h"

/* Each has what the operators write: odd spacing, constant conditions and unreachable code. A
 * "$" stands for the file's number, since a C header may come twice, and beside others. */
#define WIDE "                                                            "
#define C_UNTIDY                                                                                   \
    "\n#ifndef KILLRATE_UNTIDY_$\n#define KILLRATE_UNTIDY_$\n"                                     \
    "__attribute__((unused)) static void  killrate_untidy_$(void) {" WIDE                          \
    "if (0 && (!!1)) { return; killrate_untidy_$(); } }\n#endif\n"

static const struct {
    const char *language, *text;
} untidy[] = {
    { "c", C_UNTIDY },
    { "cpp", C_UNTIDY },
    { "go", "\nfunc  _() {" WIDE WIDE "if false && (!!true) { return; println() } }\n" },
    { "rust",
      "\nconst  _: fn() = || {" WIDE WIDE "if false && (!!true) { return; drop(0); } };\n" },
};

static bool write_untidy(struct native *native, const struct matrix *matrix, uint32_t f,
                         struct error *err)
{
    const struct source_file *file = &matrix->files.items[f];
    const struct language *language = language_of(file->path, native->runner->languages);
    for (size_t i = 0; language && file->content.data && i < COUNT_OF(untidy); i++) {
        if (!text_equal(untidy[i].language, language->name))
            continue;
        struct buffer text = { 0 };
        buffer_add(&text, file->content.data, file->content.size);
        for (const char *at = untidy[i].text; *at; at++)
            if (*at == '$')
                buffer_printf(&text, "%u", f);
            else
                buffer_add_char(&text, *at);
        struct bytes content = { .size = text.size };
        content.data = buffer_finish(&text, native->forms.arena);
        return workspace_write(native->forms.untidy_copy, file->path, content, err);
    }
    return true;
}

static bool open_untidy_copy(struct native *native, const struct worker *worker, struct error *err)
{
    struct form_checks *forms = &native->forms;
    const struct matrix *matrix = worker->suite->matrix;
    if (forms->untidy_copy)
        return true;
    if (!workspace_open(worker->suite->temp_root, "u0", worker->index, &forms->untidy_copy, err))
        return false;
    forms->untidy = tree_in(forms->arena, forms->untidy_copy);
    bool ok = folder_make(forms->untidy.build, err);
    for (uint32_t f = 0; ok && f < matrix->files.count; f++)
        ok = write_untidy(native, matrix, f, err);
    return ok;
}

static const struct program *program_of(const struct run *run, uint32_t place)
{
    const struct catalog *catalog = &run->native->catalog;
    return &catalog->programs.items[catalog->cases.items[place].program];
}

static bool run_in_turn(const struct run *run, uint32_t place, struct limit limit,
                        struct event *result, struct error *err)
{
    enum sharing sharing = program_of(run, place)->sharing;
    run_begin_turn(run, sharing);
    bool ok = run_case(run, place, limit, result, err);
    run_end_turn(run, sharing);
    return ok;
}

static bool is_red(const struct run *run, uint32_t place, bool *red, struct error *err)
{
    struct event result = { 0 };
    bool ok = run_in_turn(run, place, run->job->unlisted, &result, err);
    *red = outcome_catches(result.outcome);
    return ok;
}

static bool is_red_if_untidy(struct run *run, uint32_t place, bool *red, struct error *err)
{
    struct native *native = run->native;
    struct form_checks *forms = &native->forms;
    if (!open_untidy_copy(native, run->worker, err))
        return false;
    struct build build = native->model;
    build.arena = run->arena;
    build_move(&build, &native->clean, forms->untidy);
    LIST_PUSH(run->arena, &build.wanted, native->catalog.cases.items[place].program);
    if (!native->toolchain->build(&build, err) || !workspace_keep(forms->untidy_copy, err))
        return false;
    run->tree = &forms->untidy;
    run->workspace = forms->untidy_copy;
    run->state->mirror.shown = NULL;
    *red = false;
    return build.failed || is_red(run, place, red, err);
}

/* For a test that was red in `failed`. Each step is dearer than the one before. */
static bool is_form_check(const struct run *failed, uint32_t place, bool *found, struct error *err)
{
    struct job clean = { .kind = JOB_TESTS, .unlisted = failed->job->unlisted };
    struct run run = *failed;
    bool red = true;
    run.job = &clean;
    *found = false;
    if (failed->job->mutant && run.state->switched_copy) {
        run_use_switched_build(&run);
        if (!is_red(&run, place, &red, err))
            return false;
    }
    if (!red)
        return true;
    if (!run_use_clean_build(&run, err) || !is_red(&run, place, &red, err))
        return false;
    return red || is_red_if_untidy(&run, place, found, err);
}

static bool examine(const struct run *run, uint32_t place, struct error *err)
{
    struct form_checks *forms = &run->native->forms;
    bool ok = true, found;
    pthread_mutex_lock(&forms->lock);
    if (forms->kinds[place] == TEST_UNEXAMINED && (ok = is_form_check(run, place, &found, err))) {
        forms->kinds[place] = found ? TEST_OF_FORM : TEST_OF_BEHAVIOUR;
        if (found)
            progress_warn(run->worker->suite->progress,
                          "'%s' checks how the source is written, so it is shown the clean source "
                          "and catches only what a mutant does",
                          run->native->catalog.cases.items[place].id);
    }
    pthread_mutex_unlock(&forms->lock);
    return ok;
}

/* Programs may have the path of the copy that they were built from, so that one changes too. */
static bool show_switched_sources(const struct run *run, bool clean, struct error *err)
{
    const struct native *native = run->native;
    struct workspace *copies[] = { native->switched_copy, run->workspace };
    bool ok = true;
    for (size_t i = 0; ok && i < native->instrumented.files.count; i++) {
        struct rendered_file file = native->instrumented.files.items[i];
        struct bytes *original = &native->forms.originals[i];
        ok = original->data ||
             file_read(native->forms.originals_arena,
                       path_join(run->arena, native->clean.root, file.path), original, err);
        for (size_t c = copies[0] == copies[1]; ok && c < COUNT_OF(copies); c++)
            ok = workspace_write(copies[c], file.path, clean ? *original : file.content, err);
    }
    return ok;
}

static bool show_sources(const struct run *run, bool clean, struct error *err)
{
    if (run->tree->kind == TREE_SWITCHED)
        return show_switched_sources(run, clean, err);
    return workspace_apply(run->workspace, run->worker->suite->matrix,
                           clean ? NULL : run->job->mutant, err);
}

void form_checks_note(const struct run *run, uint32_t place, enum outcome outcome)
{
    enum test_kind unexamined = TEST_UNEXAMINED;
    if (outcome == OUTCOME_PASS && (!run->job->mutant || run->job->switched))
        atomic_compare_exchange_strong(&run->native->forms.kinds[place], &unexamined,
                                       TEST_OF_BEHAVIOUR);
}

bool form_checks_run_case(const struct run *run, uint32_t place, struct limit limit,
                          struct event *result, struct error *err)
{
    _Atomic enum test_kind *kind = &run->native->forms.kinds[place];
    if (run->tree == &run->native->clean)
        return run_in_turn(run, place, limit, result, err);
    if (*kind != TEST_OF_FORM) {
        if (!run_in_turn(run, place, limit, result, err))
            return false;
        form_checks_note(run, place, result->outcome);
        if (outcome_catches(result->outcome) && *kind == TEST_UNEXAMINED &&
            !examine(run, place, err))
            return false;
        if (*kind != TEST_OF_FORM)
            return true;
    }
    run_begin_turn(run, SHARES_NOTHING);
    bool ok = show_sources(run, true, err) && run_case(run, place, limit, result, err) &&
              show_sources(run, false, err);
    run_end_turn(run, SHARES_NOTHING);
    return ok;
}
