/* state.h: what the files of the planner share. */
#ifndef KILLRATE_PLAN_STATE_H
#define KILLRATE_PLAN_STATE_H

#include "base/rng.h"
#include "plan/own.h"
#include "plan/plan.h"

enum { RECENT_TRIES = 8, TRY_LEVELS = 6 };

struct correction {
    double promised, kills;
    double factor; /* 0 until something is learnt */
};

struct test_state {
    double switched_ms; /* its last pass in a process that keeps files loaded; 0 before that */
    double *load_ms;    /* what a load of its file takes, where that is learnt; 0 before that */
    uint32_t kills;
    /* As last seen. Its cells are dropped when these two change. */
    enum isolation least;
    bool sound;
    bool busy;                 /* in a task that seeks its verdict */
    bool suffers_from_sharing; /* it was red in a shared process, and not alone */
    struct own own;
    bool has_own;
    enum trace_quality own_quality;
    struct result
        red_repeat; /* for `admit`: one in a fork, until that is known to be its own fault */
    /* Seeking its verdict. */
    uint32_t tries, recent[RECENT_TRIES];
    struct siblings *siblings; /* the same for all of them */
    struct ids searched;       /* the mutants that it did not kill in a search */
    uint32_t unlike_siblings;  /* its misses of mutants that a sibling had killed */
    uint32_t unclear;          /* searches in which it was red without the mutant too */
    double search_overrun_ms;  /* what its last miss took beyond its own time */
    bool timed_out;            /* at the short limit of a search, or of a task that skips hangs */
    bool waits_for_load;       /* none of its open cells is cheap */
    bool waits_for_mutant;     /* one that it could meet was with another worker */
    double value;              /* of its next task, in verdicts a millisecond; 0 if there is none */
    struct correction *correction; /* of that value; may be NULL */
    /* Its draws: the cheap cells that it executes, in the mutants' random order. */
    uint32_t draws, drawn_below; /* how many it has, and the rank from which the next comes */
    uint32_t next_draw;          /* a mutant; NOT_FOUND if none is left */
    bool has_next_draw;
};

enum proof_state { PROOF_OPEN, PROOF_KEPT, PROOF_LOST, PROOF_GAP };

struct mutant_state {
    uint32_t rank;                  /* its index in `order` */
    uint32_t tried, killed, errors; /* cells of this run */
    uint32_t owners;       /* the tests that it is an own mutant of, by their first traces */
    uint32_t named_misses; /* by tests that mention the name that it binds */
    double overrun_ms;     /* what its cells took beyond what was expected */
    double row_ms;         /* what its row was expected to take when rows began */
    uint32_t drawn_tests;  /* how many it has met as a drawn mutant */
    bool busy, measured, built, chosen;
    bool leaves_state; /* beyond its process: a recheck has failed just after it */
    enum proof_state proof;
    struct ids audited;
    uint8_t audited_out; /* a bit for each kind of cell of which all are audited */
};

struct odds {
    double hits, tries;
};

enum file_visibility { FILE_UNTRIED, FILE_SABOTAGING, FILE_UNSEEN, FILE_SEEN };

struct file_state {
    enum file_visibility visibility;
    uint32_t tried; /* tasks on its mutants */
};

/* A cell that a fresh process contradicted. */
struct audit_dispute {
    uint32_t mutant, test;
    enum outcome found;
    bool given_out;
};

struct costs {
    double task_ms, cell_ms; /* beyond the tests' own time, where the mutant needs no load */
    double load_ms, search_ms, fresh_ms;
    double file_load_ms; /* for a test file whose own is not learnt yet */
    double spared_ms;    /* of each test's time in the suite */
    uint32_t tasks_seen, cells_seen, loads_seen, files_seen, fresh_seen;
};

struct plan {
    struct matrix *matrix;
    struct arena *arena;
    struct clean *clean;
    struct reach *reach;
    struct abilities can;
    struct plan_goal goal;
    struct own_index *own_index;
    struct words *words;
    struct rng rng;

    struct test_state *tests;
    struct mutant_state *mutants;
    struct file_state *files;
    struct chances *chances;
    struct recheck *recheck;
    struct odds *catchers; /* catches among the cells of each test */
    struct ids all_tests;
    uint32_t asking;     /* the worker that the next task is for */
    const char **set_up; /* for each worker: the file whose tests' set-up it keeps, or NULL */
    struct ids usable;   /* the tests that may meet mutants now */
    struct ids order;    /* the mutants, shuffled */

    bool judges_by_own; /* the corpus is no bench, and has generated mutants or is cut down */

    size_t stage;
    bool entered, in_rows, exact, one_job, has_results, has_invalid, out_of_time, finished;
    size_t under_way;
    LIST_OF(struct task) queue; /* tasks that come before the stage's own */
    size_t queued_out;          /* how many of them are given out */
    struct ids rows;            /* the order of the whole rows */
    size_t rows_begun;
    struct ids revisit; /* rows to look at before the next one */
    size_t steps_done, steps;

    struct correction corrections[2][TRY_LEVELS]; /* the second for mutants that need a load */
    struct costs costs;
    double mean_test_ms;            /* once verdicts are sought */
    uint32_t revalued_files;        /* `files_seen` when all loads were last valued */
    double revalued_at;             /* the best step's value when it last gave cause for that */
    double slow_verdicts_ms;        /* spent on the verdicts of slow tests */
    double spent_ms[PURPOSE_COUNT]; /* a task under way counts with what it is expected to take */
    double budget_ms;               /* of all workers' time together; 0 for none */
    double waited_ms;               /* spent, and not counted against it */
    double rows_ms, rows_done_ms;   /* sums of `row_ms` */
    double told_end_ms; /* what the user was told that the run will spend; 0 before that */
    bool recalibrated;

    struct {
        size_t count, caught;
        size_t open_from; /* a place in `order` */
        bool has_ended;
    } drawn;
    struct {
        uint32_t turn, kind; /* cells drawn so far, and what kind the next is to be */
        uint32_t owed;       /* more cells, for the disagreements */
        size_t mutants;
        uint32_t *built; /* for each worker: the mutant that it audited last */
        LIST_OF(struct audit_dispute) disputes;
    } audit;

    struct {
        bool is_rough; /* the clean runs of all tests would not fit the budget */
        uint32_t fresh_repeats;
        size_t next; /* where in `order` the next mutant is looked for */
    } admission;

    struct bitset unsaved;
    struct strings notes, warnings;
};

static inline const struct profile *profile_of(const struct plan *plan, uint32_t test)
{
    return &plan->clean->tests[test].profile;
}

static inline double fork_setup_ms(const struct plan *plan, uint32_t test)
{
    return plan->clean->tests[test].fork_setup_ms;
}

static inline struct row *row_of(const struct plan *plan, uint32_t mutant)
{
    return &plan->matrix->mutants.items[mutant].row;
}

/* Each `_next` function fills in a task and returns true, or has none for now. */

/* plan.c */
double plan_spent_ms(const struct plan *plan);
/* INFINITY without a budget. */
double plan_left_ms(const struct plan *plan);
/* Before the rows begin. INFINITY where only the budget ends the search for verdicts. */
double plan_left_for_verdicts_ms(const struct plan *plan);
/* The task's lists must be in the plan's arena. */
void plan_queue(struct plan *plan, struct task task);

/* cells.c: the results on mutants. */
/* Whether the cell is still to run, if the test can reach the mutant at all. */
bool cell_is_open(const struct plan *plan, uint32_t mutant, uint32_t test);
/* OUTCOME_UNREACHED takes the result away. */
void cell_set(struct plan *plan, uint32_t mutant, uint32_t test, struct result result);
/* Opens the cell again, and its row. */
void cell_forget(struct plan *plan, uint32_t mutant, uint32_t test);
void cells_reject(struct plan *plan, uint32_t mutant, const char *reason);
/* Takes away the row's results, or with `shared_only` those of tests that were not alone. */
void cells_forget_row(struct plan *plan, uint32_t mutant, bool shared_only);
/* Drops the cells of tests that have turned out unsound, or to need more isolation. */
void cells_review_tests(struct plan *plan);
void cells_count_kills(struct plan *plan);
struct task cells_task(struct arena *arena, struct plan *plan, enum purpose purpose,
                       uint32_t mutant, struct ids tests);
/* Notes what the result and its control say of the test. False if it cannot be believed yet. */
bool cells_take_control(struct plan *plan, const struct task *task, uint32_t test,
                        struct result result);
void cells_record(struct plan *plan, const struct task *task);
const struct own *own_of(struct plan *plan, uint32_t test);

/* clean_tasks.c */
void clean_tasks_queue_hidden(struct plan *plan);
void clean_tasks_queue_trace(struct plan *plan);
void clean_tasks_queue_repeats(struct plan *plan);
void clean_tasks_queue_control_run(struct plan *plan);
/* A lone run or a control run. */
struct task clean_task(const struct plan *plan, enum task_kind kind, struct ids tests);
/* What the clean runs that are missing will take. */
double clean_tasks_left_ms(const struct plan *plan);
bool clean_tasks_are_done(const struct plan *plan);
void clean_tasks_record(struct plan *plan, const struct task *task);

/* verdicts.c: cells chosen to give each test its verdict soon. */
void verdicts_begin(struct plan *plan);
bool verdicts_next(struct plan *plan, struct arena *arena, struct task *task);
void verdicts_record(struct plan *plan, const struct task *task);

/* chance.c */
void chance_begin(struct plan *plan);
/* Raised above the true chance where a kill would show the way to many siblings. */
double chance_of_kill(struct plan *plan, uint32_t test, uint32_t mutant);
/* `chosen` says that the cell was run for the test's own verdict. */
void chance_learn(struct plan *plan, uint32_t test, uint32_t mutant, enum outcome outcome,
                  bool chosen);

/* correction.c: what steps have brought, against what they promised. */
/* For the test's next cell. NULL if its promise is to stand as it is. */
struct correction *correction_for(struct plan *plan, uint32_t test, bool loads);
double correction_factor(const struct correction *correction);
/* `kills` counts the tests that got their first. */
void correction_learn(struct plan *plan, const struct task *task, uint32_t kills);

/* siblings.c: what the tests of one function tell of each other. */
void siblings_begin(struct plan *plan);
/* Whether a sibling has killed the mutant, and the test has never missed such a one. */
bool siblings_lead_to(const struct plan *plan, uint32_t test, uint32_t mutant);
/* The last mutant that one of them has killed and that needs a load; NULL if there is none. */
const struct mutant *siblings_last_load(const struct plan *plan, uint32_t test);
/* Whether the last one that they killed with a load is of this mutant's operator. */
bool siblings_load_is_like(const struct plan *plan, uint32_t test, uint32_t mutant);
/* For the loads that follow that one. */
struct correction *siblings_correction(const struct plan *plan, uint32_t test);
/* Whether a first kill of that kind would show the way to several of them. */
bool siblings_await_lead(const struct plan *plan, uint32_t test, bool loads);
/* How many of them lack a kill, if one has killed with a load. */
uint32_t siblings_to_load(const struct plan *plan, uint32_t test);
double siblings_adjust(const struct plan *plan, uint32_t test, uint32_t mutant, bool loads,
                       double chance);
void siblings_learn(struct plan *plan, uint32_t test, uint32_t mutant, bool loads, bool killed);

/* draws.c: cells drawn uniformly, from which rates are estimated. */
/* For tests with fewer than `wanted` draws, in batches of at most `most`. */
bool draws_next(struct plan *plan, struct arena *arena, uint32_t wanted, size_t most,
                struct task *task);
/* How many of `wanted` draws for each usable test are made, or cannot be. */
size_t draws_count(struct plan *plan, uint32_t wanted);
void draws_sum_up(struct plan *plan);
/* False for a mutant that needs a load of its own where the rest do not, since it is too dear. */
bool draws_may_take(const struct plan *plan, uint32_t mutant);

/* drawn_mutants.c: mutants drawn uniformly, from which the loss of a gate is estimated. */
bool drawn_mutants_next(struct plan *plan, struct arena *arena, struct task *task);
/* What they may take while verdicts are sought, as a share of that time. */
double drawn_mutants_share(const struct plan *plan);

/* rows.c: the whole matrix, or the part that --since or a proof asks for. */
/* Closes the rows that reuse has filled, and chooses those of --since. */
void rows_take_reused(struct plan *plan);
void rows_begin(struct plan *plan);
bool rows_next(struct plan *plan, struct arena *arena, struct task *task);
/* Only for the rows that a result has opened again. */
bool rows_next_revisit(struct plan *plan, struct arena *arena, struct task *task);
void rows_record(struct plan *plan, const struct task *task);
/* Those of the usable tests that may reach the mutant and have not run on it, or only in a search.
 */
struct ids rows_missing(struct arena *arena, struct plan *plan, uint32_t mutant);

/* keep_list.c: the cells that decide whether a list of tests loses a mutant. */
/* The next of the missing tests to run; none once the mutant is decided. */
struct ids keep_list_wanted(struct arena *arena, struct plan *plan, uint32_t mutant,
                            struct ids missing);
/* The next batch of the voting tests among `missing`, in order of catches a second. */
struct ids likely_catchers(struct arena *arena, const struct plan *plan, uint32_t mutant,
                           struct ids missing);
void keep_list_record(struct plan *plan, const struct task *task);
void keep_list_sum_up(struct plan *plan);

/* admission.c: the runs that `admit` needs. */
/* Whether the test is to get a verdict. All are, but for `admit`. */
bool admission_judges(const struct plan *plan, uint32_t test);
/* Whether it is to get a rate. For `admit`, only the new tests are. */
bool admission_ranks(const struct plan *plan, uint32_t test);
void admission_queue_lone(struct plan *plan);
void admission_queue_control_run(struct plan *plan);
void admission_queue_repeats(struct plan *plan);
void admission_record_repeat(struct plan *plan, const struct task *task);
void admission_settle_repeats(struct plan *plan);
/* From here on the budget binds. */
void admission_begin(struct plan *plan);
bool admission_next_changed(struct plan *plan, struct arena *arena, struct task *task);
bool admission_next_first_draw(struct plan *plan, struct arena *arena, struct task *task);
bool admission_next_draw(struct plan *plan, struct arena *arena, struct task *task);
bool admission_next_catcher(struct plan *plan, struct arena *arena, struct task *task);
void admission_finish_or_stop(struct plan *plan);
void admission_sum_up(struct plan *plan);

/* confirm.c: second runs of the cells that decide most. */
struct task confirm_task(struct arena *arena, struct plan *plan, uint32_t mutant, struct ids tests);
/* The only voting test that catches the mutant, if that is not confirmed; else NOT_FOUND. */
uint32_t confirm_sole_catcher(const struct plan *plan, uint32_t mutant);
void confirm_queue(struct plan *plan);
/* For a test that was red in a shared process and not alone: its other such catches run again. */
void confirm_doubt_shared_catches(struct plan *plan, uint32_t test);
void confirm_record(struct plan *plan, const struct task *task);

/* order.c: whether a mutant that each test misses alone turns them red in their own order. */
/* Call it once the row has the task's cells. */
void order_note_tidy(struct plan *plan, const struct task *task);
/* Ask it once the row has all its cells. */
bool order_is_due(struct arena *arena, const struct plan *plan, uint32_t mutant);
struct task order_task(struct arena *arena, struct plan *plan, uint32_t mutant);
void order_record(struct plan *plan, const struct task *task);

/* recheck.c: whether red results come from state that an earlier mutant left. */
void recheck_begin(struct plan *plan);
/* With `last`, the worker has nothing else to do, and leaves no test unchecked. */
bool recheck_next(struct plan *plan, uint32_t worker, struct arena *arena, bool last,
                  struct task *task);
/* What must happen before any other task; PLAN_TASK if nothing. */
enum plan_answer recheck_holds_back(const struct plan *plan);
/* Whether the step that has been done was its PLAN_RESET. */
bool recheck_resume(struct plan *plan);
/* Cuts a task on a mutant that leaves state down to one test. */
void recheck_narrow(struct plan *plan, struct arena *arena, struct task *task);
/* Whether the task's results can be believed. */
bool recheck_admits(struct plan *plan, const struct task *task);
/* For a task on a mutant, once its cells are set. */
void recheck_watch(struct plan *plan, const struct task *task);
void recheck_record(struct plan *plan, const struct task *task);

/* sabotage.c: whether the tests see a file in which nothing is caught. */
void sabotage_watch(struct plan *plan, const struct task *task);
void sabotage_queue_rest(struct plan *plan);
void sabotage_record(struct plan *plan, const struct task *task);
void sabotage_sum_up(struct plan *plan);

/* audit.c: random cells, repeated the reference way. */
/* Until `last`, it takes only its share of the time. */
bool audit_next(struct plan *plan, struct arena *arena, bool last, struct task *task);
void audit_record(struct plan *plan, const struct task *task);

/* estimate.c: what tasks take. */
void estimate_begin(struct plan *plan);
/* Whether the mutant needs a load or a build of its own. */
bool estimate_loads(const struct plan *plan, uint32_t mutant);
/* The same for one test, and for any of several. */
bool estimate_cell_loads(const struct plan *plan, uint32_t mutant, uint32_t test);
bool estimate_task_loads(const struct plan *plan, uint32_t mutant, struct ids tests);
/* Whether the test takes many times the mean. */
bool estimate_is_slow(const struct plan *plan, uint32_t test);
double estimate_test_ms(const struct plan *plan, uint32_t test);
/* Of the test's file. */
double estimate_load_ms(const struct plan *plan, uint32_t test);
double estimate_cell_ms(const struct plan *plan, uint32_t mutant, uint32_t test);
/* Whether a search of that cell is to keep the test's shared set-up for the next. */
bool estimate_keeps_setup(const struct plan *plan, uint32_t mutant, uint32_t test);
double estimate_search_ms(const struct plan *plan, uint32_t mutant, uint32_t test);
double estimate_task_ms(const struct plan *plan, const struct task *task);
void estimate_learn(struct plan *plan, const struct task *task);

/* forecast.c: how long the rows will take. */
/* Sets each `row_ms`, and the first time tells the user how long the whole matrix will take. */
void forecast_rows(struct plan *plan);
/* Tells the user again, once, if the first rows show that estimate to be far off. */
void forecast_recalibrate(struct plan *plan);
/* By the clock, from what the rows so far took against what was expected. */
double forecast_left_ms(const struct plan *plan);

#endif
