#include "runners/command/build_errors.h"

#include <regex.h>

static const char *const messages[] = {
    ":[0-9]+:[0-9]+: (fatal )?error: ", /* GCC, clang, Swift, Zig; tests give no column */
    "error: (ld returned|linker command failed)",
    "^[^ ]+\\.go:[0-9]+:[0-9]+: |^FAIL.*\\[build failed]",
    "^error(\\[E[0-9]+]|: could not compile |: aborting due to )", /* Rust */
    "\\.java:[0-9]+: error: ",
    "COMPILATION ERROR|Compilation failed", /* Maven, Gradle, sbt */
    "error (TS|CS)[0-9]+: ",                /* TypeScript, C# */
};

static const char *first_match(struct strings lines, const char *message)
{
    regex_t pattern;
    const char *found = NULL;
    if (regcomp(&pattern, message, REG_EXTENDED | REG_NOSUB) != 0)
        return NULL;
    for (size_t i = 0; !found && i < lines.count; i++)
        found = regexec(&pattern, lines.items[i], 0, NULL, 0) == 0 ? lines.items[i] : NULL;
    regfree(&pattern);
    return found;
}

const char *build_error_in(struct arena *arena, const char *output, const char *clean_output)
{
    struct strings lines = text_split(arena, output, '\n');
    struct strings clean_lines = text_split(arena, clean_output, '\n');
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        const char *line = first_match(lines, messages[i]);
        if (line && !first_match(clean_lines, messages[i]))
            return line;
    }
    return NULL;
}
