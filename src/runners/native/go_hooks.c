#include "runners/native/go_hooks.h"

#include <jansson.h>

#include "base/file.h"
#include "syntax/go_tests.h"

/* A file that cannot be read might have variables, so then none of its package gets the hooks. */
static bool add_package(const struct build *build, const char *import, const char *folder,
                        json_t *replaced, struct error *err)
{
    struct arena *arena = build->arena;
    struct strings names, paths = { 0 };
    LIST_OF(struct bytes) texts = { 0 };
    if (!folder_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct bytes text;
        if (!path_matches("[!._]*_test.go", names.items[i]))
            continue;
        if (!file_read(arena, path, &text, &(struct error){ 0 }) ||
            !go_tests_hook(arena, import, &text))
            return true;
        LIST_PUSH(arena, &paths, path);
        LIST_PUSH(arena, &texts, text);
    }
    for (size_t i = 0; i < paths.count; i++) {
        const char *copy =
            arena_printf(arena, "%s/hooked-%zu.go", build->tree.build, json_object_size(replaced));
        if (!file_write(copy, texts.items[i].data, texts.items[i].size, err))
            return false;
        json_object_set_new(replaced, paths.items[i], json_string(copy));
    }
    return true;
}

bool go_hooks_write(const struct build *build, const char *import, const char *path,
                    struct error *err)
{
    struct arena *arena = build->arena;
    struct strings folders = { 0 };
    for (size_t i = 0; i < build->catalog->cases.count; i++) {
        const struct listed_test *test = &build->catalog->cases.items[i];
        if (test->file && build->catalog->programs.items[test->program].shares)
            LIST_PUSH(arena, &folders,
                      path_folder(arena, path_join(arena, build->tree.root, test->file)));
    }
    strings_sort(&folders);
    json_t *replaced = json_object(), *overlay = json_pack("{so}", "Replace", replaced);
    bool ok = true;
    for (size_t i = 0; ok && i < folders.count; i++)
        ok = add_package(build, import, folders.items[i], replaced, err);
    ok = ok &&
         (json_dump_file(overlay, path, 0) == 0 || FAIL_SYSTEM(err, "cannot write '%s'", path));
    json_decref(overlay);
    return ok;
}
