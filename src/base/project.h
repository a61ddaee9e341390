/* project.h: where the user's project is, and which of its files are its own. */
#ifndef KILLRATE_BASE_PROJECT_H
#define KILLRATE_BASE_PROJECT_H

#include "base/error.h"
#include "base/text.h"

#define PROJECT_CACHE ".killrate-cache"
#define PROJECT_POLICY ".killrate"
#define BENCH_PROPERTIES "bench/properties.py"
#define BENCH_TREES "bench/trees"

/* Absolute paths, with links resolved. */
struct project {
    const char *start; /* the current folder, or -C: paths on the command line count from here */
    const char *root;  /* every path that killrate stores or prints counts from here */
    const char *top;   /* the git root, or `root` outside a repository */
    bool in_git;
    bool bench;                    /* it has bench/properties.py */
    const struct project *copy_of; /* NULL for the user's own */
};

/* The one that has the user's build folders, and killrate's cache. */
static inline const struct project *project_original(const struct project *project)
{
    return project->copy_of ? project->copy_of : project;
}

/* Finds the project that `start` is in. */
bool project_find(struct arena *arena, const char *start, struct project *project,
                  struct error *err);
char *project_path(struct arena *arena, const struct project *project, const char *relative);
bool project_has(const struct project *project, const char *relative);

enum project_kind {
    PROJECT_PYTHON = 1 << 0,
    PROJECT_GO = 1 << 1,
    PROJECT_CARGO = 1 << 2,
    PROJECT_NPM = 1 << 3,
    PROJECT_MAVEN = 1 << 4,
    PROJECT_GRADLE = 1 << 5,
    PROJECT_CMAKE = 1 << 6,
    PROJECT_MESON = 1 << 7,
    PROJECT_OTHER = 1 << 8, /* of a build tool that has no runner of its own */
};

/* Whether its root holds a file that marks one of those kinds. A project may be of several. */
bool project_is(const struct project *project, unsigned kinds);
/* The name of a build tool without a runner that the project uses, such as "Bazel"; or NULL. */
const char *project_other_tool(const struct project *project);

enum folder_role {
    FOLDER_OWN,        /* the project's own files */
    FOLDER_DEPENDENCY, /* a virtual environment, node_modules: linked into copies */
    FOLDER_DISPOSABLE, /* caches, build trees, version control: left out of copies */
};

enum folder_role project_folder_role(const char *path);
/* The regular files in `folder` and in its own folders below, relative to it and sorted. */
bool project_list_files(struct arena *arena, const char *folder, struct strings *files,
                        struct error *err);

#endif
