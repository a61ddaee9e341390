/* GoogleTest and Catch2. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runners/native/framework.h"

/* "Suite.", then "  Case" for each; either may have a comment after it. */
static void read_gtest_listing(struct arena *arena, struct strings lines, struct strings *names)
{
    const char *suite = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *start = line + strspn(line, " ");
        const char *word = arena_copy(arena, start, strcspn(start, " \r"));
        if (start == line)
            suite = text_ends_with(word, ".") ? word : NULL;
        else if (suite && *word)
            LIST_PUSH(arena, names, arena_printf(arena, "%s%s", suite, word));
    }
}

static void select_gtest(struct arena *arena, struct strings names, struct strings *argv)
{
    LIST_PUSH(arena, argv,
              arena_printf(arena, "--gtest_filter=%s",
                           names.count ? strings_join(arena, names, ":") : "-*"));
}

static void read_gtest_line(struct transcript *transcript, const char *line)
{
    static const struct {
        const char *tag;
        enum outcome outcome;
    } tags[] = { { "[ RUN      ] ", OUTCOME_UNKNOWN },
                 { "[       OK ] ", OUTCOME_PASS },
                 { "[  FAILED  ] ", OUTCOME_FAIL },
                 { "[  SKIPPED ] ", OUTCOME_SKIP } };
    if (text_ends_with(line, ": Failure")) {
        /* An exception has no file, and neither has a mock's unexpected call. */
        transcript->checked |= !text_ends_with(line, "unknown file: Failure");
        transcript_explain(transcript, line);
    }
    transcript->raised |= strstr(line, "C++ exception") && strstr(line, " thrown in ");
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        const char *name = strstr(line, tags[i].tag), *time = strrchr(line, '(');
        if (!name)
            continue;
        name += strlen(tags[i].tag);
        name = arena_copy(transcript->arena, name, strcspn(name, " ,"));
        if (tags[i].outcome == OUTCOME_UNKNOWN)
            transcript_begin(transcript, name);
        else if (time && text_ends_with(line, " ms)"))
            transcript_end(transcript, name, tags[i].outcome, strtod(time + 1, NULL), 1);
    }
}

const struct framework framework_gtest = {
    .mark = "N7testing4TestE",
    .listing = "--gtest_list_tests",
    .reporting =
        "--gtest_color=no --gtest_print_time=1 --gtest_repeat=1 --gtest_shuffle=0 --gtest_output=",
    .env = "GTEST_FILTER GTEST_REPEAT GTEST_SHUFFLE GTEST_FAIL_FAST GTEST_BRIEF "
           "GTEST_TOTAL_SHARDS GTEST_SHARD_INDEX GTEST_BREAK_ON_FAILURE "
           "GTEST_ALSO_RUN_DISABLED_TESTS",
    .disabled = "DISABLED_",
    .loads = true,
    .read_listing = read_gtest_listing,
    .select = select_gtest,
    .read_line = read_gtest_line,
};

/* A name on each line, in quotes if it starts with '#'. Its reports leave out spaces at the ends.
 */
static void read_catch2_listing(struct arena *arena, struct strings lines, struct strings *names)
{
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (text_starts_with(line, "\"#"))
            line = arena_copy(arena, line + 1, strlen(line) - 2);
        line = text_trim(arena_strdup(arena, line));
        if (*line)
            LIST_PUSH(arena, names, line);
    }
}

static void select_catch2(struct arena *arena, struct strings names, struct strings *argv)
{
    struct buffer spec = { 0 };
    for (size_t i = 0; i < names.count; i++) {
        buffer_add_text(&spec, i ? "," : "");
        for (const char *at = names.items[i]; *at; at++) {
            if (strchr("\\,[]*\"", *at) || (at == names.items[i] && strchr("~-", *at)))
                buffer_add_char(&spec, '\\');
            buffer_add_char(&spec, *at);
        }
    }
    buffer_add_text(&spec, names.count ? "" : "[killrate-selects-nothing]");
    LIST_PUSH(arena, argv, buffer_finish(&spec, arena));
}

/* The value after `opening`, such as ` name="`; "" if there is none. */
static const char *attribute(struct arena *arena, const char *line, const char *opening)
{
    static const char *const entities[][2] = {
        { "&lt;", "<" }, { "&gt;", ">" }, { "&amp;", "&" }, { "&quot;", "\"" }, { "&apos;", "'" }
    };
    const char *at = strstr(line, opening);
    struct buffer value = { 0 };
    for (at = at ? at + strlen(opening) : ""; *at && *at != '"';) {
        size_t i = 0;
        while (i < COUNT_OF(entities) && !text_starts_with(at, entities[i][0]))
            i++;
        buffer_add(&value, i < COUNT_OF(entities) ? entities[i][1] : at, 1);
        at += i < COUNT_OF(entities) ? strlen(entities[i][0]) : 1;
    }
    return buffer_finish(&value, arena);
}

/* Its XML has a tag on each line. A parser would stop at what a test prints, or at a crash. */
static void read_catch2_line(struct transcript *transcript, const char *line)
{
    struct arena *arena = transcript->arena;
    if (strstr(line, "<TestCase name=")) {
        transcript->pending = attribute(arena, line, " name=\"");
        transcript_begin(transcript, transcript->pending);
    } else if (strstr(line, "<OverallResult success=") && transcript->pending) {
        enum outcome outcome = !strstr(line, "success=\"true\"") ? OUTCOME_FAIL
                               : strtol(attribute(arena, line, " skips=\""), NULL, 10)
                                   ? OUTCOME_SKIP
                                   : OUTCOME_PASS;
        transcript_end(transcript, transcript->pending, outcome,
                       1e3 * strtod(attribute(arena, line, " durationInSeconds=\""), NULL), 0);
    } else if (strstr(line, "<Expression success=\"false\"") || strstr(line, "<Failure ")) {
        transcript_explain(transcript,
                           arena_printf(arena, "%s:%s", attribute(arena, line, " filename=\""),
                                        attribute(arena, line, " line=\"")));
        /* These check for exceptions, so one that they report is their finding. */
        transcript->checked |= strstr(line, "THROW") || strstr(line, "<Failure ");
    }
    transcript->raised |= strstr(line, "<Exception ") != NULL;
    transcript->crashed |= strstr(line, "<FatalErrorCondition") != NULL;
}

#define CATCH2                                                                                     \
    .reporting = "--reporter xml --durations yes --order decl", .loads = true,                     \
    .read_listing = read_catch2_listing, .select = select_catch2, .read_line = read_catch2_line

const struct framework framework_catch2_v2 = { .mark = "--list-test-names-only",
                                               .listing = "--list-test-names-only",
                                               CATCH2 };
const struct framework framework_catch2_v3 = {
    .mark = "N5Catch", .listing = "--list-tests --verbosity quiet --order decl", CATCH2
};
