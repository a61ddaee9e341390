#include "analysis/proof.h"

#include <math.h>

const char *finding_name(enum finding finding)
{
    static const char *const names[FINDING_COUNT] = {
        [FINDING_KEPT] = "kept",   [FINDING_LOST] = "lost",       [FINDING_GAP] = "gap",
        [FINDING_ERROR] = "error", [FINDING_UNKNOWN] = "unknown",
    };
    return names[finding];
}

/* For each number of catchers, 1 - C(all - catchers, kept) / C(all, kept). */
static double *random_chances(struct arena *arena, size_t all, size_t kept)
{
    double *chances = ARENA_ARRAY(arena, double, all + 1), missed = 1;
    for (size_t catchers = 0; catchers < all; catchers++) {
        missed *=
            catchers + kept < all ? (double)(all - kept - catchers) / (double)(all - catchers) : 0;
        chances[catchers + 1] = 1 - missed;
    }
    return chances;
}

/* Unknown cells of voting tests. */
struct doubts {
    size_t kept, all;
};

static struct doubts doubts_of(const struct proof *proof, struct bitset kept, const struct row *row)
{
    struct doubts unknown = { 0 }, known = { 0 };
    for (size_t i = 0; i < row->cells.count; i++) {
        struct cell cell = row->cells.items[i];
        struct doubts *tally = cell.outcome == OUTCOME_UNKNOWN ? &unknown : &known;
        tally->all += proof->catches.votes[cell.test];
        tally->kept += bitset_has(kept, cell.test);
    }
    if (row->complete)
        return unknown;
    for (size_t i = 0; i < row->passed.count; i++) {
        known.all += proof->catches.votes[row->passed.items[i]];
        known.kept += bitset_has(kept, row->passed.items[i]);
    }
    return (struct doubts){ proof->kept.count - known.kept, proof->voters.count - known.all };
}

static enum finding finding_of(const struct proof *proof, struct bitset kept,
                               const struct proof_row *row)
{
    const struct mutant *mutant = &proof->matrix->mutants.items[row->mutant];
    if (mutant->rejection)
        return FINDING_ERROR;
    if (row->kept)
        return FINDING_KEPT;
    struct doubts doubts = doubts_of(proof, kept, &mutant->row);
    size_t suspects = mutant->row.complete ? mutant->row.cells.count : proof->matrix->tests.count;
    if (text_equal(mutant->reason, REASON_UNATTRIBUTED) && doubts.kept == suspects)
        return FINDING_KEPT;
    if (doubts.kept)
        return FINDING_UNKNOWN;
    if (row->full)
        return FINDING_LOST;
    return doubts.all ? FINDING_UNKNOWN : FINDING_GAP;
}

static void add_rows(struct arena *arena, struct proof *proof)
{
    const double *chances = random_chances(arena, proof->voters.count, proof->kept.count);
    struct bitset kept = bitset_new(arena, proof->matrix->tests.count);
    bitset_add_all(kept, proof->kept);
    for (uint32_t m = 0; m < proof->matrix->mutants.count; m++) {
        if (proof->catches.status[m] == STATUS_UNVIABLE)
            continue;
        struct ids catchers = proof->catches.by_mutant[m];
        struct proof_row row = { .mutant = m,
                                 .full = (uint32_t)catchers.count,
                                 .random_chance = proof->partial ? NAN : chances[catchers.count] };
        for (size_t i = 0; i < catchers.count; i++)
            row.kept += bitset_has(kept, catchers.items[i]);
        row.finding = finding_of(proof, kept, &row);
        row.broad = row.random_chance >= PROOF_BROAD_CHANCE;
        LIST_PUSH(arena, &proof->rows, row);
        proof->finding_counts[row.finding]++;
        proof->catchable += row.full > 0;
        proof->caught += row.kept > 0;
        proof->broad += row.broad;
        proof->random_expected += row.random_chance;
    }
}

struct proof *proof_new(struct arena *arena, const struct matrix *matrix, struct ids tests)
{
    struct proof *proof = ARENA_NEW(arena, struct proof);
    proof->matrix = matrix;
    proof->partial = matrix_is_partial(matrix);
    proof->catches = catches_index(arena, matrix);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        if (proof->catches.votes[t])
            LIST_PUSH(arena, &proof->voters, t);
    for (size_t i = 0; i < tests.count; i++) {
        struct ids *list = proof->catches.votes[tests.items[i]] ? &proof->kept : &proof->voteless;
        LIST_PUSH(arena, list, tests.items[i]);
    }
    add_rows(arena, proof);
    return proof;
}
