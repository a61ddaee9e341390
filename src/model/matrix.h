/* matrix.h: the tests, the mutants, and what each test did against each mutant. No I/O.
 * Tests, mutants, files, lines and fixtures refer to each other by their place in these lists. */
#ifndef KILLRATE_MODEL_MATRIX_H
#define KILLRATE_MODEL_MATRIX_H

#include "base/ids.h"
#include "base/map.h"
#include "base/text.h"

/* The store holds the numbers of these enums: add at the end only. */
enum outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_PASS,
    OUTCOME_SKIP,
    OUTCOME_UNREACHED,
    OUTCOME_FAIL,
    OUTCOME_TIMEOUT,
    OUTCOME_ERROR,
    OUTCOME_CRASH,
    OUTCOME_MEMORY,
    OUTCOME_LOAD_ERROR,
    OUTCOME_COUNT,
};

enum origin {
    ORIGIN_GENERATED,
    ORIGIN_TREE,
    ORIGIN_REPLACEMENT,
    ORIGIN_PATCH,
    ORIGIN_HISTORY,
    ORIGIN_IMPORTED,
    ORIGIN_COUNT,
};

enum rejection {
    REJECTION_NONE,
    REJECTION_UNVIABLE, /* made by a machine, and does not apply or build: dropped and counted */
    REJECTION_INVALID,  /* written by hand, and cannot be measured: exit 2 */
};

enum isolation {
    ISOLATION_SHARED, /* tests may follow each other in one process */
    ISOLATION_ALONE,  /* a process for each test, which may be a fork or a switched build */
    ISOLATION_COLD,   /* as ALONE, and the process has loaded only what that test needs */
    ISOLATION_FRESH,  /* a new process for each test, with the mutant on disk: the definition */
};

enum edit_kind { EDIT_REPLACE, EDIT_CREATE_FILE, EDIT_DELETE_FILE };

/* A file of the project as it was measured. */
struct source_file {
    const char *path; /* from the project's root */
    uint64_t hash;
    struct bytes content; /* kept for the files that mutants edit; else data is NULL */
    bool mutable;         /* source code that generated mutants could have edited */
};

/* A line that some test executed. */
struct line {
    uint32_t file, number;
    bool at_load;       /* it runs while some tests are loaded */
    struct ids loaders; /* the files of those tests; none if they are many, or not known */
};

/* Set-up that tests share. A list of tests pays for it once. */
struct fixture {
    const char *name;
    double cost_ms;
};

/* How a test did on clean code, alone or within the whole suite. */
struct tally {
    uint32_t passed, failed, skipped;
};

/* How a test stands with its own mutants: those in the code that its body runs, and in what that
 * body names. Short of the whole matrix, only these can condemn it. */
enum own_mutants {
    OWN_UNTOLD,   /* a bench, an import or an old store: only the whole matrix counts */
    OWN_PENDING,  /* it has not met them all yet */
    OWN_LEFT_OUT, /* the corpus lacks some of them */
    OWN_NONE,     /* it has none, though it may look at something of the project's */
    OWN_MET,
    OWN_UNMUTATED,      /* it checks something that no mutant changes, such as a table or a macro */
    OWN_ONLY_TEST_CODE, /* OWN_NONE, and its `lines` are test code in the product's files */
    OWN_COUNT,
};

/* Which of the tests before it an order-dependent test may need. */
enum needs { NEEDS_ANY_TEST, NEEDS_ITS_FILE, NEEDS_NO_TEST, NEEDS_COUNT };

struct test {
    const char *id;
    const char *file; /* where it is written, from the root; may be NULL */
    uint32_t line;    /* 0 if not known */
    struct tally alone, suite;
    enum outcome clean_outcome; /* its first red result on clean code, if any */
    const char *clean_detail;   /* what the runner said of that result; may be NULL */
    double cost_ms;             /* NAN where tests are not timed */
    double setup_ms;            /* its share of `fixtures`, were it to run alone */
    bool traced;                /* `lines`, and which mutants it reaches, are known */
    bool files_known;           /* `files` is whole */
    bool spawns;                /* it starts a process */
    bool frozen;                /* by a live freeze: comes from the ledger, not the store */
    bool unchanged;             /* the mutants were chosen for other code, so none condemns it */
    uint64_t inputs;            /* hash of what its cells depend on */
    struct ids lines;           /* what it or its fixtures executed, outside test code */
    struct ids files;           /* every project file that it loads or opens */
    struct ids used;            /* those of them of which any part may matter, such as data */
    struct ids fixtures;
    bool rough; /* `lines` come from a run within the suite, where a cache may hide some */
    enum own_mutants own;        /* means nothing once it has a kill */
    uint32_t drawn, drawn_kills; /* cells that were drawn uniformly from those that it executes */
    enum needs needs;
    bool shifts; /* its id names other parameters under another hash seed */
    /* Not stored. The names in its body, divided by spaces; NULL if they are not known. An empty
     * text says that the body can look at nothing but itself. */
    const char *names;
    bool weak; /* Not stored. Its source shows no check that looks at a value. */
};

struct edit {
    enum edit_kind kind;
    uint32_t file;
    uint32_t line;       /* of `start`, from 1 */
    uint32_t start, end; /* bytes of the clean file */
    struct bytes text;
    uint32_t site_first, site_last; /* running the edit means running one of these lines;
                                       0 when any use of the file may show it */
    uint32_t unit_start, unit_end;  /* the outermost function whose body holds the edit, in bytes;
                                       0 for code outside function bodies */
    /* Not stored. If the edit only changes a constant that its site binds: the name that it is read
     * by. For a default argument, also the first line of the function's body. */
    const char *constant;
    uint32_t body_line;
};

struct edits {
    struct edit *items;
    size_t count, capacity;
};

struct cell {
    uint32_t test : 25;
    uint32_t searched : 1; /* a kill from a search (see struct job), which its row measures again */
    uint32_t confirmed : 1; /* a second run, alone, agreed */
    uint32_t outcome : 4;   /* enum outcome */
    uint32_t alone : 1;     /* no other test had run in its process */
};

struct cells {
    struct cell *items;
    size_t count, capacity;
};

/* One mutant's results. */
struct row {
    struct cells cells;   /* by test; leaves out pass and unreached */
    struct ids passed;    /* the tests that ran and passed; may be empty in an imported matrix */
    struct ids timed_out; /* tests that timed out once, which is no result until it is confirmed */
    bool complete;        /* a test without a result cannot reach it; otherwise that is unknown */
    bool reused;          /* carried over from an earlier run */
    bool cut; /* its unknown cells were left out on purpose, and may be measured later */
    enum isolation isolation;
    /* While no test catches it: the tests that are known to leave nothing behind on it, and those
     * that have met it in their own order. They are stored only for reuse. */
    struct ids tidy, ordered;
    const char *engine, *machine;
};

/* The reason of a sound mutant of which an imported report says that one of the tests with an
 * unknown cell caught it. A list that holds them all keeps it. */
#define REASON_UNATTRIBUTED "detected, but the report does not say by which test"

struct mutant {
    const char *id;
    const char *class;    /* "off-by-one"; for a replacement, its `why`; may be NULL */
    const char *operator; /* the query's name for a generated mutant; else NULL */
    const char *function; /* "Cart.total"; NULL outside functions or if not known */
    const char *proof;    /* how we know that it landed, or where it came from; may be NULL */
    enum origin origin;
    bool blunt;
    uint32_t ordinal;   /* its place in the corpus before that was cut into shards */
    struct edits edits; /* by file, then by start; they do not overlap */
    enum rejection rejection;
    const char *reason; /* for the defect */
    bool unreached;     /* known: nothing executes, loads or opens its site */
    bool drawn;         /* at random, and put to a random few of the tests that execute it */
    /* Not stored. For `admit`: every test that was seen to run its site has met it. */
    bool tried;
    struct ids reached; /* the tests that executed its site on clean code */
    struct row row;
};

/* Hashes of what a measurement was made from. */
struct run_inputs {
    uint64_t code;        /* the project's files */
    uint64_t corpus;      /* the mutants of all shards, and the lines that --since chose */
    uint64_t options;     /* killrate's version, and the options that change results */
    uint64_t environment; /* tools, packages, variables, and files around the project */
    const char *parts;    /* "name=digest" lines, to tell the user which of the last two changed */
};

/* About the measurement as a whole. */
struct run_facts {
    const char *runner; /* or the format that was imported */
    const char *engine, *machine;
    const char *started; /* ISO 8601 */
    const char *since;   /* the REF of --since, or NULL */
    struct run_inputs inputs;
    uint32_t shard, shards; /* I and N of --shard; 0 for a whole matrix */
    uint32_t serial;        /* how many runs this store saw before */
    uint64_t seed;
    uint32_t repeats, jobs;
    uint32_t measured, reused;         /* mutants */
    uint32_t audited, audit_disagreed; /* cells */
    uint32_t generated;                /* mutants in the corpus before sampling */
    double wall_ms, budget_ms;
    bool bench, imported;
    bool timed;    /* tests have costs */
    bool isolated; /* decisive cells could be run alone */
    bool narrowed; /* the corpus was cut to a part of the code, so it condemns no test elsewhere */
    bool finished; /* no cell of its corpus is left for later */
    bool quick;
    bool left_out;       /* --sample, --only, --source, --exclude or --operators left mutants out */
    bool traced_loading; /* `at_load` and `used` are known, which an old store lacks */
    double suite_ms;     /* one run of the suite, by the clock; 0 if not known */
    /* Not stored. Of `prove --quick`: caught mutants drawn at random, and those that its list
     * loses. */
    uint32_t proof_drawn, proof_lost;
};

struct matrix {
    struct arena *arena;
    LIST_OF(struct test) tests;
    LIST_OF(struct mutant) mutants;
    LIST_OF(struct source_file) files;
    LIST_OF(struct line) lines;
    LIST_OF(struct fixture) fixtures;
    /* Not stored. Where the left-out mutants are; one without a site stands for a whole file. */
    struct edits left_out;
    struct map test_ids, mutant_ids, file_paths, fixture_names;
    struct run_facts run;
};

/* Lives as long as `arena`. */
struct matrix *matrix_new(struct arena *arena);
/* Each returns the place of the item with that name, adding it (with a copy of the name) if new.
 * To look without adding, use map_get on the matrix's maps. */
uint32_t matrix_add_test(struct matrix *matrix, const char *id);
uint32_t matrix_add_file(struct matrix *matrix, const char *path);
uint32_t matrix_add_fixture(struct matrix *matrix, const char *name);
/* The id must be new. Strings are borrowed. */
uint32_t matrix_add_mutant(struct matrix *matrix, struct mutant mutant);
/* Drops every mutant but those in `kept`, which take its order. */
void matrix_keep_mutants(struct matrix *matrix, struct ids kept);
/* Whether its run left cells for later. The cells that it has are then no fair sample. */
bool matrix_is_partial(const struct matrix *matrix);
/* The tests, and those of `among` that are written in the same files. */
struct ids matrix_tests_of_same_files(struct arena *arena, const struct matrix *matrix,
                                      struct ids tests, struct ids among);
struct strings matrix_test_ids(struct arena *arena, const struct matrix *matrix);
/* Where the id of a Rust doctest names its line; NULL for any other test. */
const char *matrix_doctest_line(const struct matrix *matrix, const char *id);
struct strings matrix_mutant_ids(struct arena *arena, const struct matrix *matrix);
struct strings matrix_mutant_ids_at(struct arena *arena, const struct matrix *matrix,
                                    struct ids places);

/* Pass and unreached are told apart only where the row lists its passes. */
enum outcome row_outcome(const struct row *row, uint32_t test);
/* The cell of a test that has a result other than a pass, or NULL. */
struct cell *row_find(const struct row *row, uint32_t test);
/* Whether the test has run on the mutant. Otherwise the cell is unreached, or is still to run. */
bool row_has(const struct row *row, uint32_t test);
/* By any test, with a vote or without. */
bool row_is_caught(const struct row *row);
/* Sets one cell, keeping the row sorted. */
void row_set(struct arena *arena, struct row *row, uint32_t test, enum outcome outcome, bool alone);
/* Puts in order a row whose lists were filled directly. */
void row_sort(struct row *row);

const char *outcome_name(enum outcome outcome);
bool outcome_from_name(const char *name, enum outcome *outcome);
const char *origin_name(enum origin origin);

/* A catch is any red result. */
static inline bool outcome_catches(enum outcome outcome)
{
    return outcome >= OUTCOME_FAIL;
}

/* The test was stopped at a limit. */
static inline bool outcome_is_hang(enum outcome outcome)
{
    return outcome == OUTCOME_TIMEOUT || outcome == OUTCOME_MEMORY;
}

/* A kill shows that the test checks something. */
static inline bool outcome_kills(enum outcome outcome, const struct mutant *mutant)
{
    return (outcome == OUTCOME_FAIL || outcome == OUTCOME_TIMEOUT) && !mutant->blunt;
}

/* Whether two outcomes count the same: as a kill, another catch, or neither. */
bool outcomes_agree(enum outcome a, enum outcome b);

/* Marks the mutant unviable or invalid, whichever its origin calls for, and clears its row. */
void mutant_reject(struct mutant *mutant, const char *reason);
bool mutant_is_hand_written(const struct mutant *mutant);

#endif
