/* packages.h: the packages of an npm, pnpm or Yarn workspace, and which of them are built. */
#ifndef KILLRATE_RUNNERS_JS_PACKAGES_H
#define KILLRATE_RUNNERS_JS_PACKAGES_H

#include "base/ids.h"
#include "base/project.h"

struct workspace_package {
    const char *folder; /* from the root */
    /* The folder in it that its entry points lead to, if that is a build's; else NULL. */
    const char *output;
    /* The script that builds it, and the folder of that script; NULL if there is none. */
    const char *script, *script_folder;
    bool builds_for_tests; /* its own test script starts with a build */
    struct ids needs;      /* the packages that it depends on, at any remove; sorted */
};

/* The root is the first. */
struct workspace_packages {
    struct workspace_package *items;
    size_t count, capacity;
};

/* Those that package.json or pnpm-workspace.yaml name, from the root and sorted. */
struct strings packages_folders(struct arena *arena, const struct project *project);
struct workspace_packages packages_find(struct arena *arena, const struct project *project);
/* The index of the innermost package that holds the path. */
uint32_t packages_holder(struct workspace_packages packages, const char *path);

#endif
