/* scope.h: what the keys of a run are made from. */
#ifndef KILLRATE_REUSE_SCOPE_H
#define KILLRATE_REUSE_SCOPE_H

#include "base/project.h"
#include "base/settings.h"
#include "model/abilities.h"
#include "reuse/code_files.h"

struct reuse_scope {
    const struct project *project;
    const struct settings *settings;
    struct matrix *matrix;
    /* Of the runner. The last two are known once it has started. */
    const char *runner, *languages;
    const struct option *runner_options;
    struct abilities can;
    uint64_t tools;          /* a hash of its tools and packages; 0 if it cannot tell */
    const char *pristine;    /* the copy of the project's top, once there is one */
    struct code_files *code; /* of that copy */
    /* For each file that holds tests, the code files that are no part of their program. May be
     * NULL. */
    const struct ids *unlinked;
    const char *store; /* may be NULL */
};

#endif
