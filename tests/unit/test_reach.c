/* Which tests meet a mutant that their file's loading runs. */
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

/* Only the loading of t0's file runs the site. */
static size_t count_loading(struct arena *arena, bool loads_apart)
{
    struct matrix *matrix = matrix_from(arena, "--");
    struct bitset switched = bitset_new(arena, 1);
    uint32_t file = matrix_add_file(matrix, "lib.js"), site = 0;
    LIST_PUSH(arena, &matrix->mutants.items[0].edits, (struct edit){ .file = file });
    bitset_add(switched, 0);
    matrix->tests.items[0].file = "a.test.js";
    matrix->tests.items[1].file = "b.test.js";
    struct reach *reach =
        reach_new(matrix, (struct abilities){ .trace_sites = true, .loads_apart = loads_apart },
                  switched, bitset_new(arena, matrix->files.count));
    reach_add(
        reach,
        &(struct event){ .kind = EVENT_SITES, .group = "a.test.js", .numbers = { &site, 1, 1 } },
        TRACE_ROUGH);
    reach_traced(reach, 0, TRACE_ROUGH);
    reach_traced(reach, 1, TRACE_ROUGH);
    assert_true(reach_site_loads(reach, 0, 0));
    assert_int_equal(reach_site_loads(reach, 0, 1), !loads_apart);
    return reach_loading(arena, reach, 0, ids_up_to(arena, 2)).count;
}

static void test_a_suite_trace_tells_loads_apart_only_where_files_share_no_modules(void **state)
{
    assert_int_equal(count_loading(*state, true), 1);
    assert_int_equal(count_loading(*state, false), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_only_its_readers_do),
        ARENA_TEST(test_all_do_if_the_loading_reads_it),
        ARENA_TEST(test_all_do_if_the_trace_says_nothing_of_reads),
        ARENA_TEST(test_a_suite_trace_tells_loads_apart_only_where_files_share_no_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
