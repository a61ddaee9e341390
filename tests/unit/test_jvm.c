#include <string.h>

#include "runners/jvm/exclusions.h"
#include "runners/jvm/launchers.h"
#include "runners/jvm/pom.h"
#include "support.h"

static struct strings jars_of(const struct pom_context *context, const char *module)
{
    (void)module;
    return text_split(*(struct arena *const *)context->data, "/m2/mockito-core-5.1.jar", ':');
}

static void test_surefire_gets_late_properties_and_only_the_executions_of_mvn_test(void **state)
{
    static const char xml[] =
        "<?xml version='1.0'?>\n<?xml version='1.0'?>\n"
        "<project><properties>\n<odd?></odd?>\n<heap>1g</heap><groups>slow</groups></properties>"
        "<build><directory>/p/target</directory><plugins><plugin>"
        "<artifactId>maven-surefire-plugin</artifactId><configuration>"
        "<argLine>@{coverage} -Xmx@{heap} -javaagent:${org.mockito:mockito-core:jar}</argLine>"
        "<jvm>${not.set}</jvm><workingDirectory>run</workingDirectory></configuration><executions>"
        "<execution><phase>test</phase><goals><goal>test</goal></goals></execution>"
        "<execution><phase>verify</phase><goals><goal>test</goal></goals></execution>"
        "<execution><goals><goal>test</goal></goals><configuration><skip>true</skip>"
        "</configuration></execution></executions></plugin></plugins></build></project>";
    struct pom_context context = { text_split(*state, "groups=fast test=A*,!AB", ' '), jars_of,
                                   state };
    struct jvm_build build = { 0 };
    struct surefire_executions found = { 0 };
    assert_true(pom_read(*state, (struct bytes){ xml, strlen(xml) }, &context, &build, &found,
                         &(struct error){ 0 }));
    assert_int_equal(found.count, 1);
    const struct execution *execution = &found.items->execution;
    assert_string_equal(strings_join(*state, execution->jvm_options, " "),
                        "-ea -Xmx1g -javaagent:/m2/mockito-core-5.1.jar -Dbasedir=/p "
                        "-Dgroups=fast -Dtest=A*,!AB");
    assert_null(execution->java);
    assert_string_equal(execution->folder, "/p/run");
    assert_string_equal(execution->tags, "fast");
    assert_true(class_filter_passes(&found.items->filter, "shop/AA.class"));
    assert_false(class_filter_passes(&found.items->filter, "shop/AB.class"));
    assert_false(class_filter_passes(&found.items->filter, "shop/CartTest.class"));
}

static void test_a_jar_of_unknown_content_may_stand_for_any_source(void **state)
{
    struct arena *arena = *state;
    struct jvm_build build = { .top = "/p" };
    LIST_PUSH(arena, &build.modules, (struct module){ "lib", "/p", "/p/build" });
    LIST_PUSH(arena, &build.sets,
              (struct source_set){ .classes = "/p/build/classes",
                                   .copied_resources = "/p/build/resources",
                                   .jar = "/p/build/lib.jar" });
    assert_string_equal(
        build_class_path(arena, &build, text_split(arena, "/p/build/lib.jar", ':'), "/q", NULL),
        "/q/build/classes:/q/build/resources:/q/build/lib.jar");
    assert_null(build_source_of(arena, &build, "/p/build/shaded.jar"));
    assert_string_equal(build_source_of(arena, &build, "/p/libs/other.jar"), "/p/libs/other.jar");
}

static void test_each_run_of_a_parameterised_test_counts_for_that_test(void **state)
{
    struct gate_result result = { 0 };
    struct gate gate = { *state, NULL, &(struct gate_request){ 0 }, &result };
    struct exclusions exclusions = exclusions_open(&gate);
    exclusions_note_run(&exclusions, NULL, "A", "total(int)[2]", false);
    exclusions_note_run(&exclusions, NULL, "A", "sum(int[], Kind[])[10]", false);
    exclusions_note_run(&exclusions, NULL, "A", "old[0: f(x)[1]]", false);
    assert_string_equal(strings_join(*state, result.tests, " "),
                        "A#total(int) A#sum(int[], Kind[]) A#old[0: f(x)[1]]");
}

static void test_testng_is_named_as_unsupported(void **state)
{
    struct jvm_build build = { 0 };
    struct error err = { 0 };
    LIST_PUSH(*state, &build.executions,
              (struct execution){ .name = ":test", .framework = FRAMEWORK_TESTNG });
    assert_false(launchers_prepare(*state, &build, &err));
    assert_non_null(strstr(err.message, "TestNG is not supported"));
    assert_non_null(strstr(err.hint, "--test-command"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_surefire_gets_late_properties_and_only_the_executions_of_mvn_test),
        ARENA_TEST(test_a_jar_of_unknown_content_may_stand_for_any_source),
        ARENA_TEST(test_each_run_of_a_parameterised_test_counts_for_that_test),
        ARENA_TEST(test_testng_is_named_as_unsupported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
