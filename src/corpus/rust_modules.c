#include "corpus/rust_modules.h"

#include <string.h>

#include "base/file.h"

/* These read declarations as rustfmt writes them, or with their attributes on the same line. */
#define TEST_ATTRIBUTE "^#\\[cfg\\((all\\(([^()]*, *)?)?test[,)]"
#define DECLARATION "^(#\\[.*\\] *)?(pub(\\([^)]*\\))? +)?mod +%s *;"

struct declarations {
    size_t all, for_tests;
};

static struct declarations count_declarations(struct arena *arena, char *text, const char *name)
{
    struct declarations found = { 0 };
    const char *declaration = arena_printf(arena, DECLARATION, name);
    bool is_for_tests = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        line = text_trim(line);
        is_for_tests |= text_starts_with(line, "#[cfg(") && text_matches(line, TEST_ATTRIBUTE);
        if (strstr(line, "mod ") && strstr(line, name) && text_matches(line, declaration)) {
            found.all++;
            found.for_tests += is_for_tests;
        }
        is_for_tests &= text_starts_with(line, "//") ||
                        (text_starts_with(line, "#[") && text_ends_with(line, "]"));
    }
    return found;
}

bool rust_module_is_for_tests(struct arena *arena, const char *path)
{
    const char *module = text_equal(path_name(path), "mod.rs")
                             ? path_folder(arena, path)
                             : arena_copy(arena, path, strlen(path) - strlen(".rs"));
    const char *folder = path_folder(arena, module);
    static const struct {
        const char *ending; /* after the folder */
        bool is_root;
    } parents[] = {
        { "/lib.rs", true }, { "/main.rs", true }, { "/mod.rs", false }, { ".rs", false }
    };
    struct declarations sum = { 0 };
    for (size_t i = 0; !text_equal(folder, "/") && i < COUNT_OF(parents); i++) {
        const char *parent = arena_printf(arena, "%s%s", folder, parents[i].ending);
        char *text;
        if (text_equal(parent, path) || !file_read_text(arena, parent, &text, &(struct error){ 0 }))
            continue;
        struct declarations found = count_declarations(arena, text, path_name(module));
        sum.all += found.all;
        bool inherits = found.all && !parents[i].is_root && rust_module_is_for_tests(arena, parent);
        sum.for_tests += inherits ? found.all : found.for_tests;
    }
    return sum.all && sum.for_tests == sum.all;
}
