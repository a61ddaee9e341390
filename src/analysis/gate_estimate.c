#include "analysis/gate_estimate.h"

#include <math.h>

/* Tests of the gate that have not met the mutant are taken to catch it as often as those that have.
 * One catch is left out of that rate, since only caught mutants are asked about. So a mutant with
 * one known catcher, outside the gate, counts as missed. A hang is put to one test only, and
 * mostly stops the others too. */
static double chance_of_catch(const struct catches *catches, const struct mutant *mutant,
                              struct ids catchers, struct bitset gate)
{
    double met = 0, caught = 0, open = 0;
    for (size_t i = 0; i < catchers.count; i++)
        if (bitset_has(gate, catchers.items[i]))
            return 1;
    for (size_t i = 0; i < mutant->reached.count && !mutant->row.complete; i++) {
        uint32_t t = mutant->reached.items[i];
        const struct cell *cell = row_find(&mutant->row, t);
        /* A search stores no miss, so its kills are no fair sample. */
        if (!catches->votes[t] || (cell && cell->searched))
            continue;
        met += row_has(&mutant->row, t);
        caught += cell ? outcome_catches(cell->outcome) + outcome_is_hang(cell->outcome) : 0;
        open += !row_has(&mutant->row, t) && bitset_has(gate, t);
    }
    return caught > 1 ? 1 - pow(fmax(0, 1 - (caught - 1) / met), open) : 0;
}

struct gate_estimate estimate_gate(const struct selector *selector, const struct goal *goal)
{
    const struct matrix *matrix = selector->targets->matrix;
    const struct catches *catches = selector->targets->catches;
    struct arena *arena = arena_new();
    bool *hidden = ARENA_ARRAY(arena, bool, matrix->mutants.count);
    struct ids drawn = { 0 };
    for (uint32_t m = 0; m < matrix->mutants.count; m++) {
        hidden[m] = matrix->mutants.items[m].drawn;
        if (hidden[m] && catches->by_mutant[m].count)
            LIST_PUSH(arena, &drawn, m);
    }
    struct goal unbiased = { .aim = goal->aim, .limit = goal->limit, .pins = goal->pins };
    struct bitset gate = bitset_new(arena, matrix->tests.count);
    bitset_add_all(gate, goal->staying);
    if (drawn.count)
        bitset_add_all(gate, select_tests(arena, selector, &unbiased, hidden).tests);
    double caught = 0, count = (double)drawn.count;
    for (size_t i = 0; i < drawn.count; i++)
        caught += chance_of_catch(catches, &matrix->mutants.items[drawn.items[i]],
                                  catches->by_mutant[drawn.items[i]], gate);
    arena_free(arena);
    return (struct gate_estimate){ drawn.count, count ? caught / count : NAN,
                                   share_range(caught, count) };
}
