/* reach_file.h: .killrate/reach.txt, which says what each demoted test depends on, and how all of
 * that stood when it was traced. docs/formats.md describes the text. */
#ifndef KILLRATE_POLICY_REACH_FILE_H
#define KILLRATE_POLICY_REACH_FILE_H

#include "base/ids.h"
#include "base/map.h"
#include "base/project.h"

#define REACH_FILE PROJECT_POLICY "/reach.txt"
#define REACH_FORMAT "2"

/* Which functions of a file stand apart, so that a change in one matters only to the tests that run
 * it. Everything else in the file is its rest. */
enum apart {
    APART_NONE,
    APART_ALL,   /* but for the `exceptions`, which run while tests are loaded */
    APART_NAMED, /* the `exceptions`, and those with a part: only they are known to be traced */
    APART_TESTS,
};

/* Hashes are short texts, from reach_hash. */
struct traced_file {
    const char *path;
    const char *content, *rest; /* NULL in format 1 */
    enum apart apart;
    struct strings exceptions;
    uint32_t whole_part, rest_part;
    struct ids function_parts;
    bool holds_tests;
    bool has_effects; /* as in struct digest, and the tests of all files share a process */
    bool gate_runs;   /* a test that is not demoted runs some of its code */
    bool idle;        /* all its tests are demoted, and no other test needs it loaded */
    bool untracked;   /* git does not have it, so it may be absent */
};

/* Something that a test may depend on: all of a file, its rest, or the body of a function. */
struct part {
    uint32_t file;
    const char *function, *hash; /* NULL for the first two */
};

struct traced_test {
    const char *key; /* from reach_test_key */
    uint32_t file;   /* NOT_FOUND if it is not known */
    const char *own; /* the hash of its own function, if that stands apart; else NULL */
    struct ids parts;
};

/* A test that it lacks has unknown reach. */
struct reach_file {
    const char *runner; /* NULL in format 1 */
    bool lines_only;    /* the runner cannot tell which files a test opens */
    const char *others; /* one hash of all other files: see other_files.h */
    LIST_OF(struct traced_file) files;
    LIST_OF(struct part) parts;
    LIST_OF(struct traced_test) tests;
    struct map paths, keys; /* places in `files` and `tests` */
    bool is_format_1;
    const char *flaw; /* why it has no tests, if it is absent or damaged */
};

const char *reach_hash(struct arena *arena, uint64_t hash);
const char *reach_test_key(struct arena *arena, const char *id);
/* Each returns the new item's place. */
uint32_t reach_add_file(struct arena *arena, struct reach_file *reach, struct traced_file file);
uint32_t reach_add_function(struct arena *arena, struct reach_file *reach, struct part part);
uint32_t reach_add_test(struct arena *arena, struct reach_file *reach, struct traced_test test);

/* The tests must be in the order of their files, after those without one. */
const char *reach_file_text(struct arena *arena, const struct reach_file *reach);
/* `text` is decoded, and is changed in place. */
struct reach_file reach_file_parse(struct arena *arena, char *text);
/* Fails only if the file cannot be read. */
bool reach_file_read(struct arena *arena, const struct project *project, struct reach_file *reach,
                     struct error *err);

#endif
