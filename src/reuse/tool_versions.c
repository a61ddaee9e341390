#include "reuse/tool_versions.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/process.h"
#include "syntax/language.h"

enum { VERSION_TIMEOUT_MS = 60000, PACKAGE_DEPTH = 4 };

/* The program is asked, not hashed: it is often a shim that stays the same. */
static const struct tool {
    const char *languages, *variable, *program, *argument;
} tools[] = {
    { "c", "CC", "cc", "--version" },
    { "cpp", "CXX", "c++", "--version" },
    { "go", NULL, "go", "version" },
    { "rust", "RUSTC", "rustc", "--version" },
    { "javascript|typescript|tsx", NULL, "node", "--version" },
    { "java", NULL, "java", "-version" },
    { "python", NULL, "python3", "--version" },
};

static bool is_used(const struct tool *tool, const struct reuse_scope *scope,
                    const struct matrix *matrix)
{
    for (size_t f = 0; f < matrix->files.count; f++) {
        const struct language *language =
            language_of(matrix->files.items[f].path, scope->languages);
        if (language && text_in_list(tool->languages, '|', language->name) &&
            (!scope->languages || text_in_list(scope->languages, '|', language->name)))
            return true;
    }
    return false;
}

static uint64_t hash_version(struct arena *arena, const struct tool *tool, const char *root)
{
    const char *named = tool->variable ? getenv(tool->variable) : NULL;
    struct launch launch = { .folder = root, .timeout_ms = VERSION_TIMEOUT_MS };
    strings_add(arena, &launch.argv, named && *named ? named : tool->program, tool->argument, NULL);
    struct process_result result;
    struct error absent;
    return process_run(arena, &launch, &result, &absent) ? hash_text(result.output, 0) : 0;
}

/* A Python package's RECORD has the hashes of its files, and a Node package's package.json its
 * version. */
static uint64_t hash_packages(const char *folder, int depth)
{
    struct arena *arena = arena_new();
    struct strings names;
    struct error none;
    folder_list(arena, folder, &names, &none);
    uint64_t sum = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *path = path_join(arena, folder, name);
        if (*name == '.' || text_equal(name, "__pycache__"))
            continue;
        sum += hash_text(name, file_hash(path_join(arena, path, "package.json")) +
                                   file_hash(path_join(arena, path, "RECORD")));
        if (depth > 1 && path_matches("@*|lib|python*|site-packages", name))
            sum += hash_packages(path, depth - 1);
    }
    arena_free(arena);
    return sum;
}

uint64_t tool_versions_hash(const struct reuse_scope *scope)
{
    const struct project *project = scope->project;
    struct arena *arena = arena_new();
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (is_used(&tools[i], scope, scope->matrix))
            sum += hash_version(arena, &tools[i], project->root);
    if (getenv("VIRTUAL_ENV"))
        sum += hash_packages(getenv("VIRTUAL_ENV"), PACKAGE_DEPTH);
    for (const char *folder = project->root;; folder = path_folder(arena, folder)) {
        struct strings names;
        struct error none;
        folder_list(arena, folder, &names, &none);
        for (size_t i = 0; i < names.count; i++) {
            const char *path = path_join(arena, folder, names.items[i]);
            if (project_folder_role(path) == FOLDER_DEPENDENCY)
                sum += hash_packages(path, PACKAGE_DEPTH);
        }
        if (text_equal(folder, project->top))
            break;
    }
    arena_free(arena);
    return sum;
}
