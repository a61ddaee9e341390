#include "runners/js/packages.h"

#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "base/shell.h"
#include "formats/yaml.h"
#include "runners/js/npm.h"

#define OUTPUT_FOLDERS "dist|build|out|lib|es|esm|cjs"

enum { ASK_LIMIT_MS = 60000 };

static void add_pnpm_patterns(struct arena *arena, const struct project *project,
                              struct strings *patterns)
{
    struct value root;
    if (!yaml_read_file(arena, project_path(arena, project, "pnpm-workspace.yaml"), &root,
                        &(struct error){ 0 }))
        return;
    for (size_t i = 0; i < root.members.count; i++) {
        const struct value *list = &root.members.items[i];
        for (size_t k = 0; text_equal(list->key, "packages") && k < list->members.count; k++)
            strings_add(arena, patterns, list->members.items[k].text, NULL);
    }
}

struct strings packages_folders(struct arena *arena, const struct project *project)
{
    struct strings patterns = { 0 }, found[2] = { 0 }, folders = { 0 };
    json_t *manifest = npm_read_manifest(arena, project->root, &(struct error){ 0 });
    const json_t *list = json_object_get(manifest, "workspaces");
    list = json_is_object(list) ? json_object_get(list, "packages") : list;
    for (size_t i = 0; i < json_array_size(list); i++)
        strings_add(arena, &patterns,
                    arena_strdup(arena, json_string_value(json_array_get(list, i))), NULL);
    json_decref(manifest);
    add_pnpm_patterns(arena, project, &patterns);
    for (size_t i = 0; i < patterns.count; i++) {
        bool excludes = *patterns.items[i] == '!';
        const char *folder = path_normalize(arena, patterns.items[i] + excludes);
        strings_extend(
            arena, &found[excludes],
            pattern_find_files(arena, project->root, path_join(arena, folder, "package.json")));
    }
    for (size_t i = 0; i < found[0].count; i++) {
        const char *folder =
            path_folder(arena, path_relative(arena, project->root,
                                             path_join(arena, project->root, found[0].items[i])));
        if (*folder && !text_equal(folder, ".") && !path_matches("node_modules", folder) &&
            !strings_contain(found[1], found[0].items[i]))
            LIST_PUSH(arena, &folders, folder);
    }
    strings_sort(&folders);
    return folders;
}

/* A build's folder holds no source that git knows, but only its name tells us so early. */
static const char *output_of(struct arena *arena, const json_t *entry)
{
    const char *found = NULL, *key;
    json_t *member;
    if (json_is_string(entry)) {
        const char *path = path_normalize(arena, json_string_value(entry));
        const char *first = arena_copy(arena, path, strcspn(path, "/"));
        return text_in_list(OUTPUT_FOLDERS, '|', first) ? first : NULL;
    }
    json_object_foreach((json_t *)entry, key, member)
    {
        if (!found && !text_equal(key, "types"))
            found = output_of(arena, member);
    }
    return found;
}

static const char *script_of(const json_t *manifest, const char *name)
{
    return json_string_value(json_object_get(json_object_get(manifest, "scripts"), name));
}

/* Whether the compiler says that this call of it, from `place` on, writes nothing. */
static bool only_checks_types(struct arena *arena, const char *path, struct words words,
                              size_t place)
{
    const char *compiler = npm_find_package(arena, path, "typescript");
    struct launch launch = { .folder = path, .keep_stdout = true, .timeout_ms = ASK_LIMIT_MS };
    struct process_result result;
    if (!compiler)
        return false;
    strings_add(arena, &launch.argv, "node", npm_program(arena, compiler, "tsc"), "--showConfig",
                NULL);
    for (size_t i = place + 1; i < words.count; i++)
        LIST_PUSH(arena, &launch.argv, words.items[i].text);
    if (!process_run(arena, &launch, &result, &(struct error){ 0 }))
        return false;
    json_t *config = json_loadb(result.out.data, result.out.size, 0, NULL);
    bool only = json_is_true(json_object_get(json_object_get(config, "compilerOptions"), "noEmit"));
    json_decref(config);
    return only;
}

static bool calls_build(struct arena *arena, const char *path, const char *script)
{
    while (script && *script) {
        struct words words = shell_next_command(arena, &script);
        for (size_t i = 0; i < words.count; i++) {
            const char *word = words.items[i].text;
            if (text_equal(path_name(word), "tsc")) {
                if (!only_checks_types(arena, path, words, i))
                    return true;
                break;
            }
            if (strstr(word, "build") || strstr(word, "compile"))
                return true;
        }
    }
    return false;
}

static struct workspace_package describe(struct arena *arena, const struct project *project,
                                         const char *folder, const json_t *manifest,
                                         const json_t *root)
{
    static const char *const entries[] = { "exports", "main", "module", "bin" };
    const struct {
        const json_t *manifest;
        const char *name;
    } scripts[] = { { manifest, "build" },
                    { manifest, "compile" },
                    { manifest, "pretest" },
                    { root, "build" },
                    { root, "pretest" } };
    const char *path = project_path(arena, project, folder);
    struct workspace_package package = {
        .folder = folder,
        .builds_for_tests = calls_build(arena, path, script_of(manifest, "pretest")) ||
                            calls_build(arena, path, script_of(manifest, "test"))
    };
    for (size_t i = 0; i < COUNT_OF(entries) && !package.output; i++)
        package.output = output_of(arena, json_object_get(manifest, entries[i]));
    for (size_t i = 0; i < COUNT_OF(scripts) && !package.script; i++) {
        const char *script = script_of(scripts[i].manifest, scripts[i].name);
        const char *script_folder = scripts[i].manifest == root ? "" : folder;
        if (script && (!text_equal(scripts[i].name, "pretest") ||
                       calls_build(arena, project_path(arena, project, script_folder), script))) {
            package.script = scripts[i].name;
            package.script_folder = script_folder;
        }
    }
    return package;
}

static void add_needs(struct arena *arena, json_t *const *manifests, size_t count, uint32_t from,
                      struct ids *needs)
{
    static const char *const kinds[] = { "dependencies", "devDependencies", "peerDependencies" };
    for (uint32_t other = 0; other < count; other++) {
        const char *name = json_string_value(json_object_get(manifests[other], "name"));
        bool needed = false;
        for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
            needed |= json_object_get(json_object_get(manifests[from], kinds[i]), name) != NULL;
        if (needed && !ids_contain(*needs, other)) {
            ids_insert(arena, needs, other);
            add_needs(arena, manifests, count, other, needs);
        }
    }
}

struct workspace_packages packages_find(struct arena *arena, const struct project *project)
{
    struct strings folders = { 0 };
    LIST_PUSH(arena, &folders, "");
    strings_extend(arena, &folders, packages_folders(arena, project));
    json_t **manifests = ARENA_ARRAY(arena, json_t *, folders.count);
    struct workspace_packages packages = { 0 };
    for (size_t i = 0; i < folders.count; i++) {
        manifests[i] = npm_read_manifest(arena, project_path(arena, project, folders.items[i]),
                                         &(struct error){ 0 });
        LIST_PUSH(arena, &packages,
                  describe(arena, project, folders.items[i], manifests[i], manifests[0]));
    }
    for (uint32_t i = 0; i < folders.count; i++)
        add_needs(arena, manifests, folders.count, i, &packages.items[i].needs);
    for (size_t i = 0; i < folders.count; i++)
        json_decref(manifests[i]);
    return packages;
}

uint32_t packages_holder(struct workspace_packages packages, const char *path)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < packages.count; i++)
        if (path_below(packages.items[i].folder, path) &&
            strlen(packages.items[i].folder) > strlen(packages.items[best].folder))
            best = i;
    return best;
}
