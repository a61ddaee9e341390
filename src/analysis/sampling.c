#include "analysis/sampling.h"

#include <math.h>

#include "base/rng.h"

#define Z_95 1.96
/* A test has few draws, so the share of its file counts as this many more, and in a file's share
 * that of the whole suite counts as this many. */
#define FILE_DRAWS 4
#define SUITE_DRAWS 10

/* An estimate from fewer mutants says next to nothing. */
enum { FEWEST_DRAWN = 10 };

struct range share_range(double hits, double tries)
{
    if (!tries)
        return (struct range){ 0, 1 };
    double z2 = Z_95 * Z_95, centre = (hits + z2 / 2) / (tries + z2);
    double half = Z_95 * sqrt(hits * (tries - hits) / tries + z2 / 4) / (tries + z2);
    return (struct range){ hits ? centre - half : 0, hits < tries ? centre + half : 1 };
}

struct draws {
    double cells, kills;
};

/* A test's cells on mutants that are not blunt. */
struct counts {
    double executed, executed_kills, open; /* `open` have not run */
    double other_kills;
};

static struct counts *count_cells(struct arena *arena, const struct matrix *matrix)
{
    struct counts *counts = ARENA_ARRAY(arena, struct counts, matrix->tests.count);
    struct ids untraced = { 0 };
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (!matrix->tests.items[t].traced)
            LIST_PUSH(arena, &untraced, t);
    for (size_t m = 0; m < matrix->mutants.count; m++) {
        const struct mutant *mutant = &matrix->mutants.items[m];
        if (mutant->rejection || mutant->blunt)
            continue;
        for (size_t i = 0; i < mutant->reached.count + untraced.count; i++) {
            bool traced = i < mutant->reached.count;
            uint32_t t =
                traced ? mutant->reached.items[i] : untraced.items[i - mutant->reached.count];
            if (traced != matrix->tests.items[t].traced)
                continue;
            counts[t].executed++;
            counts[t].open += !mutant->row.complete && !row_has(&mutant->row, t);
        }
        for (size_t i = 0; i < mutant->row.cells.count; i++) {
            struct cell cell = mutant->row.cells.items[i];
            bool executed =
                !matrix->tests.items[cell.test].traced || ids_contain(mutant->reached, cell.test);
            *(executed ? &counts[cell.test].executed_kills : &counts[cell.test].other_kills) +=
                outcome_kills(cell.outcome, mutant);
        }
    }
    return counts;
}

static struct kills_estimate estimate_test(const struct test *test, struct counts counts,
                                           double file_share)
{
    double share = (test->drawn_kills + FILE_DRAWS * file_share) / (test->drawn + FILE_DRAWS);
    struct range range = share_range(test->drawn_kills, test->drawn);
    double kills[] = { share, fmin(share, range.low), fmax(share, range.high) };
    for (size_t i = 0; i < COUNT_OF(kills); i++)
        kills[i] = counts.other_kills +
                   fmin(counts.executed_kills + counts.open,
                        fmax(counts.executed_kills,
                             test->drawn_kills + kills[i] * (counts.executed - test->drawn)));
    return (struct kills_estimate){ isnan(share) ? NAN : kills[0], kills[1], kills[2] };
}

struct kills_estimate *estimate_kills(struct arena *arena, const struct matrix *matrix)
{
    size_t count = matrix->tests.count;
    struct kills_estimate *estimates = ARENA_ARRAY(arena, struct kills_estimate, count);
    for (size_t t = 0; t < count; t++)
        estimates[t].kills = NAN;
    if (!matrix_is_partial(matrix))
        return estimates;
    struct arena *scratch = arena_new();
    const struct counts *counts = count_cells(scratch, matrix);
    struct map first_of_file = { 0 };
    struct draws suite = { 0 }, *files = ARENA_ARRAY(scratch, struct draws, count);
    uint32_t *file_of = ARENA_ARRAY(scratch, uint32_t, count);
    for (uint32_t t = 0; t < count; t++) {
        const struct test *test = &matrix->tests.items[t];
        const char *file = test->file ? test->file : "";
        if (map_get(&first_of_file, file) == NOT_FOUND)
            map_put(scratch, &first_of_file, file, t);
        file_of[t] = map_get(&first_of_file, file);
        files[file_of[t]].cells += test->drawn;
        files[file_of[t]].kills += test->drawn_kills;
        suite.cells += test->drawn;
        suite.kills += test->drawn_kills;
    }
    for (size_t t = 0; t < count; t++) {
        struct draws file = files[file_of[t]];
        double share = suite.cells ? (file.kills + SUITE_DRAWS * suite.kills / suite.cells) /
                                         (file.cells + SUITE_DRAWS)
                                   : NAN;
        estimates[t] = estimate_test(&matrix->tests.items[t], counts[t], share);
    }
    arena_free(scratch);
    return estimates;
}

struct drawn_mutants {
    double all, caught;
};

/* The planner fills the rows in this order, so those before the first open one are a uniform
 * sample. Results after it are not: most of them were sought as likely kills. */
static struct drawn_mutants draw_mutants(const struct matrix *matrix, const struct catches *catches)
{
    struct arena *arena = arena_new();
    struct ids order = ids_up_to(arena, matrix->mutants.count);
    struct drawn_mutants drawn = { 0 };
    rng_shuffle(&(struct rng){ matrix->run.seed }, order);
    for (size_t i = 0; i < order.count; i++) {
        const struct row *row = &matrix->mutants.items[order.items[i]].row;
        enum status status = catches->status[order.items[i]];
        if (status <= STATUS_UNKNOWN && (!row->complete || row->cut))
            break;
        drawn.all += status < STATUS_UNKNOWN;
        drawn.caught += status == STATUS_CAUGHT;
    }
    arena_free(arena);
    return drawn;
}

struct caught_share estimate_caught(const struct matrix *matrix, const struct catches *catches)
{
    struct caught_share share = { 0 };
    for (size_t m = 0; m < matrix->mutants.count; m++)
        share.unattributed += catches->status[m] == STATUS_UNKNOWN &&
                              text_equal(matrix->mutants.items[m].reason, REASON_UNATTRIBUTED);
    const size_t *counts = catches->status_counts;
    double sound = (double)catches_sound_mutants(catches);
    double least = (double)(counts[STATUS_CAUGHT] + share.unattributed);
    double most = (double)(counts[STATUS_CAUGHT] + counts[STATUS_UNKNOWN]);
    share.bounds = (struct range){ least / sound, most / sound };
    struct drawn_mutants drawn = draw_mutants(matrix, catches);
    if (!matrix_is_partial(matrix) || matrix->run.since || least == most ||
        drawn.all < FEWEST_DRAWN)
        return share;
    struct range range = share_range(drawn.caught, drawn.all);
    double caught[] = { drawn.caught / drawn.all, range.low, range.high };
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        caught[i] = fmin(most, fmax(least, drawn.caught + caught[i] * (sound - drawn.all)));
    share.drawn = (size_t)drawn.all;
    share.estimate = caught[0] / sound;
    share.range = (struct range){ caught[1] / sound, caught[2] / sound };
    return share;
}
