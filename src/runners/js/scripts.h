/* scripts.h: how an npm project runs its tests, as the scripts in its package.json files tell. */
#ifndef KILLRATE_RUNNERS_JS_SCRIPTS_H
#define KILLRATE_RUNNERS_JS_SCRIPTS_H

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

#endif
