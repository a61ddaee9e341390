#include "syntax/ecmascript.h"

#include <string.h>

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
