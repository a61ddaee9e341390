#include "model/event.h"
#include "support.h"

/* A result that lost `searched` would pass for a cell. */
static void test_packing_keeps_each_flag_by_itself(void **state)
{
    struct event event;
    bool *const flags[] = { &event.weak,       &event.test_code, &event.in_setup,
                            &event.inherited,  &event.searched,  &event.alone,
                            &event.long_limit, &event.tidy,      &event.shared_failure,
                            &event.watched };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct buffer packed = { 0 };
        event =
            (struct event){ .kind = EVENT_READS, .outcome = OUTCOME_LOAD_ERROR, .detail = "why" };
        *flags[i] = true;
        event_pack(&packed, &event);
        size_t size = packed.size, at = 0;
        assert_true(
            event_unpack((struct bytes){ buffer_finish(&packed, *state), size }, &at, &event));
        assert_true(event.kind == EVENT_READS && event.outcome == OUTCOME_LOAD_ERROR);
        assert_string_equal(event.detail, "why");
        for (size_t k = 0; k < COUNT_OF(flags); k++)
            assert_int_equal(*flags[k], k == i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { ARENA_TEST(test_packing_keeps_each_flag_by_itself) };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
