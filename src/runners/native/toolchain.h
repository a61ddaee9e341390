/* toolchain.h: what differs between the runners of compiled languages. A toolchain builds a tree
 * and lists its test programs; native.h does the rest. */
#ifndef KILLRATE_RUNNERS_NATIVE_TOOLCHAIN_H
#define KILLRATE_RUNNERS_NATIVE_TOOLCHAIN_H

#include "runners/common/own_command.h"
#include "runners/native/framework.h"
#include "workspace/build_mirror.h"

/* Sources, and the folder for what is built from them. */
struct tree {
    const char *top, *root, *build;
    struct strings env;
    enum { TREE_PLAIN, TREE_SWITCHED, TREE_USERS } kind; /* the user's is built as the user would */
};

/* The tree of a copy's sources. */
struct tree tree_in(struct arena *arena, const struct workspace *workspace);

/* What may run beside a program, on other workers. */
enum sharing {
    SHARES_ALL,
    SHARES_NO_RESOURCE, /* anything but another of this kind */
    SHARES_NOTHING,
};

/* A command that runs tests. */
struct program {
    const struct framework *framework;
    struct strings argv, env;
    struct strings last_arguments; /* follow ours, since Go reads no flag after another word */
    const char *env_file;          /* has what its tool adds to the environment; may be NULL */
    const char *folder;
    const char *target; /* what the toolchain builds it from, if it builds programs singly */
    bool whole;         /* it is one test, whatever it holds */
    bool unordered;     /* its tool runs it at the same time as the others of its kind */
    bool inverted;      /* it is meant to exit with an error */
    bool uncapped;      /* a sanitizer maps more memory than any cap allows */
    bool shares;        /* its tests may share a process, as in sharing.h */
    int skip_code;      /* the exit code that means skipped; 0 for none */
    double timeout_ms;  /* after which its tool fails it; 0 for none */
    bool sets_up;       /* it also runs the tests that it needs, which must not have run before */
    enum sharing sharing;
    const char *temp; /* a folder of its build that all workers have for scratch; may be NULL */
    struct ids cases;
    struct ids unlinked;    /* the matrix's code files that are known to be no part of it */
    const char *name;       /* CTest's or Meson's */
    const char *label;      /* what Meson's log calls it */
    struct strings depends; /* the names of the CTest tests that it follows */
};

struct listed_test {
    const char *id, *name; /* `name` is the framework's own */
    const char *file;      /* from the root; may be NULL */
    uint32_t line, program;
    bool disabled;
    bool test_code; /* `file` holds only tests, whatever it is called */
    bool is_main;   /* `file` has the main of its program, and may be the product's all the same */
};

/* Listed once, from a clean build. Its paths are those of that tree. */
struct catalog {
    struct arena *arena;
    LIST_OF(struct program) programs;
    LIST_OF(struct listed_test) cases;
    struct map ids;
    bool merges_doctests; /* see merged_doctests.h */
};

struct build {
    const struct suite *suite;
    struct arena *arena;
    struct tree tree;
    const char *adapter;           /* the folder with the toolchain's files from adapters/ */
    struct strings arguments;      /* the user's */
    const struct catalog *catalog; /* NULL on the first build */
    struct ids wanted;             /* with a catalog: the programs that are needed */
    double timeout_ms;             /* for each tool; 0 for none */
    /* Filled in. */
    bool failed;
    const char *log;  /* all that the tools that failed printed */
    const char *base; /* where the log's relative paths count from, if not from the root */
    void *notes;      /* what `build` leaves for `list` */
};

/* A runner's `tool`. It gets the files of adapters/native, and of the folder with the runner's
 * name. */
struct toolchain {
    enum project_kind kind;
    const char *programs; /* that it needs, divided by '|' */
    const char *no_tests; /* a hint for a build without tests */
    /* A file that the tool leaves among the sources if a test has it build them; may be NULL. */
    const char *build_mark;
    const char *skip_arguments; /* with `build_mark`: what leaves out the test that is named next */
    bool works_in_build;        /* its tests run in the build folder, and may write there */
    /* Readies the switch for a tree in `workspace`. May set the path that sources import it by, and
     * may be NULL. */
    bool (*add_switch)(struct build *build, struct workspace *workspace, const char **import,
                       struct error *err);
    /* Configures the build folder, or does so again. `build` does it too, if it was never done. May
     * be NULL. */
    bool (*configure)(struct build *build, struct error *err);
    /* Code that does not compile is no error: it sets `failed`. */
    bool (*build)(struct build *build, struct error *err);
    /* After the first build. */
    bool (*list)(struct build *build, struct catalog *catalog, struct error *err);
    /* `build` has the user's tree, and an empty folder for what is ours. */
    bool (*gate)(const struct gate *gate, struct build *build, struct error *err);
};

/* Aims a build that was made for the tree `from` at another. */
void build_move(struct build *build, const struct tree *from, struct tree to);
/* A path of the log, from the root; NULL if it is no file of the project. */
const char *build_source_path(const struct build *build, const char *path);
/* Whether the user gave one of the flags, which are divided by '|'. */
bool build_has_argument(const struct build *build, const char *flags);
/* A launch in the tree's root with its environment, and the arguments up to a NULL. */
struct launch build_launch(const struct build *build, ...) __attribute__((sentinel));
/* Runs a build tool. If that fails, so does the build. `output` may be NULL. A full disk is an
 * error. */
bool build_step(struct build *build, struct launch launch, const char **output, struct error *err);
/* The stdout of a tool that must succeed. */
bool build_query(struct build *build, struct launch launch, const char *what, const char **answer,
                 struct error *err);
/* The error for a clean build that failed, with the tool's last lines. Always false. */
bool build_fail(const struct build *build, struct error *err);
/* The log's first error, on one line. */
const char *build_reason(const struct build *build);
/* False, with an error, if `output` complains of a full disk and the one with `folder` is. */
bool disk_check(const char *folder, const char *output, struct error *err);

/* A line of a log that starts with "path:line:". */
struct diagnostic {
    const char *path, *message;
    uint32_t line;
    bool is_error; /* not a note, a warning or a step of a backtrace */
};

bool diagnostic_read(struct arena *arena, const char *line, struct diagnostic *diagnostic);

/* Returns the program's place. */
uint32_t catalog_add_program(struct catalog *catalog, struct program program);
/* A second test with the same id gets a number after it. */
void catalog_add_case(struct catalog *catalog, struct listed_test test);
/* Asks the program for the names of its tests. `label` is for an error. */
bool program_list_tests(struct arena *arena, const struct build *build,
                        const struct program *program, const char *label, struct strings *names,
                        struct error *err);
/* Asks the program for its tests, and adds each as "`prefix`::name". A name that comes twice, as
 * when main runs all tests for each of several drivers, selects both runs. So it is one test. */
bool catalog_list_program(struct catalog *catalog, const struct build *build, uint32_t program,
                          const char *prefix, struct error *err);

#endif
