/* The planner against a table of answers, with no runner and no clock. */
#include <math.h>
#include <string.h>

#include "analysis/gate_estimate.h"
#include "analysis/proof.h"
#include "analysis/ranking.h"
#include "plan/plan.h"
#include "support.h"

#define TEST_MS 10.0

/* Mutant m lies on line m + 1. A test executes it unless the cell is unreached: in its body, or
 * with `fixture_lines` of the first lines in a fixture. */
struct world {
    struct arena *arena;
    const struct matrix *truth;
    size_t fixture_lines;
    size_t loading; /* so many of the first mutants need a load */
    bool searches;
    struct ids corpus; /* the mutants of the truth that the run has */
    /* After a task on one of those mutants, those tests fail until a reset. */
    struct ids spoilers, fragile;
    double first_extra_ms; /* how much longer the first test takes than the others */
};

struct simulation {
    struct world world;
    struct matrix *matrix;
    struct plan *plan;
    size_t cells, resets, searches, searches_of_first;
    bool spoilt;
    size_t by_kind[TASK_KIND_COUNT];
};

static struct matrix *corpus_of(struct world world)
{
    struct matrix *matrix = matrix_new(world.arena);
    size_t count = world.truth->mutants.count;
    char *source = memset(ARENA_ARRAY(world.arena, char, count + 1), '\n', count);
    uint32_t file = matrix_add_file(matrix, "lib.py");
    matrix->files.items[file].content = (struct bytes){ source, count };
    for (uint32_t m = 0; m < count; m++) {
        struct edit edit = { .line = m + 1,
                             .start = m,
                             .end = m,
                             .site_first = m + 1,
                             .site_last = m + 1,
                             .unit_end = m >= world.loading };
        struct mutant mutant = { .id = world.truth->mutants.items[m].id };
        if (ids_contain(world.corpus, m)) {
            LIST_PUSH(world.arena, &mutant.edits, edit);
            matrix_add_mutant(matrix, mutant);
        } else {
            LIST_PUSH(world.arena, &matrix->left_out, edit);
        }
    }
    matrix->run = (struct run_facts){ .runner = "fake",
                                      .timed = true,
                                      .left_out = matrix->left_out.count > 0 };
    return matrix;
}

static struct bytes finish(struct arena *arena, struct buffer *events)
{
    size_t size = events->size;
    return (struct bytes){ buffer_finish(events, arena), size };
}

static struct simulation begin(struct world world, struct plan_goal goal)
{
    struct matrix *matrix = corpus_of(world);
    struct buffer packed = { 0 };
    for (size_t t = 0; t < world.truth->tests.count; t++) {
        struct event event = { .kind = EVENT_TEST,
                               .test = world.truth->tests.items[t].id,
                               .file = "test.py",
                               .name = "lib" };
        event_pack(&packed, &event);
        event_pack(&packed, &(struct event){ .kind = EVENT_RESULT,
                                             .test = event.test,
                                             .outcome = OUTCOME_PASS,
                                             .ms = TEST_MS + (t ? 0 : world.first_extra_ms) });
    }
    if (world.spoilers.count)
        event_pack(&packed, &(struct event){ .kind = EVENT_SERVER });
    struct bytes events = finish(world.arena, &packed);
    struct abilities can = { .isolate = true,
                             .time = true,
                             .trace_files = true,
                             .trace_lines = true,
                             .trace_suite = true,
                             .shortcuts = true,
                             .searches = world.searches };
    goal.switched = bitset_new(world.arena, matrix->mutants.count);
    goal.repeats = 3;
    goal.jobs = 1;
    struct clean *clean = clean_new(matrix, can, goal.switched, events);
    clean_take_first(clean, events, TEST_MS * (double)matrix->tests.count + world.first_extra_ms);
    return (struct simulation){ .world = world, .matrix = matrix, .plan = plan_new(clean, goal) };
}

static void trace(const struct world *world, uint32_t t, struct buffer *packed)
{
    for (uint32_t line = 1; line <= world->truth->mutants.count; line++)
        if (row_outcome(&world->truth->mutants.items[line - 1].row, t) != OUTCOME_UNREACHED)
            event_pack(packed, &(struct event){ .kind = EVENT_LINES,
                                                .test = world->truth->tests.items[t].id,
                                                .file = "lib.py",
                                                .in_setup = line <= world->fixture_lines,
                                                .numbers = { &line, 1, 1 } });
}

static void meet_state(struct simulation *simulation, struct task *task)
{
    for (size_t i = 0; simulation->spoilt && i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        if (!ids_contain(simulation->world.fragile, t))
            continue;
        bool on_clean = task->kind < TASK_CELLS || ids_contain(task->controls, t);
        task->results[i].outcome = OUTCOME_FAIL;
        task->results[i].control = on_clean ? OUTCOME_FAIL : OUTCOME_UNKNOWN;
        if (on_clean)
            LIST_PUSH(simulation->world.arena, &task->failing, t);
    }
    simulation->spoilt |=
        task_is_on_mutant(task) && ids_contain(simulation->world.spoilers, task->mutant);
}

static void answer(struct simulation *simulation, struct task *task)
{
    const struct world *world = &simulation->world;
    struct buffer packed = { 0 };
    task->results = ARENA_ARRAY(world->arena, struct result, task->tests.count);
    for (size_t i = 0; i < task->tests.count; i++) {
        uint32_t t = task->tests.items[i];
        enum outcome outcome = OUTCOME_PASS;
        if (task->kind >= TASK_CELLS)
            outcome =
                row_outcome(&world->truth->mutants.items[world->corpus.items[task->mutant]].row, t);
        else if (task->trace)
            trace(world, t, &packed);
        task->results[i] =
            (struct result){ .outcome = outcome == OUTCOME_UNREACHED ? OUTCOME_PASS : outcome,
                             .ms = TEST_MS,
                             .given = true,
                             .alone = !task->search,
                             .searched = task->search,
                             .control = OUTCOME_PASS };
    }
    meet_state(simulation, task);
    task->events = finish(world->arena, &packed);
    task->spent_ms = 1 + TEST_MS * (double)task->tests.count +
                     (ids_contain(task->tests, 0) ? world->first_extra_ms : 0);
    simulation->cells += task->kind == TASK_CELLS ? task->tests.count : 0;
    simulation->searches += task->search;
    simulation->searches_of_first += task->search && !*task->tests.items;
    simulation->by_kind[task->kind]++;
}

/* Goes on for that many tasks at most. Returns whether the plan is done. */
static bool advance(struct simulation *simulation, size_t tasks)
{
    enum plan_answer next = PLAN_TASK;
    for (struct task task; tasks && (next = plan_next(simulation->plan, 0, simulation->world.arena,
                                                      &task)) != PLAN_DONE;) {
        assert_true(next == PLAN_TASK || next == PLAN_REUSE || next == PLAN_RESET);
        simulation->resets += next == PLAN_RESET;
        simulation->spoilt &= next != PLAN_RESET;
        if (next != PLAN_TASK) {
            plan_resume(simulation->plan, 0);
            continue;
        }
        answer(simulation, &task);
        plan_record(simulation->plan, &task);
        tasks--;
    }
    plan_sum_up(simulation->plan);
    return next == PLAN_DONE;
}

static struct simulation run(struct world world, struct plan_goal goal)
{
    struct simulation simulation = begin(world, goal);
    assert_true(advance(&simulation, SIZE_MAX));
    return simulation;
}

static struct world world_of(struct arena *arena, const struct matrix *truth)
{
    return (struct world){ .arena = arena,
                           .truth = truth,
                           .corpus = ids_up_to(arena, truth->mutants.count) };
}

static struct ranking *rank(const struct simulation *simulation)
{
    return ranking_new(simulation->world.arena, simulation->matrix, 2000, RANK_BY_RATE);
}

static const char *verdict_of(const struct simulation *simulation, uint32_t t)
{
    struct judgement judgement = rank(simulation)->ranks[t].judgement;
    return judgement.reason ? judgement.reason : verdict_name(judgement.verdict);
}

/* Returns how many tests the part condemns. */
static size_t check_claims(const struct simulation *part, const struct simulation *whole)
{
    const struct ranking *some = rank(part), *all = rank(whole);
    for (uint32_t t = 0; t < part->matrix->tests.count; t++) {
        const struct test_rank *a = &some->ranks[t], *b = &all->ranks[t];
        if (a->judgement.verdict != VERDICT_UNMEASURED)
            assert_int_equal(a->judgement.verdict, b->judgement.verdict);
        assert_true(a->evidence.kills <= b->evidence.kills &&
                    a->evidence.unique <= b->evidence.unique);
        if (a->covered_by != NOT_FOUND)
            assert_true(ids_within(all->catches.by_test[t], all->catches.by_test[a->covered_by]));
    }
    struct ids half = ids_up_to(part->world.arena, part->matrix->tests.count / 2);
    const struct proof *partial = proof_new(part->world.arena, part->matrix, half);
    const struct proof *proof = proof_new(part->world.arena, whole->matrix, half);
    for (uint32_t m = 0; m < part->matrix->mutants.count; m++) {
        uint32_t same = part->world.corpus.items[m];
        if (some->catches.status[m] != STATUS_UNKNOWN)
            assert_int_equal(some->catches.status[m], all->catches.status[same]);
        if (partial->rows.items[m].finding != FINDING_UNKNOWN)
            assert_int_equal(partial->rows.items[m].finding, proof->rows.items[same].finding);
    }
    return some->verdict_counts[VERDICT_TAUTOLOGY];
}

static void test_the_whole_run_gives_the_table_of_answers(void **state)
{
    struct rng rng = { 1 };
    for (int round = 0; round < 40; round++) {
        struct world world = world_of(*state, matrix_at_random(*state, &rng, 6, 12, "---...EF"));
        world.searches = round % 2;
        struct simulation whole =
            run(world, (struct plan_goal){ .seed = rng_next(&rng), .audit_cells = 4 });
        assert_true(whole.matrix->run.finished);
        assert_int_equal(whole.matrix->run.audit_disagreed, 0);
        for (uint32_t m = 0; m < world.corpus.count; m++)
            assert_string_equal(row_letters(*state, whole.matrix, m),
                                row_letters(*state, world.truth, m));
    }
}

static void test_state_that_a_mutant_leaves_changes_no_cell(void **state)
{
    struct rng rng = { 8 };
    size_t resets = 0;
    for (int round = 0; round < 200; round++) {
        struct world world = world_of(*state, matrix_at_random(*state, &rng, 6, 30, "--....EF"));
        ids_insert(*state, &world.spoilers, rng_below(&rng, 30));
        for (int i = 0; i <= round % 3; i++)
            ids_insert(*state, &world.fragile, rng_below(&rng, 6));
        struct simulation whole =
            run(world, (struct plan_goal){ .seed = rng_next(&rng), .audit_cells = 4 });
        resets += whole.resets;
        for (uint32_t m = 0; m < world.corpus.count; m++)
            for (uint32_t t = 0; t < 6 && !ids_contain(world.spoilers, m); t++) {
                enum outcome found = row_outcome(&whole.matrix->mutants.items[m].row, t),
                             truth = row_outcome(&world.truth->mutants.items[m].row, t);
                if (found != truth && (found != OUTCOME_PASS || truth != OUTCOME_UNREACHED))
                    fail_msg("round %d: test %u has %s on mutant %u", round, t, outcome_name(found),
                             m);
            }
    }
    assert_true(resets > 100);
}

static void test_no_claim_on_a_part_contradicts_the_whole(void **state)
{
    struct rng rng = { 2 };
    size_t condemned = 0;
    for (int round = 0; round < 120; round++) {
        struct world world =
            world_of(*state, matrix_at_random(*state, &rng, 6, 10, "---------.....EEF"));
        struct simulation whole = run(world, (struct plan_goal){ 0 });
        world.searches = round % 2;
        for (int dropped = 0; dropped < round % 3; dropped++)
            ids_remove(&world.corpus, rng_below(&rng, 10));
        struct simulation part =
            begin(world, (struct plan_goal){ .seed = rng_next(&rng), .quick = round % 4 > 1 });
        while (!advance(&part, 1 + rng_below(&rng, 3)))
            condemned += part.matrix->run.finished ? 0 : check_claims(&part, &whole);
        check_claims(&part, &whole);
    }
    assert_true(condemned > 100);
}

static void test_a_fixture_is_no_evidence(void **state)
{
    struct world world = world_of(*state, matrix_from(*state, ".. .. F- -F"));
    world.fixture_lines = 2;
    ids_remove(&world.corpus, 3);
    struct simulation sampled = run(world, (struct plan_goal){ 0 });
    assert_string_equal(verdict_of(&sampled, 0), "KEEP");
    assert_string_equal(verdict_of(&sampled, 1), "thin-evidence");
}

static void test_quick_gives_each_test_a_verdict_from_few_cells(void **state)
{
    struct rng rng = { 3 };
    struct matrix *truth = matrix_at_random(*state, &rng, 200, 400, "------..FF");
    for (uint32_t m = 0; m < truth->mutants.count; m++)
        row_set(*state, &truth->mutants.items[m].row, 0, m < 8 ? OUTCOME_PASS : OUTCOME_UNREACHED,
                true);
    struct simulation quick =
        run(world_of(*state, truth), (struct plan_goal){ .quick = true, .audit_cells = -1 });
    const struct ranking *ranking = rank(&quick);
    assert_int_equal(ranking->verdict_counts[VERDICT_KEEP], 199);
    assert_int_equal(ranking->ranks[0].judgement.verdict, VERDICT_TAUTOLOGY);
    assert_true(strings_contain(ranking->ranks[0].notes, "estimated"));
    assert_true(quick.cells < QUICK_SUITE_TIMES * 200 && !quick.matrix->run.finished);
    assert_true(quick.matrix->run.audited > 0);
}

/* Left UNMEASURED, it would hold half of the suite's time in every gate. */
static void test_a_slow_test_does_not_wait_for_the_hard_ones(void **state)
{
    struct rng rng = { 3 };
    struct matrix *truth = matrix_at_random(*state, &rng, 200, 400, "------.........F");
    for (uint32_t m = 0; m < truth->mutants.count; m++)
        row_set(*state, &truth->mutants.items[m].row, 0, OUTCOME_FAIL, true);
    struct world world = world_of(*state, truth);
    world.first_extra_ms = 200 * TEST_MS;
    for (int searches = 0; searches <= 1; searches++) {
        world.searches = searches;
        struct simulation quick = begin(world, (struct plan_goal){ .quick = true });
        assert_false(advance(&quick, 200));
        /* Where a miss is dear, the easy ones go first. */
        if (!searches)
            assert_string_equal(verdict_of(&quick, 0), "incomplete");
        assert_false(advance(&quick, 300));
        assert_string_equal(verdict_of(&quick, 0), "DEFER");
        assert_in_range(rank(&quick)->verdict_counts[VERDICT_UNMEASURED], 20, 199);
    }
}

/* Its search and the control would take a large part of the whole matrix's time. */
static void test_a_whole_run_leaves_a_very_slow_test_to_the_rows(void **state)
{
    struct rng rng = { 3 };
    struct matrix *truth = matrix_at_random(*state, &rng, 200, 400, "------..FF");
    for (uint32_t m = 0; m < truth->mutants.count; m++)
        row_set(*state, &truth->mutants.items[m].row, 0, m ? OUTCOME_UNREACHED : OUTCOME_FAIL,
                true);
    struct world world = world_of(*state, truth);
    world.first_extra_ms = 200 * TEST_MS;
    world.searches = true;
    struct simulation whole = run(world, (struct plan_goal){ 0 });
    assert_true(whole.searches > 0);
    assert_int_equal(whole.searches_of_first, 0);
    assert_string_equal(verdict_of(&whole, 0), "DEFER");
}

/* The first guess is that a mutant which needs a load is seldom killed. Here each one is. */
static void test_a_kind_of_cell_that_pays_goes_first(void **state)
{
    enum { TESTS = 200, EACH = 30, LOADING = TESTS / 2 };
    struct rng rng = { 3 };
    struct matrix *truth = matrix_at_random(*state, &rng, TESTS, TESTS * EACH, "-");
    for (uint32_t m = 0; m < truth->mutants.count; m++)
        row_set(*state, &truth->mutants.items[m].row, m / EACH,
                m / EACH < LOADING || !rng_below(&rng, EACH) ? OUTCOME_FAIL : OUTCOME_PASS, true);
    struct world world = world_of(*state, truth);
    world.searches = true;
    world.loading = LOADING * EACH;
    struct simulation quick = begin(world, (struct plan_goal){ .quick = true });
    assert_false(advance(&quick, 600));
    size_t judged = 0;
    for (uint32_t t = 0; t < LOADING; t++)
        judged += text_equal(verdict_of(&quick, t), "KEEP");
    assert_in_range(judged, LOADING * 9 / 10, LOADING);
}

static void test_the_audit_has_its_share_before_the_end(void **state)
{
    struct rng rng = { 4 };
    struct simulation plain =
        begin(world_of(*state, matrix_at_random(*state, &rng, 50, 300, "-.F")),
              (struct plan_goal){ .audit_cells = -1 });
    assert_false(advance(&plain, 60));
    assert_true(plain.by_kind[TASK_AUDIT] > 0);
}

static void test_quick_counts_what_came_before_it_and_audits_all_that_was_asked(void **state)
{
    struct rng rng = { 5 };
    struct matrix *truth = matrix_at_random(*state, &rng, 400, 300, "--...............F");
    struct simulation whole = run(world_of(*state, truth), (struct plan_goal){ .quick = true });
    struct plan_goal late = { .quick = true, .spent_ms = 2 * 400 * TEST_MS };
    assert_in_range(run(world_of(*state, truth), late).cells, 1, whole.cells - 1);
    struct plan_goal built = { .quick = true, .own_command_ms = 2 * 400 * TEST_MS };
    assert_true(run(world_of(*state, truth), built).cells > whole.cells);
    struct plan_goal slow_build = { .quick = true, .spent_ms = 1e6, .prepare_ms = 1e6 };
    assert_true(run(world_of(*state, truth), slow_build).cells >= whole.cells);
    struct plan_goal dear_audit = { .quick = true, .audit_cells = -1, .build_ms = 1e6 };
    assert_int_equal(run(world_of(*state, truth), dear_audit).by_kind[TASK_AUDIT], 0);
    late.audit_cells = 300;
    struct simulation audited = run(world_of(*state, truth), late);
    assert_int_equal(audited.matrix->run.audited, 300);
    assert_false(audited.matrix->run.finished);
}

static size_t cells_with_cpu(struct world world, double cpu_share, double cpu_ms)
{
    struct simulation quick =
        begin(world, (struct plan_goal){ .quick = true, .cpu_share = cpu_share });
    while (!advance(&quick, 10))
        plan_note_cpu(quick.plan, cpu_ms);
    return quick.cells;
}

static void test_quick_gets_back_some_of_the_time_that_it_waited(void **state)
{
    struct rng rng = { 5 };
    struct matrix *truth = matrix_at_random(*state, &rng, 400, 300, "--...............F");
    size_t by_clock = cells_with_cpu(world_of(*state, truth), 0, 0);
    assert_int_equal(cells_with_cpu(world_of(*state, truth), 1, 1e9), by_clock);
    assert_in_range(cells_with_cpu(world_of(*state, truth), 1, 0), by_clock + 1, by_clock * 5 / 4);
}

/* A few mutants are killed by all, and the planner soon chooses only those. */
static void test_estimates_are_not_flattered_by_the_chosen_cells(void **state)
{
    struct rng rng = { 5 };
    double estimated = 0, kills = 0, within = 0, tests = 0;
    for (int round = 0; round < 60; round++) {
        struct matrix *truth = matrix_at_random(*state, &rng, 60, 200, "-----.........F");
        for (uint32_t cell = 0; cell < 5 * 60; cell++)
            row_set(*state, &truth->mutants.items[cell / 60].row, cell % 60, OUTCOME_FAIL, true);
        struct simulation quick =
            run(world_of(*state, truth),
                (struct plan_goal){ .quick = true, .limit_ms = 1e9, .seed = rng_next(&rng) });
        const struct ranking *some = rank(&quick),
                             *all = ranking_new(*state, truth, 2000, RANK_BY_RATE);
        for (size_t t = 0; t < truth->tests.count; t++, tests++) {
            struct kills_estimate estimate = some->ranks[t].estimate;
            double real = all->ranks[t].evidence.kills;
            assert_true(some->ranks[t].estimated);
            estimated += estimate.kills;
            kills += real;
            within += estimate.low <= real && real <= estimate.high;
        }
    }
    assert_true(fabs(estimated / kills - 1) < 0.25);
    assert_true(within / tests > 0.9);
}

/* A stop leaves most tests with a chosen kill and no draw. */
static void test_estimates_are_not_flattered_by_an_early_stop(void **state)
{
    struct rng rng = { 7 };
    double drawn = 0, drawn_kills = 0;
    for (int round = 0; round < 200; round++) {
        struct matrix *truth = matrix_at_random(*state, &rng, 60, 8, "...F");
        struct simulation quick =
            begin(world_of(*state, truth),
                  (struct plan_goal){ .quick = true, .limit_ms = 1e9, .seed = rng_next(&rng) });
        advance(&quick, 100);
        const struct matrix *matrix = rank(&quick)->matrix;
        for (size_t t = 0; t < matrix->tests.count; t++) {
            drawn += matrix->tests.items[t].drawn;
            drawn_kills += matrix->tests.items[t].drawn_kills;
        }
    }
    assert_true(drawn > 1000 && fabs(drawn_kills / drawn - 0.25) < 0.03);
}

/* Some mutants have one test and some have many, of which few or most catch them. */
static struct matrix *uneven_matrix(struct arena *arena, struct rng *rng)
{
    struct matrix *truth = matrix_at_random(arena, rng, 150, 300, "-");
    for (size_t m = 0; m < truth->mutants.count; m++) {
        uint32_t executors = 1 << rng_below(rng, 7), catching = rng_below(rng, 11);
        for (uint32_t i = 0; i < executors; i++)
            row_set(arena, &truth->mutants.items[m].row, rng_below(rng, 150),
                    rng_below(rng, 10) < catching ? OUTCOME_FAIL : OUTCOME_PASS, true);
    }
    return truth;
}

/* Of the drawn mutants that the suite truly catches, by a list that was chosen without them. */
static double caught_unseen(struct arena *arena, const struct simulation *quick,
                            const struct selector *selector, const struct goal *goal)
{
    bool *drawn = ARENA_ARRAY(arena, bool, quick->matrix->mutants.count);
    for (size_t m = 0; m < quick->matrix->mutants.count; m++)
        drawn[m] = quick->matrix->mutants.items[m].drawn;
    const struct proof *proof =
        proof_new(arena, quick->world.truth, select_tests(arena, selector, goal, drawn).tests);
    double kept = 0, caught = 0;
    for (size_t m = 0; m < proof->rows.count; m++) {
        kept += drawn[m] && proof->rows.items[m].kept;
        caught += drawn[m] && proof->rows.items[m].full;
    }
    return kept / caught;
}

static void test_a_quick_run_estimates_what_its_gate_catches(void **state)
{
    enum { ROUNDS = 20 };
    struct rng rng = { 9 };
    double error = 0, within = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct world world = world_of(*state, uneven_matrix(*state, &rng));
        world.searches = round % 2;
        struct simulation quick =
            run(world, (struct plan_goal){ .quick = true, .seed = rng_next(&rng) });
        struct goal goal = { .aim = AIM_COUNT, .limit = 30 };
        struct selector *selector = selector_new(*state, quick.matrix, &rank(&quick)->catches);
        struct gate_estimate estimate = estimate_gate(selector, &goal);
        double real = caught_unseen(*state, &quick, selector, &goal);
        assert_true(estimate.mutants >= 20 && real < 0.9);
        error += (estimate.share - real) / ROUNDS;
        within += estimate.range.low <= real && real <= estimate.range.high;
    }
    assert_true(-0.06 < error && error < 0.01);
    assert_true(within >= 0.8 * ROUNDS);
}

static void test_a_quick_proof_finds_what_the_whole_matrix_does_from_fewer_cells(void **state)
{
    struct rng rng = { 6 };
    size_t quick_cells = 0, all_cells = 0, found[FINDING_COUNT] = { 0 };
    for (int round = 0; round < 20; round++) {
        struct world world = world_of(
            *state, matrix_at_random(*state, &rng, 16, 30, round % 2 ? "-..F" : "-----......F"));
        struct ids keep = ids_up_to(*state, 5);
        struct simulation whole = run(world, (struct plan_goal){ 0 });
        struct simulation quick = run(world, (struct plan_goal){ .quick = true, .keep = &keep });
        const struct proof *expected = proof_new(*state, whole.matrix, keep),
                           *proof = proof_new(*state, quick.matrix, keep);
        for (size_t m = 0; m < expected->rows.count; m++) {
            assert_int_equal(proof->rows.items[m].finding, expected->rows.items[m].finding);
            found[proof->rows.items[m].finding]++;
        }
        quick_cells += quick.cells;
        all_cells += whole.cells;
    }
    assert_true(found[FINDING_KEPT] && found[FINDING_LOST] && found[FINDING_GAP]);
    assert_true(quick_cells * 3 < all_cells * 2);
}

/* The run may end at any moment, so the wrong cell must be gone before anything else runs. */
static void test_a_cell_that_the_audit_contradicts_is_unknown_at_once(void **state)
{
    struct simulation plain =
        begin(world_of(*state, matrix_from(*state, "FFF")), (struct plan_goal){ .audit_cells = 1 });
    struct task task = { 0 };
    while (task.kind != TASK_AUDIT) {
        enum plan_answer next = plan_next(plain.plan, 0, *state, &task);
        assert_int_not_equal(next, PLAN_DONE);
        if (next == PLAN_REUSE) {
            plan_resume(plain.plan, 0);
            continue;
        }
        answer(&plain, &task);
        task.results->outcome = task.kind == TASK_AUDIT ? OUTCOME_PASS : task.results->outcome;
        plan_take_unsaved(*state, plain.plan);
        plan_record(plain.plan, &task);
    }
    assert_string_equal(row_letters(*state, plain.matrix, 0), "???");
    assert_int_equal(plan_take_unsaved(*state, plain.plan).count, 1);
    assert_int_equal(plan_take_warnings(plain.plan).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_the_whole_run_gives_the_table_of_answers),
        ARENA_TEST(test_state_that_a_mutant_leaves_changes_no_cell),
        ARENA_TEST(test_no_claim_on_a_part_contradicts_the_whole),
        ARENA_TEST(test_a_fixture_is_no_evidence),
        ARENA_TEST(test_quick_gives_each_test_a_verdict_from_few_cells),
        ARENA_TEST(test_a_slow_test_does_not_wait_for_the_hard_ones),
        ARENA_TEST(test_a_whole_run_leaves_a_very_slow_test_to_the_rows),
        ARENA_TEST(test_a_kind_of_cell_that_pays_goes_first),
        ARENA_TEST(test_the_audit_has_its_share_before_the_end),
        ARENA_TEST(test_quick_counts_what_came_before_it_and_audits_all_that_was_asked),
        ARENA_TEST(test_quick_gets_back_some_of_the_time_that_it_waited),
        ARENA_TEST(test_estimates_are_not_flattered_by_the_chosen_cells),
        ARENA_TEST(test_estimates_are_not_flattered_by_an_early_stop),
        ARENA_TEST(test_a_quick_run_estimates_what_its_gate_catches),
        ARENA_TEST(test_a_quick_proof_finds_what_the_whole_matrix_does_from_fewer_cells),
        ARENA_TEST(test_a_cell_that_the_audit_contradicts_is_unknown_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
