/* The programs that are one test each. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runners/native/framework.h"

const struct framework framework_plain = { .env = NULL };

size_t ctest_result_number(const char *line)
{
    const char *at = line + strspn(line, " 0123456789/");
    if (at == line || !text_starts_with(at, "Test "))
        return 0;
    at += strlen("Test") + strspn(at + strlen("Test"), " ");
    return *at == '#' ? strtoul(at + 1, NULL, 10) : 0;
}

/* "    Start 3: name", and later "1/1 Test #3: name ....***Exception: SegFault  0.01 sec" */
static void read_ctest_line(struct transcript *transcript, const char *line)
{
    const char *name = strstr(line, ": ");
    if (name && text_starts_with(line + strspn(line, " "), "Start ") &&
        isdigit((unsigned char)name[-1])) {
        transcript->pending = arena_strdup(transcript->arena, name + strlen(": "));
        transcript_begin(transcript, transcript->pending);
    }
    if (!transcript->pending || !ctest_result_number(line))
        return;
    transcript->crashed |= strstr(line, "***Exception") != NULL;
    transcript->timed_out |= strstr(line, "***Timeout") != NULL;
    transcript_end(transcript, transcript->pending,
                   strstr(line, "***Skipped") ? OUTCOME_SKIP
                   : strstr(line, "***")      ? OUTCOME_FAIL
                                              : OUTCOME_PASS,
                   NAN, 0);
    transcript->pending = NULL;
}

/* The exit code also answers for the tests that ran before and after it. */
static enum outcome judge_ctest(const struct transcript *transcript, const char *name, int code)
{
    const struct transcript_entry *entry = transcript_find(transcript, name);
    return entry && entry->outcome ? entry->outcome : code ? OUTCOME_FAIL : OUTCOME_PASS;
}

const struct framework framework_ctest = { .env = "CTEST_PARALLEL_LEVEL CTEST_PROGRESS_OUTPUT",
                                           .read_line = read_ctest_line,
                                           .judge = judge_ctest };

static void read_tap_line(struct transcript *transcript, const char *line)
{
    const char *directive = strchr(line, '#');
    directive = directive ? directive + 1 + strspn(directive + 1, " \t") : "";
    bool red = text_starts_with(line, "not ok");
    if (red || text_equal(line, "ok") || text_starts_with(line, "ok ")) {
        transcript->points++;
        transcript->skipped_points += !red && !strncasecmp(directive, "skip", strlen("skip"));
    }
    if (text_starts_with(line, "1.."))
        transcript->planned_points = 1 + strtoul(line + strlen("1.."), NULL, 10);
    if ((red && strncasecmp(directive, "todo", strlen("todo")) != 0) ||
        text_starts_with(line, "Bail out!")) {
        transcript->checked = true;
        transcript_explain(transcript, line);
    }
}

static enum outcome judge_tap(const struct transcript *transcript, const char *name, int code)
{
    (void)name;
    if (code || transcript->checked ||
        (transcript->planned_points && transcript->planned_points != transcript->points + 1))
        return OUTCOME_FAIL;
    return transcript->skipped_points == transcript->points ? OUTCOME_SKIP : OUTCOME_PASS;
}

const struct framework framework_tap = { .read_line = read_tap_line, .judge = judge_tap };
