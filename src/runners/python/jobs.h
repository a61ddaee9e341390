/* jobs.h: the functions that the Python runners share. Each job takes the cheapest way that is safe
 * for its mutant:
 *
 *   warm   all tests loaded once; a fork swaps in the mutated function
 *   cold   a fork from before any project code loads the mutant from disk, and only the tests asked
 *   fresh  a new interpreter for each test
 */
#ifndef KILLRATE_RUNNERS_PYTHON_JOBS_H
#define KILLRATE_RUNNERS_PYTHON_JOBS_H

#include "runners/python/server.h"

/* Fills in the rest of `python`, and makes it the suite's state. */
bool python_start(struct suite *suite, struct python *python, struct error *err);
bool python_open(struct worker *worker, struct error *err);
bool python_run(struct worker *worker, const struct job *job, struct error *err);
void python_close(struct worker *worker);
void python_release(struct worker *worker);
void python_reset(struct worker *worker);
void python_stop(struct suite *suite);
bool python_gate(struct suite *suite, const struct gate_request *request,
                 struct gate_result *result, struct error *err);
bool python_list_tools(struct suite *suite, struct strings *paths, struct error *err);

#define PYTHON_RUNNER                                                                              \
    .languages = "python", .may_skip = true, .options = python_options, .open = python_open,       \
    .run = python_run, .release = python_release, .reset = python_reset, .close = python_close,    \
    .stop = python_stop, .gate = python_gate, .list_tools = python_list_tools

#endif
