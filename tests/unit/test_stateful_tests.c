#include <string.h>

#include "support.h"
#include "syntax/stateful_tests.h"

static bool holds(struct arena *arena, const char *source, const char *id)
{
    struct stateful_tests found = stateful_tests_find(arena, language_of("a.ts", NULL),
                                                      (struct bytes){ source, strlen(source) });
    return stateful_tests_hold(&found, id);
}

static void test_what_outlives_a_test_in_its_file_is_found(void **state)
{
    static const char *const lasting[] = {
        "const done = new Promise((end) => on(end)); it('a', () => done)",
        "let seen; on(() => { seen = 1 }); it('a', () => check(seen))",
        "describe('d', () => { let n = 0; it('a', () => { run(() => n++); check(n) }) })",
        "let thrown; it('a', () => { try { run() } catch (e) { thrown = e }; check(thrown) })",
        "const all = []; on((x) => all.push(x)); test.only('a', () => check(all))",
        "const spy = vi.fn(); it('a', () => expect(spy).toHaveBeenCalled())",
        "import { send } from 'x'; it('a', () => expect(vi.mocked(send)).toBeCalledWith(1))",
        "const { send } = require('x'); it('a', () => ok(send.mock.calls.length))",
    };
    static const char *const renewed[] = {
        "let seen; beforeEach(() => { seen = 0 }); it('a', () => { run(() => seen++) })",
        "let found; it('a', () => { found = run(); check(found) })",
        "it('a', () => { const spy = vi.fn(); expect(spy).toHaveBeenCalled() })",
        "const spy = vi.fn(); afterEach(() => vi.clearAllMocks()); it('a', () => spy.mock.calls)",
        "const spy = vi.fn(); beforeEach(() => spy.mockClear()); it('a', () => spy.mock.calls)",
        "const done = new Promise(on); it('b', () => done); it('a', () => run())",
    };
    for (size_t i = 0; i < COUNT_OF(lasting); i++)
        if (!holds(*state, lasting[i], "f > d > a"))
            fail_msg("misses %s", lasting[i]);
    for (size_t i = 0; i < COUNT_OF(renewed); i++)
        if (holds(*state, renewed[i], "f > d > a"))
            fail_msg("suspects %s", renewed[i]);
}

static void test_a_title_that_is_made_at_run_time_may_be_any_other(void **state)
{
    const char *source =
        "const p = new Promise(on); it.each([1])('n %d', () => p); it('b', () => 1)";
    assert_true(holds(*state, source, "f > n 1"));
    assert_false(holds(*state, source, "f > b"));
    assert_false(holds(*state, source, "f > b [2]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_what_outlives_a_test_in_its_file_is_found),
        ARENA_TEST(test_a_title_that_is_made_at_run_time_may_be_any_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
