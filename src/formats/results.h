/* results.h: what the readers of test reports (junit.h, tap.h, go_json.h) have in common. A reader
 * takes a report in pieces of any size, and hands each test case to a sink as soon as it is whole.
 *
 *   struct results *reader = tap_open("the output of make", sink);
 *   launch.on_stdout = results_feed, launch.context = reader;   or results_read_file
 *   bool whole = results_close(reader, &err);
 */
#ifndef KILLRATE_FORMATS_RESULTS_H
#define KILLRATE_FORMATS_RESULTS_H

#include "base/decoder.h"
#include "base/error.h"
#include "model/matrix.h"

/* The rest of a longer line of TAP or JSON is dropped. */
enum { RESULTS_LINE_LIMIT_BYTES = 1 << 20, RESULTS_MESSAGE_BYTES = 400 };

/* Borrowed for the length of the call. Repeats of one name are not merged. */
struct test_case {
    struct strings parents; /* enclosing JUnit suites or TAP tests, outermost first */
    const char *group;      /* JUnit's classname, Go's package; else "" */
    const char *name;       /* may be ""; a Go subtest is "TestA/x" */
    uint32_t depth;         /* 0 unless it is a TAP or Go subtest */
    const char *file;       /* as the report spells it; may be NULL */
    uint32_t line;
    /* Pass, skip or fail; error, crash or timeout only where the report says so. */
    enum outcome outcome;
    double ms;             /* NAN if the report gives none */
    const char *message;   /* the start of why it failed or was skipped; never NULL */
    struct strings fields; /* key, value, key, ...: see each reader */
    bool has_subtests;     /* TAP */
    bool subtest_failed;   /* TAP: at any depth, whatever its own outcome says */
    bool excused;          /* it failed, and is also marked as skipped or to do */
    bool flaky;            /* it failed, and then passed on a retry */
    bool unfinished;       /* it began and never ended: a crash, or unknown if it was waiting */
};

/* NULL if the case has no such field. */
const char *test_case_field(const struct test_case *test, const char *key);

enum notice {
    NOTICE_BUILD_FAILED, /* Go: the package did not build */
    NOTICE_GROUP_FAILED, /* a Go package ended in failure; a JUnit suite failed outside any case */
    NOTICE_GROUP_PASSED, /* Go */
    NOTICE_WARNING,      /* something was guessed */
};

struct results_sink {
    void (*take)(void *context, const struct test_case *test);
    /* May be NULL. `group` and `message` are never NULL. */
    void (*notice)(void *context, enum notice notice, const char *group, const char *message);
    void *context;
};

/* Each reader's own state starts with this. */
struct results {
    struct arena *arena; /* holds the reader */
    const char *name;
    struct results_sink sink;
    /* A reader has one of these two. A line has no line end, and may be changed in place. */
    bool (*take_bytes)(struct results *reader, const char *bytes, size_t size);
    void (*take_line)(struct results *reader, char *line);
    bool (*finish)(struct results *reader, struct error *err);
    struct decoder decoder;
    struct buffer line;
    size_t line_number;
    size_t announced; /* tests that TAP plans have promised so far */
};

/* Takes a `struct results`. False once there is no point in reading on. */
bool results_feed(void *reader, const char *bytes, size_t size);
/* Hands over the last cases and frees the reader. Fails, with the name, line and cause, if the
 * report is malformed, empty or cut off: the cases that came are real, but others are missing. */
bool results_close(struct results *reader, struct error *err);
/* Feeds it the file, and closes it. */
bool results_read_file(struct results *reader, const char *path, struct error *err);

/* For readers. `size` is that of the reader's state. */
void *results_new(size_t size, const char *name, struct results_sink sink);
void results_notice(const struct results *reader, enum notice notice, const char *group,
                    const char *message);
/* Adds to a message as much as fits in RESULTS_MESSAGE_BYTES, as one line. */
void results_add_message(struct buffer *message, const char *text, size_t size);

#endif
