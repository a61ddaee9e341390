/* go_modules.h: a project's Go modules, and which of them `go test` takes in. */
#ifndef KILLRATE_RUNNERS_NATIVE_GO_MODULES_H
#define KILLRATE_RUNNERS_NATIVE_GO_MODULES_H

#include "runners/native/toolchain.h"

struct go_module {
    const char *path, *folder;
};

/* The first of the main modules, of which a workspace has several. */
bool go_first_module(struct build *build, struct go_module *module, struct error *err);
/* Adds the patterns for every package of the main modules. */
bool go_all_packages(struct build *build, struct strings *patterns, struct error *err);
/* Names the modules below the root that have mutants and tests, but no program in the catalog. */
void go_warn_of_other_modules(const struct build *build, const struct catalog *catalog);

#endif
