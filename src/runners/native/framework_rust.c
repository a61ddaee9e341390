/* Rust's libtest, and doctests. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "corpus/rust_modules.h"
#include "runners/native/framework.h"
#include "syntax/language.h"

extern const struct language language_rust;

static void read_listing(struct arena *arena, struct strings lines, struct strings *names)
{
    for (size_t i = 0; i < lines.count; i++)
        if (text_ends_with(lines.items[i], ": test"))
            LIST_PUSH(arena, names,
                      arena_copy(arena, lines.items[i], strlen(lines.items[i]) - strlen(": test")));
}

static void select_tests(struct arena *arena, struct strings names, struct strings *argv)
{
    if (!strings_contain(*argv, "--exact"))
        LIST_PUSH(arena, argv, "--exact");
    strings_add(arena, argv, names.count ? NULL : "", NULL);
    strings_extend(arena, argv, names);
}

/* `place` is "src/lib.rs:7:5:", from the package or from a workspace above it. */
static bool is_test_code(struct arena *arena, const char *folder, const char *place)
{
    const char *path = arena_copy(arena, place, strcspn(place, ":"));
    if (*path == '/' || path_matches(language_rust.tests, path) || !place[strlen(path)])
        return true;
    while (*folder && !text_equal(folder, "/") && !file_exists(path_join(arena, folder, path)))
        folder = path_folder(arena, folder);
    struct bytes content;
    struct error ignored;
    if (!file_read(arena, path_join(arena, folder, path), &content, &ignored))
        return true;
    const char *line = content.data;
    for (long n = strtol(place + strlen(path) + 1, NULL, 10); n > 1 && strchr(line, '\n'); n--)
        line = strchr(line, '\n') + 1;
    size_t before = (size_t)(line - content.data);
    return memmem(content.data, before, "test]", 5) || memmem(content.data, before, "::test(", 7) ||
           memmem(content.data, before, "cfg(test)]\nmod ", 15) ||
           (text_ends_with(path, ".rs") &&
            rust_module_is_for_tests(arena, path_join(arena, folder, path)));
}

/* Every failure is a panic. One that the language raises, or the code under test by other means
 * than an assertion, is no check. */
static void read_panic_line(struct transcript *transcript, const char *line)
{
    static const char *const faults[] = { "attempt to ",       "index out of bounds",
                                          "range start index", "range end index",
                                          "slice index",       "byte index",
                                          "start byte index",  "end byte index",
                                          "begin <= end",      "capacity overflow",
                                          "already borrowed",  "already mutably borrowed",
                                          "RefCell already",   "internal error: entered" };
    const char *place = transcript->pending, *panic = strstr(line, " panicked at ");
    transcript->pending =
        panic ? arena_strdup(transcript->arena, panic + strlen(" panicked at ")) : NULL;
    if (!place)
        return;
    bool fault = false;
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        fault |= text_starts_with(line, faults[i]);
    bool check = !fault && (text_starts_with(line, "assertion") ||
                            transcript->framework == &framework_doctest ||
                            is_test_code(transcript->arena, transcript->folder, place));
    transcript->checked |= check;
    transcript->raised |= !check;
    transcript_explain(transcript, arena_printf(transcript->arena, "%s %s", place, line));
}

static void read_event(struct transcript *transcript, const json_t *event)
{
    const char *name = json_string_value(json_object_get(event, "name"));
    const char *kind = json_string_value(json_object_get(event, "event"));
    const char *output = json_string_value(json_object_get(event, "stdout"));
    const json_t *time = json_object_get(event, "exec_time");
    if (!name || !kind)
        return;
    struct strings lines = text_split(transcript->arena, output ? output : "", '\n');
    for (size_t i = 0; text_equal(kind, "failed") && i < lines.count; i++)
        read_panic_line(transcript, lines.items[i]);
    const char *message = json_string_value(json_object_get(event, "message"));
    /* Only an unmet #[should_panic] has a message. */
    if (message) {
        transcript->checked = true;
        transcript_explain(transcript, message);
    }
    if (text_equal(kind, "started"))
        transcript_begin(transcript, name);
    else if (text_in_list("ok|failed|ignored", '|', kind))
        transcript_end(transcript, name,
                       *kind == 'o'   ? OUTCOME_PASS
                       : *kind == 'f' ? OUTCOME_FAIL
                                      : OUTCOME_SKIP,
                       time ? 1e3 * json_number_value(time) : NAN, 0);
}

static void read_line(struct transcript *transcript, const char *line)
{
    const char *start = strstr(line, "{ \"type\": \"test\"");
    json_t *event = start ? json_loads(start, JSON_ALLOW_NUL, NULL) : NULL;
    if (event)
        read_event(transcript, event);
    json_decref(event);
}

const struct framework framework_libtest = {
    .mark = "RUST_TEST_THREADS",
    .listing = "--list --format terse",
    .reporting = "-Zunstable-options --format json --report-time --test-threads 1",
    /* Stable Rust has no times and no report for machines without the first. */
    .env = "RUSTC_BOOTSTRAP=1 RUST_BACKTRACE=0 RUST_TEST_NOCAPTURE RUST_TEST_SHUFFLE "
           "RUST_TEST_SHUFFLE_SEED",
    .read_listing = read_listing,
    .select = select_tests,
    .read_line = read_line,
};

const struct framework framework_doctest = { .env = "RUST_BACKTRACE=0",
                                             .read_stderr_line = read_panic_line };
