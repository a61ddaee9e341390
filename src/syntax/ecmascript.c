#include "syntax/ecmascript.h"

#include <string.h>

#include "base/file.h"

#define IMPORTED_FOLDERS "/docs|/doc|examples|/example|/demo|/scripts|/tools"
#define NEVER_IMPORTED "dist|build|*.min.js|*.bundle.js|*.config.*"

bool ecmascript_is_not_source(struct bytes content)
{
    static const char *const marks[] = {
        "from 'vitest'",           "from \"vitest\"",
        "from '@jest/globals'",    "from \"@jest/globals\"",
        "from 'node:test'",        "from \"node:test\"",
        "require('node:test')",    "require(\"node:test\")",
        "\n//# sourceMappingURL=", "\nObject.defineProperty(exports, \"__esModule\"",
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (strstr(content.data, marks[i]))
            return true;
    return false;
}

bool ecmascript_imports(struct arena *arena, const char *importer, struct bytes source,
                        const char *path)
{
    if (!path_matches(IMPORTED_FOLDERS, path) || path_matches(NEVER_IMPORTED, path))
        return false;
    char *stem = arena_copy(arena, path, (size_t)(strrchr(path, '.') - path));
    const char *package = text_equal(path_name(stem), "index") ? path_folder(arena, stem) : stem;
    for (const char *at = source.data; (at = strpbrk(at, "\"'"));) {
        if (*++at != '.')
            continue;
        const char *given = arena_copy(arena, at, strcspn(at, "\"'\n"));
        char *named = path_normalize(arena, path_join(arena, path_folder(arena, importer), given));
        if (path_matches("*.[jt]s|*.[jt]sx|*.[cm][jt]s", path_name(named)))
            *strrchr(named, '.') = '\0';
        if (text_equal(named, stem) || text_equal(named, package))
            return true;
    }
    return false;
}
