#include "engine/row.h"

#include "engine/reach.h"
#include "model/stability.h"

/* A row while it is being measured. */
struct draft {
    struct engine *engine;
    struct worker *worker;
    struct mutant *mutant;
    struct result *results; /* for each test of the matrix */
    struct ids tests;       /* those that have or want a result */
    struct bitset settled;  /* timeouts that need no confirming */
    const char *unbuilt;
};

bool outcomes_agree(enum outcome a, enum outcome b)
{
    static const struct mutant sharp;
    /* A loop that appends for ever meets whichever limit comes first. */
    bool exhausted = (a == OUTCOME_TIMEOUT && b == OUTCOME_MEMORY) ||
                     (a == OUTCOME_MEMORY && b == OUTCOME_TIMEOUT);
    return exhausted || (outcome_catches(a) == outcome_catches(b) &&
                         outcome_kills(a, &sharp) == outcome_kills(b, &sharp) &&
                         (a == OUTCOME_UNKNOWN) == (b == OUTCOME_UNKNOWN));
}

struct ids row_plan(struct arena *arena, const struct engine *engine, uint32_t mutant,
                    struct ids tests)
{
    /* Other edits can change scopes and folded constants, which no trace shows. */
    bool bounded = engine->matrix->mutants.items[mutant].origin == ORIGIN_GENERATED;
    return bounded && !engine->suite.reference ? reach_tests(arena, engine->reach, mutant, tests)
                                               : tests;
}

static bool run_group(struct draft *draft, struct ids tests, enum isolation isolation,
                      enum limit_tier limit_tier, struct error *err)
{
    struct trial trial = {
        .mutant = draft->mutant, .tests = tests, .isolation = isolation, .limit_tier = limit_tier
    };
    if (!trial_run(draft->engine, draft->worker, &trial, err))
        return false;
    for (size_t i = 0; i < tests.count; i++)
        draft->results[tests.items[i]] = trial.results[i];
    draft->unbuilt = trial.unbuilt;
    return true;
}

/* Each test runs at `isolation`, or at the higher level that it needs. */
static bool run_tests(struct draft *draft, struct ids tests, enum isolation isolation,
                      enum limit_tier limit_tier, struct error *err)
{
    for (enum isolation level = isolation; level <= ISOLATION_FRESH && !draft->unbuilt; level++) {
        struct ids group = { 0 };
        for (size_t i = 0; i < tests.count; i++) {
            enum isolation least = draft->engine->profiles[tests.items[i]].least;
            if (least == level || (least < level && level == isolation))
                LIST_PUSH(draft->worker->scratch, &group, tests.items[i]);
        }
        if (group.count && !run_group(draft, group, level, limit_tier, err))
            return false;
    }
    return true;
}

static enum isolation lone_level(const struct draft *draft)
{
    enum isolation level = draft->mutant->row.isolation;
    return level > ISOLATION_ALONE ? level : ISOLATION_ALONE;
}

static bool confirm_timeouts(struct draft *draft, struct error *err)
{
    struct engine *engine = draft->engine;
    struct ids pending = { 0 };
    for (size_t i = 0; i < draft->tests.count; i++) {
        uint32_t t = draft->tests.items[i];
        if (draft->results[t].outcome == OUTCOME_TIMEOUT && !bitset_has(draft->settled, t))
            LIST_PUSH(draft->worker->scratch, &pending, t);
    }
    bitset_add_all(draft->settled, pending);
    const struct test *tests = engine->matrix->tests.items;
    for (size_t i = 1; i < pending.count; i++) { /* the quickest gets the longest limit */
        uint32_t t = pending.items[i];
        if (tests[t].cost_ms < tests[pending.items[0]].cost_ms) {
            pending.items[i] = pending.items[0];
            pending.items[0] = t;
        }
    }
    if (!engine->suite.can.isolate) /* the one run may also reach tests that the hang hid */
        return !pending.count ||
               run_group(draft, draft->tests, ISOLATION_SHARED, LIMIT_LONGEST, err);
    size_t stood = 0;
    for (size_t i = 0; i < pending.count; i++) {
        /* While every timeout has stood, the first at the longest limit, less patience will do. */
        bool established = i && stood == i && !engine->suite.reference;
        struct result *result = &draft->results[pending.items[i]];
        if (!(established && result->patient) &&
            !trial_alone(engine, draft->worker, draft->mutant, pending.items[i], lone_level(draft),
                         established ? LIMIT_SECOND : LIMIT_LONGEST, result, err))
            return false;
        stood += result->outcome == OUTCOME_TIMEOUT;
    }
    return true;
}

static bool redo_alone(struct draft *draft, struct error *err)
{
    struct ids shared = { 0 };
    for (size_t i = 0; i < draft->tests.count; i++)
        if (!draft->results[draft->tests.items[i]].alone)
            LIST_PUSH(draft->worker->scratch, &shared, draft->tests.items[i]);
    draft->mutant->row.isolation = lone_level(draft);
    return run_tests(draft, shared, lone_level(draft), LIMIT_FIRST, err) &&
           confirm_timeouts(draft, err);
}

static bool confirm_cell(struct draft *draft, uint32_t t, struct error *err)
{
    struct result first = draft->results[t], second;
    if (first.outcome == OUTCOME_TIMEOUT || !outcome_catches(first.outcome))
        return true;
    if (!trial_alone(draft->engine, draft->worker, draft->mutant, t, lone_level(draft),
                     LIMIT_LONGEST, &second, err))
        return false;
    bool agree = outcomes_agree(first.outcome, second.outcome);
    draft->results[t] = second;
    draft->results[t].alone = true;
    bitset_add(draft->settled, t);
    if (!agree && first.alone)
        draft->results[t].outcome = OUTCOME_UNKNOWN;
    return agree || first.alone || redo_alone(draft, err);
}

static uint32_t sole_catcher(const struct draft *draft)
{
    uint32_t sole = NOT_FOUND;
    for (size_t i = 0; i < draft->tests.count; i++) {
        uint32_t t = draft->tests.items[i];
        if (!outcome_catches(draft->results[t].outcome) ||
            !test_votes(&draft->engine->matrix->tests.items[t]))
            continue;
        if (sole != NOT_FOUND)
            return NOT_FOUND;
        sole = t;
    }
    return sole;
}

static bool confirm_row(struct draft *draft, struct error *err)
{
    if (!confirm_timeouts(draft, err))
        return false;
    if (!draft->engine->suite.can.isolate)
        return true;
    bool tainted = false;
    for (size_t i = 0; i < draft->tests.count; i++) {
        const struct result *result = &draft->results[draft->tests.items[i]];
        tainted |= result->outcome == OUTCOME_CRASH || result->shared_failure;
    }
    if (tainted && !redo_alone(draft, err))
        return false;
    for (uint32_t last = NOT_FOUND, sole; (sole = sole_catcher(draft)) != NOT_FOUND && sole != last;
         last = sole)
        if (!confirm_cell(draft, sole, err))
            return false;
    return true;
}

/* Starts from the row as it stands, with `more` tests to come. */
static struct draft draft_open(struct engine *engine, struct worker *worker, uint32_t m,
                               struct ids more)
{
    struct arena *arena = worker->scratch;
    size_t count = engine->matrix->tests.count;
    struct draft draft = { .engine = engine,
                           .worker = worker,
                           .mutant = &engine->matrix->mutants.items[m],
                           .results = ARENA_ARRAY(arena, struct result, count),
                           .settled = bitset_new(arena, count) };
    const struct row *row = &draft.mutant->row;
    struct bitset tests = bitset_new(arena, count);
    bitset_add_all(tests, more);
    bitset_add_all(tests, row->passed);
    for (size_t i = 0; i < row->passed.count; i++)
        draft.results[row->passed.items[i]] =
            (struct result){ .outcome = OUTCOME_PASS, .alone = row->isolation != ISOLATION_SHARED };
    for (size_t i = 0; i < row->cells.count; i++) {
        struct cell cell = row->cells.items[i];
        draft.results[cell.test] = (struct result){ .outcome = cell.outcome, .alone = cell.alone };
        bitset_add(tests, cell.test);
        if (!ids_contain(more, cell.test))
            bitset_add(draft.settled, cell.test);
    }
    draft.tests = bitset_ids(arena, tests);
    return draft;
}

static void draft_close(const struct draft *draft)
{
    struct arena *arena = draft->worker->arena;
    if (draft->unbuilt) {
        mutant_reject(draft->mutant, arena_strdup(arena, draft->unbuilt));
        return;
    }
    size_t passes = 0;
    for (size_t i = 0; i < draft->tests.count; i++)
        passes += draft->results[draft->tests.items[i]].outcome == OUTCOME_PASS;
    size_t others = draft->tests.count - passes;
    struct row *row = &draft->mutant->row;
    row->passed = (struct ids){ ARENA_ARRAY(arena, uint32_t, passes), 0, passes };
    row->cells = (struct cells){ ARENA_ARRAY(arena, struct cell, others), 0, others };
    for (size_t i = 0; i < draft->tests.count; i++) {
        uint32_t t = draft->tests.items[i];
        struct result result = draft->results[t];
        if (result.outcome == OUTCOME_PASS)
            row->passed.items[row->passed.count++] = t;
        else
            row->cells.items[row->cells.count++] = (struct cell){ t, result.outcome, result.alone };
    }
    row->complete = true;
    row->engine = draft->engine->matrix->run.engine;
    row->machine = draft->engine->matrix->run.machine;
}

bool row_measure(struct engine *engine, struct worker *worker, uint32_t mutant, struct ids tests,
                 enum isolation isolation, struct error *err)
{
    struct draft draft = draft_open(engine, worker, mutant, tests);
    if (engine->suite.reference)
        isolation = ISOLATION_FRESH;
    draft.mutant->row.isolation = engine->suite.can.isolate ? isolation : ISOLATION_SHARED;
    bool ok = tests.count ? run_tests(&draft, tests, draft.mutant->row.isolation, LIMIT_FIRST, err)
                          : !engine->suite.can.check_build ||
                                run_group(&draft, tests, isolation, LIMIT_LONGEST, err);
    ok = ok && (draft.unbuilt || confirm_row(&draft, err));
    if (ok)
        draft_close(&draft);
    return ok;
}

bool row_confirm(struct engine *engine, struct worker *worker, uint32_t mutant, struct ids tests,
                 struct error *err)
{
    struct draft draft = draft_open(engine, worker, mutant, (struct ids){ 0 });
    for (size_t i = 0; i < tests.count; i++)
        if (!confirm_cell(&draft, tests.items[i], err))
            return false;
    draft_close(&draft);
    return true;
}
