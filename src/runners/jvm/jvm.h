/* jvm.h: the body of the runners for Java. A build tool builds the clean code once and describes it
 * (build.h); javac then compiles the switched build, and any mutant that is not in it, and
 * adapters/java launches JUnit. */
#ifndef KILLRATE_RUNNERS_JVM_JVM_H
#define KILLRATE_RUNNERS_JVM_JVM_H

#include "runners/common/own_command.h"
#include "runners/jvm/build.h"

/* A runner's `tool`. */
struct build_tool {
    enum project_kind kind;
    const char *files;  /* patterns for those that define the build */
    const char *output; /* the usual name of a module's output folder */
    /* Builds the code and tests in `build->root`, and adds the modules, sets and executions. */
    bool (*describe)(const struct suite *suite, struct jvm_build *build, struct error *err);
    /* Runs the tool's own tests. */
    bool (*gate)(const struct gate *gate, struct error *err);
};

bool jvm_detect(const struct runner *self, const struct project *project,
                const struct settings *settings);
bool jvm_start(const struct runner *self, struct suite *suite, struct error *err);
bool jvm_prepare(struct suite *suite, struct worker *first, struct prepared *prepared,
                 struct error *err);
bool jvm_open(struct worker *worker, struct error *err);
bool jvm_run(struct worker *worker, const struct job *job, struct error *err);
void jvm_reset(struct worker *worker);
void jvm_close(struct worker *worker);
void jvm_stop(struct suite *suite);
bool jvm_gate(struct suite *suite, const struct gate_request *request, struct gate_result *result,
              struct error *err);

#define JVM_RUNNER                                                                                 \
    .languages = "java", .imitates = true, .may_skip = true, .detect = jvm_detect,                 \
    .start = jvm_start, .prepare = jvm_prepare, .open = jvm_open, .run = jvm_run,                  \
    .reset = jvm_reset, .close = jvm_close, .stop = jvm_stop, .gate = jvm_gate

#endif
