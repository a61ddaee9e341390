#include "runners/native/cargo_places.h"

#include <jansson.h>

#include "base/file.h"

static void keep_lines(struct arena *arena, struct strings lines, struct strings *kept)
{
    strings_extend(arena, kept, lines);
}

bool cargo_place_tests(const struct build *build, struct catalog *catalog, uint32_t place,
                       const char *prefix, struct error *err)
{
    struct arena *arena = catalog->arena;
    struct program program = catalog->programs.items[place];
    struct framework framework = *program.framework;
    framework.listing = "--list -Zunstable-options --format json";
    framework.read_listing = keep_lines;
    program.framework = &framework;
    struct strings lines = { 0 };
    if (!program_list_tests(arena, build, &program, prefix, &lines, err))
        return err->kind != ERROR_INTERRUPTED;
    for (size_t i = 0; i < lines.count; i++) {
        json_t *listed = json_loads(lines.items[i], 0, NULL);
        const char *name, *source;
        int line;
        if (json_unpack(listed, "{sssssi}", "name", &name, "source_path", &source, "start_line",
                        &line) == 0) {
            uint32_t found = map_get(&catalog->ids, arena_printf(arena, "%s::%s", prefix, name));
            const char *file = build_source_path(build, source);
            if (found != NOT_FOUND && file) {
                catalog->cases.items[found].file = arena_strdup(arena, file);
                catalog->cases.items[found].line = (uint32_t)line;
            }
        }
        json_decref(listed);
    }
    return true;
}
