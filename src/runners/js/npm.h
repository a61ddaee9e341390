/* npm.h: package.json, installed packages and the package manager. */
#ifndef KILLRATE_RUNNERS_JS_NPM_H
#define KILLRATE_RUNNERS_JS_NPM_H

#include <jansson.h>

#include "base/project.h"

/* The package.json in an absolute folder. NULL if there is none, or with `err` set. */
json_t *npm_read_manifest(struct arena *arena, const char *folder, struct error *err);
/* Adds the command that runs a script with the project's package manager. */
void npm_add_run(struct arena *arena, const struct project *project, const char *script,
                 bool has_arguments, struct strings *argv);
/* Fails if the root has a package.json that cannot be read. */
bool npm_check_manifest(const struct project *project, struct error *err);
/* The next step where a package is missing. */
const char *npm_install_hint(struct arena *arena, const struct project *project);
/* The real folder of a package as Node finds it from `folder`, or NULL. */
const char *npm_find_package(struct arena *arena, const char *folder, const char *name);
/* The path of the package's program of the same name, or NULL. */
const char *npm_program(struct arena *arena, const char *package, const char *name);

#endif
