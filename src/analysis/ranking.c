#include "analysis/ranking.h"

#include <math.h>
#include <string.h>

bool ranking_is_decided(const struct ranking *ranking, const struct row *row)
{
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.items[i].outcome == OUTCOME_UNKNOWN &&
            ranking->catches.votes[row->cells.items[i].test])
            return false;
    return row->complete;
}

static void count_cells(struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    uint32_t open_rows = 0;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection)
            continue;
        /* Every test is unknown in an open row; those that do have a result are taken off. */
        uint32_t open = !mutant->row.complete;
        bool sole =
            ranking->catches.by_mutant[m].count == 1 && ranking_is_decided(ranking, &mutant->row);
        open_rows += open;
        for (size_t i = 0; open && i < mutant->row.passed.count; i++)
            ranking->ranks[mutant->row.passed.items[i]].evidence.unknown--;
        for (size_t i = 0; i < mutant->reached.count; i++)
            ranking->ranks[mutant->reached.items[i]].evidence.reached++;
        for (size_t i = 0; i < mutant->row.cells.count; i++) {
            struct cell cell = mutant->row.cells.items[i];
            struct evidence *evidence = &ranking->ranks[cell.test].evidence;
            evidence->unknown += (uint32_t)(cell.outcome == OUTCOME_UNKNOWN) - open;
            evidence->no_result += cell.outcome == OUTCOME_UNKNOWN && !mutant->row.cut;
            if (!ranking->catches.votes[cell.test] || !outcome_catches(cell.outcome))
                continue;
            bool kills = outcome_kills(cell.outcome, mutant);
            evidence->catches++;
            evidence->kills += kills;
            evidence->timeout_kills += kills && cell.outcome == OUTCOME_TIMEOUT;
            evidence->unique += sole;
        }
    }
    for (size_t t = 0; t < matrix->tests.count; t++)
        ranking->ranks[t].evidence.unknown += open_rows;
}

static void count_loaded(struct arena *arena, struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    uint32_t *edits = ARENA_ARRAY(arena, uint32_t, matrix->files.count);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        for (size_t i = 0; !mutant->rejection && i < mutant->edits.count; i++)
            edits[mutant->edits.items[i].file]++;
    }
    for (size_t t = 0; t < matrix->tests.count; t++)
        for (size_t i = 0; i < matrix->tests.items[t].files.count; i++)
            ranking->ranks[t].evidence.loaded += edits[matrix->tests.items[t].files.items[i]];
}

/* Another catcher that has unknown cells, or missed mutants that were left out, may yet kill. */
static void count_not_covered_by_killers(struct ranking *ranking)
{
    const struct matrix *matrix = ranking->matrix;
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        struct ids catchers = ranking->catches.by_mutant[m];
        bool covered = false;
        size_t may_kill = 0;
        for (size_t i = 0; i < catchers.count && !covered; i++) {
            struct evidence evidence = ranking->ranks[catchers.items[i]].evidence;
            covered = evidence.kills > 0;
            may_kill += evidence.unknown || matrix->run.left_out;
        }
        bool decided = !covered && ranking_is_decided(ranking, &matrix->mutants.items[m].row);
        for (size_t i = 0; i < catchers.count && !covered; i++) {
            struct evidence *evidence = &ranking->ranks[catchers.items[i]].evidence;
            bool certain = decided && may_kill == (evidence->unknown || matrix->run.left_out);
            ++*(certain ? &evidence->not_covered_by_killers : &evidence->not_yet_covered);
        }
    }
}

/* Of two tests that are alike in catches and cost only one is redundant, or both might be cut. */
static bool may_cover(const struct ranking *ranking, uint32_t other, uint32_t test)
{
    const struct test *a = &ranking->matrix->tests.items[other];
    const struct test *b = &ranking->matrix->tests.items[test];
    int dearer = COMPARE(test_floored_cost_ms(a), test_floored_cost_ms(b));
    struct evidence of_other = ranking->ranks[other].evidence;
    struct evidence of_test = ranking->ranks[test].evidence;
    if (dearer > 0 || of_other.catches < of_test.catches || (of_test.kills && !of_other.kills))
        return false;
    if (dearer < 0 || of_other.catches > of_test.catches)
        return true;
    return of_other.kills != of_test.kills ? of_other.kills > of_test.kills
                                           : strcmp(a->id, b->id) < 0;
}

bool ranking_knows_all_catches(const struct ranking *ranking, uint32_t test)
{
    return !ranking->ranks[test].evidence.unknown && !ranking->matrix->run.left_out;
}

static uint32_t find_cover(const struct ranking *ranking, uint32_t test)
{
    struct ids caught = ranking->catches.by_test[test];
    if (!caught.count || !ranking_knows_all_catches(ranking, test))
        return NOT_FOUND;
    /* Whoever covers the test also catches its two rarest mutants, which rules most out early. */
    struct ids rarest = ranking->catches.by_mutant[caught.items[0]], second = rarest;
    for (size_t i = 1; i < caught.count; i++) {
        struct ids catchers = ranking->catches.by_mutant[caught.items[i]];
        if (catchers.count < rarest.count) {
            second = rarest;
            rarest = catchers;
        } else if (i == 1 || catchers.count < second.count) {
            second = catchers;
        }
    }
    for (size_t i = 0; i < rarest.count; i++) {
        uint32_t other = rarest.items[i];
        if (ids_contain(second, other) && may_cover(ranking, other, test) &&
            ids_within(caught, ranking->catches.by_test[other]))
            return other;
    }
    return NOT_FOUND;
}

double test_rank_kills(const struct test_rank *ranked)
{
    return ranked->estimated && !isnan(ranked->estimate.kills) ? ranked->estimate.kills
                                                               : ranked->evidence.kills;
}

static void judge(struct arena *arena, struct ranking *ranking, uint32_t t, size_t sound_mutants)
{
    const struct test *test = &ranking->matrix->tests.items[t];
    struct test_rank *ranked = &ranking->ranks[t];
    struct evidence evidence = ranked->evidence;
    const struct run_facts *run = &ranking->matrix->run;
    ranked->judgement = verdict_for(test, evidence, run, ranking->budget_ms);
    enum verdict verdict = ranked->judgement.verdict;
    if (verdict == VERDICT_TAUTOLOGY)
        ranked->estimate.low = ranked->estimate.kills = 0;
    else if (verdict > VERDICT_DEFER)
        ranked->estimate.kills = NAN;
    ranked->estimated =
        verdict <= VERDICT_TAUTOLOGY && ((evidence.unknown && matrix_is_partial(ranking->matrix)) ||
                                         (verdict == VERDICT_TAUTOLOGY && run->left_out));
    ranked->rate =
        isnan(test->cost_ms) ? NAN : test_rank_kills(ranked) * 1e3 / test_floored_cost_ms(test);
    ranked->covered_by = find_cover(ranking, t);

    ranking->verdict_counts[verdict]++;
    size_t tried = test->traced        ? evidence.reached
                   : test->files_known ? evidence.loaded
                                       : sound_mutants;
    if (verdict == VERDICT_TAUTOLOGY && tried < THIN_EVIDENCE_MUTANTS)
        LIST_PUSH(arena, &ranked->notes, "thin-evidence");
    if (verdict == VERDICT_TAUTOLOGY && ranked->estimated)
        LIST_PUSH(arena, &ranked->notes, "estimated");
    if (!evidence.unknown && evidence.kills && evidence.kills == evidence.timeout_kills)
        LIST_PUSH(arena, &ranked->notes, "timeout-only");
    if (verdict <= VERDICT_DEFER && ranked->covered_by != NOT_FOUND)
        LIST_PUSH(arena, &ranked->notes, "redundant");
}

struct entry {
    uint32_t test;
    bool keep;
    double score, rate;
    const char *id;
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->keep != b->keep)
        return COMPARE(b->keep, a->keep);
    if (a->score != b->score)
        return COMPARE(b->score, a->score);
    return a->rate != b->rate ? COMPARE(b->rate, a->rate) : strcmp(a->id, b->id);
}

static uint32_t count_new(struct ids caught, struct bitset seen)
{
    uint32_t count = 0;
    for (size_t i = 0; i < caught.count; i++)
        count += !bitset_has(seen, caught.items[i]);
    return count;
}

static void sift_down(struct entry *heap, size_t count)
{
    for (size_t at = 0, child; (child = at * 2 + 1) < count; at = child) {
        if (child + 1 < count && compare_entries(&heap[child + 1], &heap[child]) < 0)
            child++;
        if (compare_entries(&heap[at], &heap[child]) <= 0)
            return;
        struct entry parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Each next test is the one that adds most catches per second. A score can only fall, so the best
 * is known once the top of the heap keeps its score. A sorted list is a heap already. */
static void order_by_added(struct arena *arena, struct ranking *ranking, struct entry *heap)
{
    struct bitset seen = bitset_new(arena, ranking->matrix->mutants.count);
    for (size_t left = ranking->order.count, placed = 0; left; sift_down(heap, left)) {
        struct ids caught = ranking->catches.by_test[heap->test];
        double score = count_new(caught, seen) /
                       test_floored_cost_ms(&ranking->matrix->tests.items[heap->test]);
        if (score < heap->score) {
            heap->score = score;
            continue;
        }
        bitset_add_all(seen, caught);
        ranking->order.items[placed++] = heap->test;
        *heap = heap[--left];
    }
}

static void order_tests(struct arena *arena, struct ranking *ranking, enum rank_key key)
{
    size_t count = ranking->matrix->tests.count;
    struct entry *entries = ARENA_ARRAY(arena, struct entry, count);
    for (uint32_t t = 0; t < count; t++) {
        const struct test *test = &ranking->matrix->tests.items[t];
        struct evidence evidence = ranking->ranks[t].evidence;
        double cost_ms = test_floored_cost_ms(test), kills = test_rank_kills(&ranking->ranks[t]);
        double rate = kills / cost_ms;
        const double scores[] = { [RANK_BY_RATE] = rate,
                                  [RANK_BY_KILLS] = kills,
                                  [RANK_BY_UNIQUE] = evidence.unique,
                                  [RANK_BY_ADDED] = evidence.catches / cost_ms };
        bool keep = ranking->ranks[t].judgement.verdict == VERDICT_KEEP;
        entries[t] = (struct entry){ t, keep, scores[key], rate, test->id };
    }
    sort_items(entries, count, sizeof *entries, compare_entries);
    ranking->order = ids_up_to(arena, count);
    for (size_t i = 0; i < count; i++)
        ranking->order.items[i] = entries[i].test;
    if (key == RANK_BY_ADDED)
        order_by_added(arena, ranking, entries);

    struct bitset seen = bitset_new(arena, ranking->matrix->mutants.count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t t = ranking->order.items[i];
        ranking->ranks[t].rank = i + 1;
        ranking->ranks[t].added = count_new(ranking->catches.by_test[t], seen);
        bitset_add_all(seen, ranking->catches.by_test[t]);
    }
}

struct ranking *ranking_new(struct arena *arena, const struct matrix *matrix, double budget_ms,
                            enum rank_key key)
{
    struct ranking *ranking = ARENA_NEW(arena, struct ranking);
    ranking->matrix = matrix;
    ranking->budget_ms = budget_ms;
    ranking->tells_kills = outcomes_tell_kills(matrix);
    ranking->catches = catches_index(arena, matrix);
    ranking->ranks = ARENA_ARRAY(arena, struct test_rank, matrix->tests.count);
    count_cells(ranking);
    count_loaded(arena, ranking);
    count_not_covered_by_killers(ranking);
    size_t sound = catches_sound_mutants(&ranking->catches);
    const struct kills_estimate *estimates = estimate_kills(arena, matrix);
    for (uint32_t t = 0; t < matrix->tests.count; t++) {
        ranking->ranks[t].estimate = estimates[t];
        judge(arena, ranking, t, sound);
    }
    order_tests(arena, ranking, key);
    return ranking;
}

struct ids ranking_kills_of(struct arena *arena, const struct ranking *ranking, uint32_t test)
{
    struct ids caught = ranking->catches.by_test[test], kills = { 0 };
    for (size_t i = 0; i < caught.count; i++) {
        const struct mutant *mutant = &ranking->matrix->mutants.items[caught.items[i]];
        if (outcome_kills(row_outcome(&mutant->row, test), mutant))
            LIST_PUSH(arena, &kills, caught.items[i]);
    }
    return kills;
}
