/* npm.h: how an npm project runs its tests, as its package.json files tell. */
#ifndef KILLRATE_RUNNERS_JS_NPM_H
#define KILLRATE_RUNNERS_JS_NPM_H

#include <jansson.h>

#include "base/project.h"

/* The call of a test runner in one package. */
struct npm_call {
    const char *folder;        /* from the project's root */
    const char *script;        /* the one that leads to it: "test" or "test:unit"; may be NULL */
    const char *tool;          /* "vitest", "jest", "mocha" or "node" */
    struct strings env;        /* the variables that the script sets */
    struct strings node_flags; /* as in `node --flag node_modules/jest/bin/jest.js` */
    struct strings arguments;  /* with wildcards expanded, as the shell would */
};

struct npm_calls {
    struct npm_call *items;
    size_t count, capacity;
};

/* Those of the root's test script; else those of its workspaces' scripts; else one without
 * arguments for the runner that the root depends on, or for node:test if a test file imports it. */
struct npm_calls npm_find_calls(struct arena *arena, const struct project *project);

struct npm_script {
    const char *folder, *name;
};

struct npm_scripts {
    struct npm_script *items;
    size_t count, capacity;
};

/* What the project itself runs: the root's test script, or else those that lead to the calls. */
struct npm_scripts npm_find_scripts(struct arena *arena, const struct project *project);
/* The package.json in an absolute folder. NULL if there is none, or with `err` set. */
json_t *npm_read_manifest(struct arena *arena, const char *folder, struct error *err);
/* Adds the command that runs a script with the project's package manager. */
void npm_add_run(struct arena *arena, const struct project *project, const char *script,
                 bool has_arguments, struct strings *argv);
/* Fails if the root has a package.json that cannot be read. */
bool npm_check_manifest(const struct project *project, struct error *err);
/* The real folder of a package as Node finds it from `folder`, or NULL. */
const char *npm_find_package(struct arena *arena, const char *folder, const char *name);
/* The path of the package's program of the same name, or NULL. */
const char *npm_program(struct arena *arena, const char *package, const char *name);

#endif
