/* abilities.h: what a runner can do. */
#ifndef KILLRATE_MODEL_ABILITIES_H
#define KILLRATE_MODEL_ABILITIES_H

#include <stdbool.h>

struct abilities {
    bool isolate; /* it can run one test by itself; else every job runs the whole suite */
    bool time;    /* results have `ms` */
    /* Only in a suite, or a job that is in order, does a test meet what the others left. */
    bool keeps_apart;
    /* What a traced job reports. With none of these, every test runs on every mutant. */
    bool trace_files; /* EVENT_LOADS and EVENT_USES */
    bool trace_lines; /* EVENT_LINES too */
    bool trace_sites; /* EVENT_SITES, for switched mutants */
    bool trace_suite; /* it can trace each test within one run of the suite */
    /* A result on a mutant may be `watched`, and a trace shows each function that was entered. */
    bool watches;
    /* Its isolation levels short of FRESH can change what a test does. The engine then checks each
     * level against a traced job on clean code, and gives each test the first that holds. */
    bool shortcuts;
    /* Its shortcuts keep a test file loaded, and load it anew where a test must be alone. The
     * set-up of a file is then no part of any test's time. */
    bool keeps_files;
    /* Each test file gets its own copy of the project's modules, so a trace within the suite tells
     * what each load runs. */
    bool loads_apart;
    bool keeps_build; /* a worker keeps what it built for its last mutant on disk */
    bool builds_all;  /* such a build serves every test, and not only those of one file */
    bool searches;    /* it can take a job as a search */
    bool meter_cpu;   /* `cpu_ms` binds only the test itself, in a process that has loaded it */
    bool check_build; /* a job without tests is a cheap way to learn whether a mutant builds */
};

static inline bool abilities_trace(const struct abilities *can)
{
    return can->trace_files || can->trace_lines || can->trace_sites;
}

/* Its shortcuts run tests in forks, so what a test leaves behind lasts no longer than its job. */
static inline bool abilities_fork(const struct abilities *can)
{
    return can->shortcuts && !can->keeps_files;
}

#endif
