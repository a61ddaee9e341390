/* Which tests meet the mutant of a constant that their file's loading binds. */
#include "plan/reach.h"
#include "support.h"

static const char *tests_for(struct arena *arena, const struct event *reads, size_t count)
{
    struct matrix *matrix = matrix_from(arena, "---");
    uint32_t file = matrix_add_file(matrix, "lib.py"), line = 1;
    matrix->files.items[file].content = (struct bytes){ "N = 7", 5 };
    LIST_PUSH(arena, &matrix->mutants.items[0].edits,
              (struct edit){ .file = file, .site_first = 1, .site_last = 1, .constant = "N" });
    for (size_t t = 0; t < matrix->tests.count; t++)
        matrix->tests.items[t].file = "test.py";
    struct reach *reach =
        reach_new(matrix, (struct abilities){ .trace_files = true, .trace_lines = true },
                  bitset_new(arena, 1), bitset_new(arena, matrix->files.count));
    reach_add(
        reach,
        &(struct event){
            .kind = EVENT_LINES, .group = "test.py", .file = "lib.py", .numbers = { &line, 1, 1 } },
        TRACE_EXACT);
    for (size_t i = 0; i < count; i++)
        reach_add(reach, &reads[i], TRACE_EXACT);
    for (uint32_t t = 0; t < matrix->tests.count; t++)
        reach_traced(reach, t, TRACE_EXACT);
    struct ids tests = reach_tests(arena, reach, 0, ids_up_to(arena, matrix->tests.count));
    struct strings names = { 0 };
    for (size_t i = 0; i < tests.count; i++)
        LIST_PUSH(arena, &names, matrix->tests.items[tests.items[i]].id);
    return strings_join(arena, names, " ");
}

static void test_only_its_readers_do(void **state)
{
    const struct event reads[] = { { .kind = EVENT_READS, .group = "test.py", .name = "M" },
                                   { .kind = EVENT_READS, .test = "t1", .name = "M N" },
                                   { .kind = EVENT_READS, .test = "t2" } };
    assert_string_equal(tests_for(*state, reads, 1), "");
    assert_string_equal(tests_for(*state, reads, 2), "t1");
    assert_string_equal(tests_for(*state, reads, 3), "t1 t2");
}

static void test_all_do_if_the_loading_reads_it(void **state)
{
    const struct event read = { .kind = EVENT_READS, .group = "test.py", .name = "N" };
    assert_string_equal(tests_for(*state, &read, 1), "t0 t1 t2");
}

/* A store may hold such traces. */
static void test_all_do_if_the_trace_says_nothing_of_reads(void **state)
{
    assert_string_equal(tests_for(*state, NULL, 0), "t0 t1 t2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_only_its_readers_do),
        ARENA_TEST(test_all_do_if_the_loading_reads_it),
        ARENA_TEST(test_all_do_if_the_trace_says_nothing_of_reads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
