/* The libFuzzer entry of every reader. The program's name, fuzz_READER, picks the row. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "formats/diff.h"
#include "formats/go_json.h"
#include "formats/import.h"
#include "formats/junit.h"
#include "formats/keep_list.h"
#include "formats/tap.h"

struct target {
    const char *name;
    void (*run)(struct arena *arena, const struct target *target, struct bytes input);
    struct results *(*open)(const char *name, struct results_sink sink);
};

static void digest_case(void *context, const struct test_case *test)
{
    uint64_t *digest = context;
    *digest = hash_text(test->name, hash_text(test->group, *digest + test->outcome));
    assert(strlen(test->message) <= RESULTS_LINE_LIMIT_BYTES);
    for (size_t i = 0; i < test->parents.count; i++)
        *digest = hash_text(test->parents.items[i], *digest);
    for (size_t i = 0; i < test->fields.count; i++)
        *digest = hash_text(test->fields.items[i], *digest);
}

/* 0 if the report is refused. */
static uint64_t digest_report(const struct target *target, struct bytes input, size_t piece)
{
    uint64_t digest = 1;
    struct error err;
    struct results *reader =
        target->open("input", (struct results_sink){ digest_case, NULL, &digest });
    for (size_t at = 0; at < input.size; at += piece)
        results_feed(reader, input.data + at, input.size - at < piece ? input.size - at : piece);
    return results_close(reader, &err) ? digest : 0;
}

/* How the stream is cut into pieces must not matter. */
static void run_results(struct arena *arena, const struct target *target, struct bytes input)
{
    (void)arena;
    uint64_t whole = digest_report(target, input, input.size + 1);
    uint64_t in_pieces = digest_report(target, input, input.size % 13 + 1);
    assert(whole == in_pieces);
}

static void run_diff(struct arena *arena, const struct target *target, struct bytes input)
{
    struct diff diff;
    struct error err;
    if (diff_parse(arena, target->name, input, &diff, &err))
        diff_reverse(&diff);
}

/* Any id must also read back as it was written. */
static void run_keep_list(struct arena *arena, const struct target *target, struct bytes input)
{
    struct buffer text = { 0 };
    keep_list_parse(arena, target->name, text_decode(arena, input));
    keep_list_add(&text, input.data);
    struct keep_list list = keep_list_parse(
        arena, target->name, text_decode(arena, (struct bytes){ text.bytes, text.size }));
    assert(list.entries.count == 1 && text_equal(list.entries.items->id, input.data));
    buffer_free(&text);
}

/* Writes to the current folder. For Major, '~' divides the input into its files. */
static void run_import(struct arena *arena, const struct target *target, struct bytes input)
{
    static const char *const files[] = { "testMap.csv", "killMap.csv", "kill.csv", "covMap.csv",
                                         "mutants.log" };
    struct error err;
    struct import import;
    bool major = text_equal(target->name, "major");
    struct strings parts = text_split(arena, input.data, '~');
    bool written = major || file_write("input", input.data, input.size, &err);
    for (size_t i = 0; major && i < COUNT_OF(files); i++) {
        const char *part = i < parts.count ? parts.items[i] : "";
        written &= file_write(files[i], part, strlen(part), &err);
    }
    assert(written);
    if (!import_read(arena, major ? "." : "input", target->name, &import, &err))
        return;
    for (size_t m = 0; m < import.matrix->mutants.count; m++) {
        struct cells cells = import.matrix->mutants.items[m].row.cells;
        for (size_t i = 0; i < cells.count; i++)
            assert(cells.items[i].test < import.matrix->tests.count &&
                   (!i || cells.items[i - 1].test < cells.items[i].test));
    }
}

static const struct target targets[] = {
    { "junit", run_results, junit_open },
    { "tap", run_results, tap_open },
    { "go_json", run_results, go_json_open },
    { "diff", run_diff, NULL },
    { "keep_list", run_keep_list, NULL },
    { "csv", run_import, NULL },
    { "stryker", run_import, NULL },
    { "pit", run_import, NULL },
    { "major", run_import, NULL },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT: libFuzzer's name

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) // NOLINT: libFuzzer's name
{
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (!text_ends_with(program_invocation_short_name, targets[i].name))
            continue;
        struct arena *arena = arena_new();
        targets[i].run(arena, &targets[i], (struct bytes){ arena_copy(arena, data, size), size });
        arena_free(arena);
        return 0;
    }
    abort();
}
