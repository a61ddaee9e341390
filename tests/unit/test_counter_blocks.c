#include "base/rng.h"
#include "support.h"
#include "switch/counter_blocks.h"

enum { FILES = 12, MOST_NEEDED = 40, EDITS = 2000 };

static void test_only_a_file_that_grows_moves(void **state)
{
    (void)state;
    struct counter_block blocks[] = { { .needed = 10 }, { .needed = 5 }, { .needed = 20 } };
    assert_int_equal(counter_blocks_place(blocks, COUNT_OF(blocks)), 35);
    blocks[0].needed = 9;
    blocks[1].needed = 6;
    assert_int_equal(counter_blocks_place(blocks, COUNT_OF(blocks)), 41);
    assert_int_equal(blocks[0].first, 0);
    assert_int_equal(blocks[1].first, 35);
    assert_int_equal(blocks[2].first, 15);
}

/* Now and then a block is any two numbers, as in a damaged file. */
static void test_blocks_never_overlap_and_at_most_half_is_unused(void **state)
{
    struct counter_block blocks[FILES] = { 0 };
    struct rng rng = { 1 };
    for (int edit = 0; edit < EDITS; edit++) {
        struct counter_block *block = &blocks[rng_below(&rng, FILES)];
        block->needed = rng_below(&rng, MOST_NEEDED);
        if (!rng_below(&rng, 4)) {
            block->first = (uint32_t)rng_next(&rng) >> rng_below(&rng, 32);
            block->size = (uint32_t)rng_next(&rng) >> rng_below(&rng, 32);
        }
        uint32_t counters = counter_blocks_place(blocks, FILES), needed = 0;
        struct bitset taken = bitset_new(*state, counters);
        for (size_t i = 0; i < FILES; i++)
            for (uint32_t k = 0; k < blocks[i].needed; k++, needed++) {
                assert_true(blocks[i].first + k < counters);
                assert_false(bitset_has(taken, blocks[i].first + k));
                bitset_add(taken, blocks[i].first + k);
            }
        assert_true(counters <= 2 * needed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_only_a_file_that_grows_moves),
        ARENA_TEST(test_blocks_never_overlap_and_at_most_half_is_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
