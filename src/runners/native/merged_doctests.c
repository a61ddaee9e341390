#include "runners/native/merged_doctests.h"

#include <jansson.h>
#include <string.h>

#include "base/file.h"
#include "base/walk.h"

/* In the source of the program's main, a doctest's quoted name follows this. */
#define DECLARATION "::new_doctest("

static bool read_source(struct arena *arena, const char *path, struct merged_doctests *merged,
                        struct error *err)
{
    struct bytes source;
    if (!file_read(arena, path, &source, err))
        return false;
    const char *program = path_join(arena, path_folder(arena, path), "rust_out"), *at = source.data;
    for (size_t number = 0; (at = strstr(at, DECLARATION)); number++) {
        at += strlen(DECLARATION);
        json_t *name = json_loads(at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL);
        if (json_is_string(name))
            map_put(arena, &merged->places, arena_strdup(arena, json_string_value(name)),
                    (uint32_t)merged->all.count);
        json_decref(name);
        LIST_PUSH(arena, &merged->all,
                  (struct merged_doctest){
                      program, arena_printf(arena, "RUSTDOC_DOCTEST_RUN_NB_TEST=%zu", number) });
    }
    return true;
}

bool merged_doctests_read(struct arena *arena, const char *folder, struct merged_doctests *merged,
                          struct error *err)
{
    struct walk walk = { .top = folder };
    bool ok = true;
    while (ok && walk_next(&walk))
        if (text_starts_with(walk.below, "merged.") &&
            text_starts_with(walk.name, "doctest_runner_") && text_ends_with(walk.name, ".rs"))
            ok = read_source(arena, walk.path, merged, err);
    walk_close(&walk);
    return ok;
}
