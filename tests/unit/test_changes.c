#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "corpus/changes.h"
#include "support.h"

#define FIRST_COMMIT                                                                               \
    "git init -q -b main . && git config user.name t && git config user.email t@example.com && "   \
    "mkdir app && touch app/pytest.ini && seq 20 >app/a.py && seq 30 60 >app/moved.py && "         \
    "echo x >app/gone.py && echo 1 >'app/we\"ird \t\xc3\xa9.py' && echo 1 >shared.txt && "         \
    "echo '*.log' >.gitignore && git add . && git commit -qm first && "

struct reply {
    struct project project;
    struct changes changes;
    struct bytes old; /* of the first changed file */
    struct error err;
    bool ok;
};

/* Runs `script` in a new folder, and asks from its subfolder `start`. */
static struct reply ask(struct arena *arena, const char *script, const char *start, const char *ref)
{
    struct reply got = { 0 };
    char folder[] = "/tmp/killrate-changes-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct launch launch = { .folder = folder };
    strings_add(arena, &launch.argv, "sh", "-c", script, NULL);
    struct process_result result;
    assert_true(process_check(arena, &launch, "the script", &result, &got.err));
    assert_true(project_find(arena, path_join(arena, folder, start), &got.project, &got.err));
    got.ok = changes_since(arena, &got.project, ref, &got.changes, &got.err) &&
             (!got.changes.files.count ||
              changes_old_content(arena, &got.project, &got.changes, got.changes.files.items,
                                  &got.old, &got.err));
    folder_remove(folder);
    return got;
}

static void test_commits_edits_and_new_files_count_from_the_merge_base(void **state)
{
    struct reply got =
        ask(*state,
            FIRST_COMMIT
            "git checkout -qb topic && sed -i 's/^3$/++ b/' app/a.py && "
            "git mv app/moved.py app/there.py && git commit -qam mine && "
            "git checkout -q main && echo y >app/theirs.py && git add . && "
            "git commit -qm theirs && git checkout -q topic && sed -i '/^10$/d' app/a.py "
            "&& rm app/gone.py && "
            "for f in app/we*; do echo 3 >\"$f\"; done; echo 2 >shared.txt && "
            "echo z >app/new.py && echo z >app/x.log && touch -d 2001-01-01 app/pytest.ini",
            "app", "main");
    assert_true(got.ok);
    struct strings paths = { 0 };
    for (size_t i = 0; i < got.changes.files.count; i++)
        LIST_PUSH(*state, &paths, got.changes.files.items[i].path);
    assert_string_equal(strings_join(*state, paths, "|"),
                        "../shared.txt|a.py|gone.py|new.py|there.py|we\"ird \t\xc3\xa9.py");
    assert_string_equal(got.old.data, "1\n");

    const struct file_change *edited = changes_find(&got.changes, "a.py");
    for (uint32_t line = 1; line <= 19; line++)
        assert_int_equal(change_touches(edited, line, line), line == 3 || line == 9 || line == 10);
    assert_true(change_touches(changes_find(&got.changes, "new.py"), 1, 1));
    assert_int_equal(changes_find(&got.changes, "gone.py")->kind, CHANGE_DELETED);
    const struct file_change *moved = changes_find(&got.changes, "there.py");
    assert_string_equal(moved->old_path, "moved.py");
    assert_false(change_touches(moved, 1, 99));
    assert_false(change_touches(changes_find(&got.changes, "pytest.ini"), 1, 99));
}

static void test_each_failure_is_named(void **state)
{
    static const struct {
        const char *script, *start, *ref, *message;
    } cases[] = {
        { "true", "", "main", "not in a git repository" },
        { FIRST_COMMIT "true", "", "mian", "git knows no commit 'mian'" },
        { FIRST_COMMIT "true", "", "--all", "git knows no commit '--all'" },
        { FIRST_COMMIT "git commit -q --allow-empty -m next && "
                       "git clone -q --depth 1 \"file://$PWD\" clone",
          "clone", "HEAD~1", "shallow clone" },
        { FIRST_COMMIT "git checkout -q --orphan other && git commit -qm other", "", "main",
          "no commit in common" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reply got = ask(*state, cases[i].script, cases[i].start, cases[i].ref);
        assert_false(got.ok);
        assert_non_null(strstr(got.err.message, cases[i].message));
        assert_true(*got.err.hint);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_commits_edits_and_new_files_count_from_the_merge_base),
        ARENA_TEST(test_each_failure_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
