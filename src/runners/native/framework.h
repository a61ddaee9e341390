/* framework.h: how to talk to the test frameworks of compiled programs. No I/O, but for a look at
 * the source line where a Rust test panicked. */
#ifndef KILLRATE_RUNNERS_NATIVE_FRAMEWORK_H
#define KILLRATE_RUNNERS_NATIVE_FRAMEWORK_H

#include "base/buffer.h"
#include "model/matrix.h"

struct transcript_entry {
    const char *name;
    enum outcome outcome; /* pass, fail or skip; unknown until it ends */
    double began_ms, ms;
    double earlier_ms;  /* of its runs before the one under way */
    const char *detail; /* why it failed; may be NULL */
    bool has_passed_part;
    /* Go's subtests. The test's own function may wait for a parallel one within another. */
    bool has_parallel_parts, waits_itself;
    double parts_ms;
    /* What adapters/go/sharing.go said as it ended, and of a panic that it stopped; may be NULL. */
    const char *state, *panic;
};

/* What one process said. */
struct transcript {
    struct arena *arena;
    const struct framework *framework;
    const char *folder; /* where the process runs */
    LIST_OF(struct transcript_entry) entries;
    struct map places;
    struct map above_skips;    /* the names of Go's tests and subtests that hold a skipped one */
    struct map parallel_parts; /* Go's, from their names to their places in the next */
    LIST_OF(double) part_starts;
    size_t events; /* beginnings and ends so far */
    bool repeats;  /* some test ran again after it had ended */
    /* Signs of why something failed. */
    bool checked, raised, crashed, exhausted, asserted, timed_out, overflowed;
    const char *detail, *recent_detail; /* the first of all, and the first since a test ended */
    size_t points, skipped_points,
        planned_points;  /* TAP's; the last is 1 more than the plan says, or 0 */
    const char *pending; /* what the line before left open */
    struct buffer line;
};

struct framework {
    const char *mark;      /* bytes that show a program to use it */
    const char *listing;   /* arguments, divided by spaces */
    const char *reporting; /* likewise: what makes its output readable, and its order fixed */
    const char *env;       /* changes that turn off fail-fast, repeats and shards */
    const char *disabled;  /* what the name of a test holds that never runs */
    /* For a program that is one test: its outcome once it has exited with `code`. May be NULL. */
    enum outcome (*judge)(const struct transcript *transcript, const char *name, int code);
    bool loads;           /* project code may run before its tests do */
    bool joins_stderr;    /* to stdout, since the cause of a crash heads a long text there */
    bool has_large_stack; /* see short_stack.h */
    void (*read_listing)(struct arena *arena, struct strings lines, struct strings *names);
    /* Adds the arguments that run just these tests, which may be none. */
    void (*select)(struct arena *arena, struct strings names, struct strings *argv);
    void (*read_line)(struct transcript *transcript, const char *line);
    void (*read_stderr_line)(struct transcript *transcript, const char *line); /* may be NULL */
};

extern const struct framework framework_gtest, framework_catch2_v2, framework_catch2_v3,
    framework_go, framework_old_go /* before 1.20 */, framework_libtest;
/* For programs that are one test each: any command, one that prints TAP, a Rust doctest, and
 * `ctest` for one test. */
extern const struct framework framework_plain, framework_tap, framework_doctest, framework_ctest;

/* The number of the test whose result this line of ctest gives, or 0. */
size_t ctest_result_number(const char *line);

void framework_add_env(struct arena *arena, const struct framework *framework, struct strings *env);

/* Takes output as it comes. */
void transcript_feed(struct transcript *transcript, const char *bytes, size_t size);
/* Reads what is left, and frees the buffer. */
void transcript_finish(struct transcript *transcript);
/* Looks for signs of a failure's cause in output that is not part of the report. */
void transcript_scan_output(struct transcript *transcript, const char *output);
/* NULL if that test never began. */
struct transcript_entry *transcript_find(const struct transcript *transcript, const char *name);

/* For the frameworks. A test's time is what passed between the two calls, unless `reported_ms`
 * (NAN for none), which may be rounded by `step_ms`, rules that out. */
void transcript_begin(struct transcript *transcript, const char *name);
void transcript_end(struct transcript *transcript, const char *name, enum outcome outcome,
                    double reported_ms, double step_ms);
/* Keeps the first line that it is given as the failure's detail. */
void transcript_explain(struct transcript *transcript, const char *line);

#endif
