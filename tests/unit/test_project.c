#include <stdlib.h>

#include "base/file.h"
#include "runners/runner.h"
#include "support.h"

/* A new folder with those empty files, which spaces divide. */
static const char *folder_with(struct arena *arena, const char *files)
{
    char *folder = arena_strdup(arena, "/tmp/killrate-project-XXXXXX");
    assert_non_null(mkdtemp(folder));
    struct strings names = text_split(arena, files, ' ');
    for (size_t i = 0; i < names.count; i++)
        assert_true(
            file_replace(path_join(arena, folder, names.items[i]), "", 0, &(struct error){ 0 }));
    return path_real(arena, folder);
}

static void test_a_stray_python_file_does_not_choose_the_runner(void **state)
{
    static const char *const rows[][2] = {
        { "pom.xml tools/release.py", "maven" },
        { "pom.xml tools/test_release.py", "maven" },
        { "go.work tools/release.py", "go" },
        { "build.gradle tools/release.py", "gradle" },
        { "Makefile tools/release.py", "none" },
        { "build.sbt tools/release.py", "none" },
        { "meson.build tests/run.py", "meson" },
        { "meson.build CMakeLists.txt", "ctest" },
        { "meson.build pyproject.toml tests/test_cart.py", "pytest" },
        { "Makefile tests/cart.py", "pytest" },
        { "Gemfile setup.py cart.py", "pytest" },
        { "Cargo.toml pyproject.toml test_cart.py", "pytest" },
        { "cart.py", "pytest" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *folder = folder_with(*state, rows[i][0]);
        struct project project;
        struct error err;
        const struct runner *runner;
        assert_true(project_find(*state, folder, &project, &err));
        bool found = runner_choose(&project, &(struct settings){ 0 }, &runner, &err);
        folder_remove(folder);
        assert_string_equal(found ? runner->name : "none", rows[i][1]);
    }
}

static void test_a_gradle_subproject_belongs_to_its_settings(void **state)
{
    static const char *const rows[][2] = {
        { "settings.gradle app/build.gradle", "" },
        { ".git/HEAD settings.gradle.kts app/build.gradle.kts", "" },
        { ".git/HEAD settings.gradle app/settings.gradle app/build.gradle", "app" },
        { "app/build.gradle", "app" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *folder = folder_with(*state, rows[i][0]);
        struct project project;
        struct error err;
        assert_true(project_find(*state, path_join(*state, folder, "app"), &project, &err));
        folder_remove(folder);
        assert_string_equal(path_below(folder, project.root), rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_a_stray_python_file_does_not_choose_the_runner),
        ARENA_TEST(test_a_gradle_subproject_belongs_to_its_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
