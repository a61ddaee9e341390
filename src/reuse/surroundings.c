#include "reuse/surroundings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "reuse/dependencies.h"
#include "store/store.h"
#include "syntax/language.h"

#define MANIFESTS "pyproject.toml|setup.py|setup.cfg|package.json|go.mod|Cargo.toml|pom.xml"
/* What stands before a project's name in its manifest. */
#define NAME_KEYS "\nname =|\nname=| name=|\"name\":|module |<artifactId>"
/* These may add any folder to the places in which the tests find code. */
#define PATH_VARIABLES "PYTHONPATH|NODE_PATH|CLASSPATH|GOFLAGS|CMAKE_PREFIX_PATH"

/* Another project of the repository. */
struct sibling {
    const char *folder;
    struct strings names;
    bool counts;
};

struct survey {
    struct arena *arena;
    const struct project *project;
    LIST_OF(struct sibling) siblings;
};

uint64_t hash_without_top(const struct project *project, const char *text)
{
    uint64_t hash = 0;
    for (const char *at; text && (at = strstr(text, project->top));
         text = at + strlen(project->top))
        hash = hash_bytes(text, (size_t)(at - text), hash);
    return hash_text(text, hash);
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

bool text_has_name(const char *text, const char *name)
{
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
            return true;
    return false;
}

/* What a link leads to outside the repository may be huge, so only sizes and times count. */
static uint64_t hash_far(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return 0;
    if (!S_ISDIR(info.st_mode)) {
        long long marks[] = { info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec };
        return S_ISREG(info.st_mode) ? hash_bytes(marks, sizeof marks, 0) : 0;
    }
    struct arena *arena = arena_new();
    struct strings names = { 0 };
    struct error unreadable;
    if (project_folder_role(path) == FOLDER_OWN)
        folder_list(arena, path, &names, &unreadable);
    uint64_t sum = 0;
    for (size_t i = 0; i < names.count; i++)
        sum += hash_text(names.items[i], hash_far(path_join(arena, path, names.items[i])));
    arena_free(arena);
    return sum;
}

static uint64_t hash_link(const struct survey *survey, const char *path)
{
    const char *real = path_real(survey->arena, path), *top = survey->project->top;
    if (!real || (file_is_folder(real) && project_folder_role(real) != FOLDER_OWN))
        return 0;
    bool near = path_below(top, real) || path_below(real, top);
    return hash_without_top(survey->project, real) + (near ? 0 : hash_far(real));
}

static void add_manifest_names(struct arena *arena, const char *path, struct strings *names)
{
    struct strings keys = text_split(arena, NAME_KEYS, '|');
    struct bytes content;
    file_read(arena, path, &content, &(struct error){ 0 });
    for (size_t i = 0; i < keys.count; i++)
        for (const char *at = content.data; at && (at = strstr(at, keys.items[i]));) {
            at += strlen(keys.items[i]);
            at += strspn(at, " \"'");
            char *name = arena_copy(arena, at, strcspn(at, " \"'<\r\n"));
            LIST_PUSH(arena, names, arena_strdup(arena, name));
            for (char *dash; (dash = strchr(name, '-'));)
                *dash = '_';
            LIST_PUSH(arena, names, name);
            /* A POM also names its parent and its dependencies, of which the first is enough. */
            at = *keys.items[i] == '<' && names->count < 5 ? at : NULL;
        }
}

/* Python imports a project by the name of a package or module in it. */
static void add_module_names(struct arena *arena, const char *folder, struct strings *names)
{
    struct strings entries = { 0 };
    folder_list(arena, folder, &entries, &(struct error){ 0 });
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i];
        if (!path_matches("test*|conftest.py|setup.py", name) &&
            (text_ends_with(name, ".py") ||
             file_exists(arena_printf(arena, "%s/%s/__init__.py", folder, name))))
            LIST_PUSH(arena, names, arena_copy(arena, name, strcspn(name, ".")));
    }
}

/* False if the folder has no manifest. */
static bool add_sibling(struct survey *survey, const char *folder)
{
    struct arena *arena = survey->arena;
    struct strings manifests = text_split(arena, MANIFESTS, '|');
    struct sibling sibling = { .folder = folder };
    bool found = false;
    LIST_PUSH(arena, &sibling.names, path_name(folder));
    for (size_t i = 0; i < manifests.count; i++) {
        const char *path = path_join(arena, folder, manifests.items[i]);
        found |= file_exists(path);
        add_manifest_names(arena, path, &sibling.names);
    }
    add_module_names(arena, folder, &sibling.names);
    add_module_names(arena, path_join(arena, folder, "src"), &sibling.names);
    LIST_PUSH(arena, &survey->siblings, sibling);
    return found;
}

/* A folder beside the project's, or beside one above it, is a sibling. So is each project in it. */
static void find_siblings(struct survey *survey, const char *folder, bool is_beside)
{
    struct strings names = { 0 };
    folder_list(survey->arena, folder, &names, &(struct error){ 0 });
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(survey->arena, folder, names.items[i]);
        struct stat info;
        if (lstat(path, &info) != 0 || !S_ISDIR(info.st_mode) ||
            project_folder_role(path) != FOLDER_OWN || text_equal(path, survey->project->root))
            continue;
        bool is_above = path_below(path, survey->project->root) != NULL;
        bool is_project = !is_above && add_sibling(survey, path);
        survey->siblings.count -= !is_above && !is_project && !is_beside;
        if (!is_project)
            find_siblings(survey, path, is_above);
    }
}

static const char *text_of_sibling(struct arena *arena, const char *folder)
{
    struct strings files = { 0 };
    struct buffer text = { 0 };
    project_list_files(arena, folder, &files, &(struct error){ 0 });
    for (size_t i = 0; i < files.count; i++) {
        struct bytes content;
        if ((language_of(files.items[i], NULL) || dependencies_is_settings(files.items[i])) &&
            file_read(arena, path_join(arena, folder, files.items[i]), &content,
                      &(struct error){ 0 }))
            buffer_printf(&text, "%s\n", content.data);
    }
    return buffer_finish(&text, arena);
}

static void mark_named(struct survey *survey, const char *text)
{
    for (size_t s = 0; s < survey->siblings.count; s++) {
        struct sibling *sibling = &survey->siblings.items[s];
        for (size_t i = 0; !sibling->counts && i < sibling->names.count; i++)
            if ((sibling->counts = text_has_name(text, sibling->names.items[i])))
                mark_named(survey, text_of_sibling(survey->arena, sibling->folder));
    }
}

/* What the project's links lead to counts as named. */
static void mark_linked(struct survey *survey, const char *folder)
{
    struct strings names = { 0 };
    folder_list(survey->arena, folder, &names, &(struct error){ 0 });
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(survey->arena, folder, names.items[i]);
        const char *real = path_real(survey->arena, path);
        if (real && !text_equal(real, path))
            mark_named(survey, real);
        else if (file_is_folder(path) && project_folder_role(path) == FOLDER_OWN)
            mark_linked(survey, path);
    }
}

static bool counts(const struct survey *survey, const char *folder, bool outer_counts)
{
    for (size_t s = 0; s < survey->siblings.count; s++)
        if (text_equal(survey->siblings.items[s].folder, folder))
            return survey->siblings.items[s].counts;
    return outer_counts;
}

static uint64_t hash_folder(const struct survey *survey, const char *folder, bool wanted)
{
    struct arena *arena = arena_new();
    struct strings names = { 0 };
    folder_list(arena, folder, &names, &(struct error){ 0 });
    bool listed = path_below(survey->project->root, folder);
    bool is_above = path_below(folder, survey->project->root);
    uint64_t sum = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct stat info;
        uint64_t hash = 0;
        if (lstat(path, &info) != 0 || text_equal(names.items[i], ".git"))
            continue;
        if (S_ISLNK(info.st_mode))
            hash = wanted ? hash_link(survey, path) : 0;
        else if (S_ISDIR(info.st_mode) && project_folder_role(path) == FOLDER_OWN)
            hash = hash_folder(survey, path, counts(survey, path, wanted));
        else if (S_ISREG(info.st_mode) && listed)
            hash = info.st_mode & S_IXUSR;
        else if (S_ISREG(info.st_mode) && wanted && !store_is_at(path) &&
                 !(is_above && path_matches(PROSE_FILES, names.items[i])))
            hash = file_hash(path);
        sum += hash ? hash_text(names.items[i], hash) : 0;
    }
    arena_free(arena);
    return sum;
}

uint64_t surroundings_hash(const struct project *project, const char *text)
{
    struct survey survey = { .arena = arena_new(), .project = project };
    struct strings variables = text_split(survey.arena, PATH_VARIABLES, '|');
    if (!text_equal(project->top, project->root)) {
        find_siblings(&survey, project->top, true);
        mark_named(&survey, text);
        mark_linked(&survey, project->root);
    }
    for (size_t i = 0; i < variables.count; i++)
        if (getenv(variables.items[i]))
            mark_named(&survey, getenv(variables.items[i]));
    uint64_t hash = hash_folder(&survey, project->top, true);
    arena_free(survey.arena);
    return hash;
}
